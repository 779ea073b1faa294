#!/usr/bin/env bash
# The README's first command, in a clone of the committed tree: a small environment, and no torch in it.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "$(dirname "$0")/.." "$work/midfill"
cd "$work/midfill"

python3 install.py --lean --no-link
.venv/bin/python -c 'from importlib.util import find_spec; assert not find_spec("torch") and not find_spec("transformers")'
megabytes=$(du -s --block-size=MB .venv | grep -o '^[0-9]*')
echo "The lean environment takes $megabytes MB."
[ "$megabytes" -lt 300 ]

# With converted weights of its own, so that converting is shown to need no torch either.
MIDFILL_CACHE="$work/cache" .venv/bin/midfill fill examples/stats.py >filled.py
if grep '<FILL' filled.py; then exit 1; fi
.venv/bin/python -m py_compile filled.py
grep -F 'sum(values) / len(values)' filled.py
