#!/usr/bin/env bash
# Builds the committed tree as a wheel, by way of its git URL, and runs that outside the checkout, in a
# project that has modules of the same names as ours.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
packages() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

python3 -m venv "$work/env"
"$work/env/bin/pip" install --quiet --no-deps "git+file://$checkout"
# Borrow the dependencies. A folder added this way does not bring its editable install along.
packages "$checkout/.venv" > "$(packages "$work/env")/dependencies.pth"

mkdir -p "$work/project/engine"
cd "$work/project"
echo 'raise SystemExit("the wrong module was imported")' | tee infill.py > engine/__init__.py
printf 'import ma<FILL>\n\nprint(math.pi)\n' > circle.py
export PYTHONPATH=$PWD
"$work/env/bin/midfill" fill circle.py | grep -x 'import math'
"$work/env/bin/midfill" doctor > report
grep 'the shipped adapter' report
if [ "$(uname -m)" = x86_64 ] && grep 'without the kernel' report; then exit 1; fi
