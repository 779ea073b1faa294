"""Compiles the kernel while the package is installed, with the C compiler in the `ziglang` wheel.

With MIDFILL_KERNELS=all it compiles for every system, for one wheel that serves them all.
setup.py runs this file by itself, so it imports nothing of the package.
"""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
SYSTEMS = {
    "linux": ("linux-gnu", ".so"),
    "darwin": ("macos", ".dylib"),
    "win32": ("windows-gnu", ".dll"),
}
_FLAGS = (
    "-O3 -s -fPIC -fvisibility=hidden -ffp-contract=fast -fno-math-errno -fno-strict-aliasing"
    " -fno-stack-protector -ffreestanding -mprefer-vector-width=512 -Wall -Wno-psabi"
)


class Build(NamedTuple):
    instructions: str
    cpu: str
    """In the compiler's words."""
    needs: tuple[str, ...] = ()
    """The processor's features, in numpy's words."""


PORTABLE = Build("portable", "baseline")
TUNED = {
    "x86_64": (
        Build("avx512", "x86_64_v4+avx512vnni", ("AVX512_SKX", "AVX512VNNI")),
        Build("avx2", "x86_64_v3", ("AVX2", "FMA3", "F16C")),
    ),
    "aarch64": (Build("neon", "baseline+dotprod", ("ASIMDDP",)),),
}
# On Windows, `platform.machine` is the processor's type even where an x64 Python is emulated on Arm.
_MACHINE = sysconfig.get_platform().removeprefix("win-") if sys.platform == "win32" else platform.machine()
_ARCHITECTURE = {"amd64": "x86_64", "arm64": "aarch64"}.get(_MACHINE.lower(), _MACHINE.lower())
FOR_ALL = os.environ.get("MIDFILL_KERNELS") == "all"


def builds(architecture: str = _ARCHITECTURE) -> list[Build]:
    """The fastest first. All are made, since a wheel may run on an older processor than built it."""
    return [*TUNED.get(architecture, ()), PORTABLE]


def library_name(
    build: Build | None = None, architecture: str = _ARCHITECTURE, system: str = sys.platform
) -> str:
    """The name follows the source, so an outdated build is never loaded."""
    source = b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.[ch]")))
    digest, suffix = hashlib.sha256(source).hexdigest()[:12], SYSTEMS.get(system, SYSTEMS["linux"])[1]
    return f"compiled-{architecture}-{(build or builds(architecture)[0]).instructions}-{digest}{suffix}"


def compile_for(target: str, build: Build, output: Path, *more: str | Path) -> None:
    """A shared library, unless `more` has other flags and sources."""
    # On Windows, the compiler would otherwise spend minutes building a C library first.
    more = more or (("-shared",) if "macos" in target else ("-shared", "-nostdlib"))
    with tempfile.TemporaryDirectory() as work:
        command = [sys.executable, "-m", "ziglang", "cc", "-target", target, f"-mcpu={build.cpu}"]
        command += [*_FLAGS.split(), *map(str, (*more, *sorted(FOLDER.resolve().glob("*.c"))))]
        environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": work, "ZIG_LOCAL_CACHE_DIR": work}
        subprocess.run([*command, "-o", output.name], cwd=work, env=environment, check=True)
        output.write_bytes(Path(work, output.name).read_bytes())


def compile_into(folder: Path) -> None:
    for old in folder.glob("compiled-*"):
        old.unlink()
    for architecture, system in product(TUNED, SYSTEMS) if FOR_ALL else [(_ARCHITECTURE, sys.platform)]:
        known = architecture in TUNED and system in SYSTEMS
        target = f"{architecture}-{SYSTEMS[system][0]}" if known else "native"
        for build in builds(architecture):
            compile_for(target, build, folder / library_name(build, architecture, system))


if __name__ == "__main__":
    compile_into(Path(sys.argv[1]) if sys.argv[1:] else FOLDER)
