#!/usr/bin/env bash
# Installs the Debian packages that it is given.
set -euo pipefail
command -v apt-get >/dev/null || { echo "apt-get was not found: install $* another way" >&2; exit 1; }
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
# Checks run side by side, and apt fails if another holds its lock.
exec 3<"$0"
flock 3
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >/dev/null
