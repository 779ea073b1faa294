"""Sets Midfill up in .venv, next to this file, and links the `midfill` command into ~/.local/bin.

Run it again after pulling a new version, or after it was interrupted. It needs nothing but Python 3.11 or
newer.
"""

# The editors run this file too. They show each line of standard output as progress and, on failure, the
# last line of standard error.

import sys

if sys.version_info < (3, 11):  # noqa: UP036 (any Python may run this file)
    sys.exit("Midfill needs Python 3.11 or newer.")

import argparse
import contextlib
import os
import re
import shutil
import signal
import subprocess
import tomllib
import venv
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
HEAVY = ("torch", "transformers")
EDITORS = ("code", "code-insiders", "codium", "code-server")

HERE = Path(__file__).resolve().parent
# The versions that Midfill is tested with. A Python that is newer than they are needs newer wheels.
LOCKED = ["--constraint", str(HERE / "requirements.lock")] if sys.version_info < (3, 15) else []


def main() -> None:
    args = arguments()
    if args.vscode and not shutil.which("npm"):
        sys.exit("Building the extension needs Node.js 20 or later, and npm was not found.")
    environment = Environment(args.into.absolute())
    with environment.locked():
        install(environment, args)
    command = environment.program("midfill")
    say(f"Installed {command}")
    if not args.no_link:
        link(command)
    if args.vscode:
        install_extension(environment.program("python"))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--lean",
        action="store_true",
        help="leave out torch and transformers, which only training, GPUs and the large models need",
    )
    size.add_argument("--dev", action="store_true", help="add the test and lint tools")
    parser.add_argument("--extra", action="append", default=[], choices=["serve", "ray", "benchmarks"])
    parser.add_argument("--vscode", action="store_true", help="also build and install the VS Code extension")
    parser.add_argument("--no-link", action="store_true", help="leave ~/.local/bin alone")
    # For the extension, which carries a wheel and keeps an environment of its own.
    parser.add_argument("--wheel", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--into", type=Path, default=HERE / ".venv", help=argparse.SUPPRESS)
    return parser.parse_args()


class Environment:
    """A virtual environment, in whatever state an earlier run left it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def program(self, name: str) -> Path:
        return self.folder / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """After an update, all of an editor's windows come here at once. No library can help yet."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "install.lock").open("w") as file:
            if sys.platform == "win32":
                import errno
                import msvcrt

                while True:
                    try:
                        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                        break
                    except OSError as error:
                        if error.errno != errno.EDEADLOCK:  # it gives up after ten seconds
                            raise
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def prepare(self) -> None:
        if not self.program("python").exists():
            # These may be links to a Python that has been removed, which venv would keep.
            for stale in self.program("python").parent.glob("python*"):
                stale.unlink()
            self.program("pip").unlink(missing_ok=True)
        # pip writes INSTALLER after a package's files, but takes a package for installed even without it.
        for pattern in ("lib/python*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info"):
            for record in list(self.folder.glob(pattern)):
                if not (record / "INSTALLER").exists():
                    shutil.rmtree(record)
        if not self.program("pip").exists():
            if not find_spec("ensurepip"):
                sys.exit(f"{sys.executable} cannot make environments. On Debian, install python3-venv.")
            say("Making an environment...")
            venv.create(self.folder, with_pip=True, symlinks=os.name != "nt")

    def pip(self, *arguments: str, failure: str) -> None:
        # Isolated, or packages on PYTHONPATH would pass for installed.
        command = [str(self.program("python")), "-I", "-m", "pip", "install", "--quiet", *arguments]
        run(command, failure=failure)


def install(environment: Environment, args: argparse.Namespace) -> None:
    stamp = environment.folder / "wheel.txt"
    if args.wheel and environment.program("python").exists() and stamp.exists():  # noqa: SIM102
        if stamp.read_text(encoding="utf-8") == args.wheel.name:
            return
    stamp.unlink(missing_ok=True)
    environment.prepare()
    wanted = requirements(args.extra + ["dev"] * args.dev, lean=args.lean)
    torch = [requirement for requirement in wanted if name_of(requirement) == "torch"]
    # On Linux, the default build of torch brings several gigabytes of CUDA libraries.
    if torch and sys.platform == "linux" and not shutil.which("nvidia-smi"):
        say("Installing the CPU build of torch...")
        failure = f"Could not get the CPU build of torch from {CPU_BUILDS}. --lean does without it."
        environment.pip(
            "--no-deps", "--retries", "1", "--index-url", CPU_BUILDS, *LOCKED, *torch, failure=failure
        )
    say("Downloading the libraries...")
    failure = "Could not install Midfill's libraries. Check the network, and try again."
    environment.pip("--no-warn-conflicts", *LOCKED, *wanted, failure=failure)
    # Last, so that the editors never find a command whose libraries are missing.
    if args.wheel:
        say("Installing Midfill...")
        failure = "Could not install Midfill. Close the editor's other windows, and try again."
        environment.pip("--no-deps", "--force-reinstall", str(args.wheel), failure=failure)
        stamp.write_text(args.wheel.name, encoding="utf-8")
    else:
        say("Building Midfill...")
        failure = "Could not build Midfill, which downloads a compiler. Check the network, and try again."
        environment.pip("--no-deps", "--editable", str(HERE), failure=failure)


def requirements(extras: list[str], *, lean: bool) -> list[str]:
    """pyproject.toml's, read here because pip cannot be told to leave a dependency out."""
    project = tomllib.loads((HERE / "pyproject.toml").read_text(encoding="utf-8"))["project"]

    def expanded(listed: list[str]) -> Iterator[str]:
        for requirement in listed:
            name = name_of(requirement)
            if name == "midfill":
                for extra in re.findall(r"\w+", requirement)[1:]:
                    yield from expanded(project["optional-dependencies"][extra])
            elif not (lean and name in HEAVY):
                yield requirement

    return list(expanded([*project["dependencies"], f"midfill[{','.join(extras)}]"]))


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def link(command: Path) -> None:
    """Editors look in ~/.local/bin even when it is not on their PATH."""
    target = Path.home() / ".local" / "bin" / command.name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if os.name == "nt":
            shutil.copy2(command, target)  # links need a privilege there, and the launcher knows its Python
        elif target.exists() and not target.is_symlink():
            say(f"Left {target} as it is: it is not a link.")
            return
        else:
            target.unlink(missing_ok=True)
            target.symlink_to(command)
    except OSError as error:
        say(f"Could not link {target}: {error.strerror}")
        return
    on_path = str(target.parent) in os.environ.get("PATH", "").split(os.pathsep)
    say(f"Linked {target}" + ("" if on_path else "; add its folder to PATH to run it by name"))


def install_extension(python: Path) -> None:
    folder, npm = HERE / "editors" / "vscode", shutil.which("npm") or "npm"
    say("Building the extension...")
    os.environ["PYTHON"] = str(python)
    failure = "Could not build the extension. It needs Node.js 20 or later, and the network."
    run([npm, "ci", "--no-audit", "--no-fund", "--loglevel=error"], failure=failure, cwd=folder)
    run([npm, "run", "--silent", "package"], failure=failure, cwd=folder)
    vsix = folder / "midfill.vsix"
    by_hand = f'In VS Code, run "Extensions: Install from VSIX..." and choose {vsix}.'
    editor = next(filter(None, map(shutil.which, EDITORS)), None)
    if not editor:
        sys.exit(f"Built the extension, but found no `code` command to install it. {by_hand}")
    run([editor, "--install-extension", str(vsix), "--force"], failure=f"{editor} refused it. {by_hand}")


def run(command: list[str], *, failure: str, cwd: Path | None = None) -> None:
    if subprocess.call(command, cwd=cwd, stdin=subprocess.DEVNULL):
        sys.exit(failure)


def say(step: str) -> None:
    print(step, flush=True)


if __name__ == "__main__":
    # As an exception, it also ends the pip that is running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("The set-up was interrupted. Run it again to finish it.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not set Midfill up: {error}")
