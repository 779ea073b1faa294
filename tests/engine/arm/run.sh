#!/usr/bin/env bash
# Cross-compiles the kernel for every system, and runs the Arm builds under qemu against torch.
# It needs Debian's qemu-user-static. With --no-cross, it leaves the first part to whoever builds the wheel.
set -euo pipefail
cd "$(dirname "$0")/../../.."

if [[ ${1:-} != --no-cross ]]; then
    built=$(mktemp -d)
    trap 'rm -rf "$built"' EXIT
    MIDFILL_KERNELS=all .venv/bin/python engine/backends/native/build.py "$built"
    ls "$built"
fi
.venv/bin/pytest -q tests/engine/arm/check_arm.py
