"""Sets Midfill up in .venv, next to this file, and links the `midfill` command into ~/.local/bin.

Run it again after pulling a new version. It needs nothing but Python 3.11 or newer.
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

TORCH = "torch==2.13.0"
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"

HERE = Path(__file__).resolve().parent
SCRIPTS = HERE / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="add the test and lint tools")
    parser.add_argument("--extra", action="append", default=[], choices=["serve", "ray", "benchmarks"])
    parser.add_argument("--no-link", action="store_true", help="leave ~/.local/bin alone")
    args = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may run this file)
        sys.exit("Midfill needs Python 3.11 or newer.")

    if not shutil.which("pip", path=SCRIPTS):
        venv.create(SCRIPTS.parent, with_pip=True, symlinks=os.name != "nt")
    # On Linux, the default build of torch brings several gigabytes of CUDA libraries.
    if sys.platform == "linux" and not shutil.which("nvidia-smi"):
        print("Installing the CPU build of torch...", flush=True)
        if not pip("--no-deps", "--retries", "1", "--index-url", CPU_BUILDS, TORCH):
            sys.exit(f"Could not get the CPU build of torch from {CPU_BUILDS}; pip says why above.")
    print("Installing Midfill...", flush=True)
    extras = ",".join(args.extra + ["dev"] * args.dev)
    if not pip(TORCH, "--editable", f"{HERE}[{extras}]" if extras else str(HERE)):
        sys.exit("Could not install Midfill; pip says why above.")

    command = Path(shutil.which("midfill", path=SCRIPTS) or SCRIPTS / "midfill")
    print(f"Installed {command}")
    if not args.no_link:
        link(command)
    return 0


def pip(*arguments: str) -> bool:
    return subprocess.call([SCRIPTS / "python", "-m", "pip", "install", "--quiet", *arguments]) == 0


def link(command: Path) -> None:
    """Editors look in ~/.local/bin even when it is not on their PATH."""
    target = Path.home() / ".local" / "bin" / command.name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if os.name == "nt":
            shutil.copy2(command, target)  # links need a privilege there, and the launcher knows its Python
        elif target.exists() and not target.is_symlink():
            print(f"Left {target} as it is: it is not a link.")
            return
        else:
            target.unlink(missing_ok=True)
            target.symlink_to(command)
    except OSError as error:
        print(f"Could not link {target}: {error.strerror}")
        return
    on_path = str(target.parent) in os.environ.get("PATH", "").split(os.pathsep)
    print(f"Linked {target}" + ("" if on_path else "; add its folder to PATH to run it by name"))


if __name__ == "__main__":
    sys.exit(main())
