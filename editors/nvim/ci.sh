#!/usr/bin/env bash
# Lints the Neovim plugin and tests it in Neovim. Needs micromamba, and the project's environment on PATH.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"

packages=(nvim=0.12.2 selene=0.29.0 stylua=2.5.2)
tools="${MIDFILL_TOOLS:-$HOME/.cache/midfill-tools}/nvim"

# The stamp is written last, so an install that was cut short is done again.
if [[ "$(cat "$tools/stamp" 2>/dev/null)" != "${packages[*]}" ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install ${packages[*]} from conda-forge" >&2
        exit 1
    fi
    rm -rf "$tools"
    micromamba create --yes --quiet --prefix "$tools" --channel conda-forge "${packages[@]}"
    echo "${packages[*]}" >"$tools/stamp"
fi
export MIDFILL_NVIM="$tools/bin/nvim"

"$tools/bin/stylua" --check lua
"$tools/bin/selene" --quiet lua
# An editor that waits for a key would hang the run: show where, and end it.
pytest tests -o faulthandler_timeout=900 -o faulthandler_exit_on_timeout=true "$@"
