#!/usr/bin/env bash
# Checks and packages the extension, then tests it in a real editor. There it sets up its own server.
# CODE_SERVER and CHROMIUM name programs to use; otherwise this installs what is missing.
set -euo pipefail
cd "$(dirname "$0")"

CODE_SERVER_VERSION=4.114.0

need() {
  command -v "$1" >/dev/null || { echo "ci.sh: $1 was not found: $2" >&2; exit 1; }
}

need python3 "install Python 3.11 or later"
need npm "install Node.js 20 or later"

if [ -z "${CODE_SERVER:-}" ]; then
  prefix="${MIDFILL_TOOLS:-$HOME/.cache/midfill-tools}/code-server-$CODE_SERVER_VERSION"
  CODE_SERVER="$prefix/bin/code-server"
  if ! "$CODE_SERVER" --config /dev/null --version >/dev/null 2>&1; then
    need micromamba "install it, or name code-server in CODE_SERVER"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "code-server=$CODE_SERVER_VERSION"
  fi
fi
export CODE_SERVER

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null; then
  bash ../../.ci/apt.sh chromium fonts-dejavu-core
fi

npm ci --no-audit --no-fund --loglevel=error
npm run check
npm run package
npm test
