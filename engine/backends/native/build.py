"""Compiles the kernel while the package is installed, with the C compiler in the `ziglang` wheel.

setup.py runs this file by itself, so it imports nothing of the package.
"""

import hashlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent
_SYSTEMS = {
    "linux": ("linux-gnu", ".so"),
    "darwin": ("macos", ".dylib"),
    "win32": ("windows-gnu", ".dll"),
}


def library_name() -> str | None:
    """None where there is no kernel. The name follows the source, so an outdated build is never loaded."""
    if platform.machine().lower() not in ("x86_64", "amd64") or sys.platform not in _SYSTEMS:
        return None
    source = b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.[ch]")))
    return f"compiled-{hashlib.sha256(source).hexdigest()[:12]}{_SYSTEMS[sys.platform][1]}"


def compile_into(folder: Path) -> None:
    if not (name := library_name()):
        return
    target = f"x86_64-{_SYSTEMS[sys.platform][0]}"
    flags = "-mcpu=x86_64_v3 -O3 -s -shared -fPIC -fvisibility=hidden -ffp-contract=fast -fno-math-errno"
    flags += " -fno-strict-aliasing -fno-stack-protector -ffreestanding -Wall"
    # On Windows, the compiler would otherwise spend minutes building a C library first.
    flags += " -nostdlib" * (sys.platform != "darwin")
    with tempfile.TemporaryDirectory() as work:
        command = [sys.executable, "-m", "ziglang", "cc", "-target", target, *flags.split(), "-o", name]
        environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": work, "ZIG_LOCAL_CACHE_DIR": work}
        subprocess.run(
            [*command, *sorted(FOLDER.resolve().glob("*.c"))], cwd=work, env=environment, check=True
        )
        for old in folder.glob("compiled-*"):
            old.unlink()
        (folder / name).write_bytes(Path(work, name).read_bytes())


if __name__ == "__main__":
    compile_into(FOLDER)
