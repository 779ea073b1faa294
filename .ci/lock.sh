#!/usr/bin/env bash
# Brings requirements.lock into line with pyproject.toml. Pins stay unless --upgrade is passed. It needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --output-file requirements.lock --universal --python-version 3.11 --all-extras \
    --no-annotate --quiet --custom-compile-command "bash .ci/lock.sh" "$@"
