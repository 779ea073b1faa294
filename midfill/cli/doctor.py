"""`midfill doctor`: check each part that a completion needs, then make one."""

import argparse
import platform
import shutil
import sys
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from engine.backends import devices
from engine.backends.native import team
from engine.checkpoints import download
from engine.errors import MidfillError
from infill.models.loading import BETTER, DEFAULT_MODEL, QUICK, resolve, upgrade
from infill.models.remote.endpoint import endpoint
from infill.request import Request
from midfill.cli import options, version
from midfill.cli.terminal import Exit, count

_PACKAGES = ("numpy", "tokenizers", "huggingface-hub", "tree-sitter", "pygls")
# The first pays for one-time set-up. The second shares no text with it, so that no cache answers for it.
_WARM_UP = Request("import sys\n\nfor name in ", ":\n    print(name)\n", language="python", span="line")
_SAMPLE = Request(
    "def total(numbers):\n    result = 0\n    for number in numbers:\n        result += number\n    ",
    "\n",
    language="python",
    span="line",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Downloads the model if it is not cached. Exit codes: 0 all is well, 1 a check failed."
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    checks: dict[str, Callable[[], str]] = {
        "install": _install,
        "command": _command,
        "packages": _packages,
        "kernel": _kernel,
        "grammars": _grammars,
        "cache": lambda: _cache(resolve(args.model, args.adapter)),
    }
    passed = [_check(name, check) for name, check in checks.items()]
    passed.append(_check_model(args))
    if all(passed) and args.adapter == "auto" and (larger := upgrade(args.model)):
        size = (
            f"a download of {larger.download_bytes / 1e9:.1f} GB" if larger.download_bytes else "downloaded"
        )
        print(
            f"{'tip':<7}{'verifier':<12}this machine can carry a larger one: --model {larger.model} ({size})"
        )
    return Exit.DONE if all(passed) else Exit.PARTLY_DONE


def _check(name: str, check: Callable[[], str]) -> bool:
    try:
        passed, detail = True, check()
    except Exception as error:  # a broken install fails in any way it likes, and that is the finding
        passed = False
        detail = str(error) if isinstance(error, MidfillError) else f"{type(error).__name__}: {error}"
    print(f"{'ok' if passed else 'FAILED':<7}{name:<12}{detail}", flush=True)
    return passed


def _install() -> str:
    return f"midfill {version()}, Python {platform.python_version()} in {sys.prefix}, {platform.platform()}"


def _command() -> str:
    """Not a failure: an editor can be given the full path."""
    found = shutil.which("midfill")
    this = shutil.which("midfill", path=Path(sys.executable).parent)
    if not found:
        return f"not on PATH; add its folder, or give your editor the full path{f' {this}' if this else ''}"
    if this and not Path(found).samefile(this):
        return f"PATH leads to {found}; this install's is {this}"
    return found


def _packages() -> str:
    names = (*_PACKAGES, *(("torch", "transformers") if devices.has_torch() else ()))
    try:
        found = ", ".join(f"{name} {metadata.version(name)}" for name in names)
        lean = "; no torch, which only training, GPUs and bidirectional models need"
        return found + lean * (not devices.has_torch())
    except metadata.PackageNotFoundError as error:
        raise MidfillError(f"{error.name} is not installed; install Midfill again") from None


def _kernel() -> str:
    if team.library():
        return f"the {team.instructions()} build"
    devices.require_torch("running without the compiled kernel")
    return "not built, so torch does its work, more slowly; install Midfill again"


def _grammars() -> str:
    from infill.syntax import load_grammar
    from infill.text.languages import NAMES

    broken = []
    for name in NAMES:
        try:
            load_grammar(name)
        except Exception as error:
            broken.append(f"{name} ({error})")
    if broken:
        raise MidfillError(f"cannot load {', '.join(broken)}")
    return " ".join(NAMES)


def _cache(model: str) -> str:
    if remote := endpoint(model):
        return f"none: requests go to {remote.host}"
    if model == DEFAULT_MODEL:
        return "; ".join(map(_cache, (QUICK, BETTER)))
    if (checkpoint := download.cached(model)) is None:
        return f"{model} is not downloaded yet"
    return f"{checkpoint.folder} ({sum(file.stat().st_size for file in checkpoint.weights) / 1e6:,.0f} MB)"


def _check_model(args: argparse.Namespace) -> bool:
    loaded = []

    def load() -> str:
        started = time.monotonic()
        loaded.append(options.load_completer(args))
        return f"{loaded[0].description}; ready in {time.monotonic() - started:.1f} s"

    def complete() -> str:
        loaded[0].complete(_WARM_UP)
        result = loaded[0].complete(_SAMPLE)
        if not result.suggestions:
            raise MidfillError(f"the sample got no suggestion: {result.reason}")
        return f"{result.completion!a} in {result.ms:.0f} ms, {count(result.passes, 'pass')}"

    return _check("model", load) and _check("completion", complete)
