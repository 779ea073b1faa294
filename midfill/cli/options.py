"""The flags that several commands share, and what they build."""

import argparse
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from infill.models.loading import BETTER, DEFAULT_MODEL, QUICK, resolve
from infill.request import MAX_CONTEXT_TOKENS, MIN_CONTEXT_TOKENS, Effort, Span
from midfill.cli.terminal import progress_bar, report

if TYPE_CHECKING:
    from infill.completer import Completer

N = TypeVar("N", int, float)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a name from `midfill models`, a hub id, a folder or a URL (default: auto, which is smol "
        "verified by smol-large while typing and smol-large otherwise, or the model that --adapter was "
        "trained for)",
    )
    group.add_argument(
        "--adapter", default="auto", help="an adapter's file, none, or auto for the shipped one (default)"
    )
    group.add_argument("--device", default="auto", help="auto (default), cpu, cuda, cuda:N or mps")
    group.add_argument(
        "--threads",
        type=whole_number(0, 1024),
        default=0,
        metavar="N",
        help="CPU threads (default: 0, automatic)",
    )


def add_seed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=whole_number(0, 2**32 - 1),
        default=0,
        metavar="N",
        help="chooses the samples (default: 0)",
    )


def add_request_options(parser: argparse.ArgumentParser, *, automatic: bool = False) -> None:
    """If the command makes no `automatic` requests, the model that answers those is not loaded."""
    parser.set_defaults(invoked_only=not automatic)
    group = parser.add_argument_group("completion")
    group.add_argument(
        "--span",
        choices=get_args(Span),
        default="auto",
        help="fill up to the end of the line, several lines, or as the cursor suggests (default: auto)",
    )
    group.add_argument(
        "--effort",
        choices=get_args(Effort),
        default="balanced",
        help="quality against time (default: balanced)",
    )
    group.add_argument("--steps", type=whole_number(1), metavar="N", help="a cap on denoising passes")
    group.add_argument(
        "--context-tokens",
        type=whole_number(MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS),
        metavar="N",
        help="how much code the model sees (default: set by --effort)",
    )


def request_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `Request`."""
    return {name: getattr(args, name) for name in ("span", "effort", "steps", "context_tokens")}


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `Completer`."""
    keywords = {name: getattr(args, name) for name in ("model", "adapter", "device", "threads")}
    if getattr(args, "invoked_only", False) and resolve(args.model, args.adapter) == DEFAULT_MODEL:
        keywords["model"] = QUICK if args.effort == "fast" else BETTER
    return keywords


def load_completer(args: argparse.Namespace, **more: Any) -> "Completer":
    """Load the model, with a progress bar on a terminal, and one line elsewhere if it has to download."""
    from infill.completer import Completer

    keywords, loaded = model_options(args), False
    name = "the default model" if keywords["model"] == DEFAULT_MODEL else f"the model {keywords['model']}"
    with progress_bar() as bar:
        tasks = {"loading": bar.add_task(f"Loading {name}", total=None)}

        def progress(stage: str, fraction: float | None) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(f"Downloading {name}", total=None)
                if bar.disable or loaded:
                    report(f"downloading {name} (first use only)")
            for each, task in list(tasks.items()):
                bar.update(task, visible=each == stage)
            if fraction is not None:
                bar.update(tasks[stage], total=1, completed=fraction)

        completer = Completer(**keywords, progress=progress, **more)
    loaded = True
    return completer


def whole_number(least: int, most: float = math.inf) -> Callable[[str], int]:
    """An argparse type, so that a bad number is refused before the model loads."""
    return partial(_number, int, "a whole number", least, most)


def number(least: float, most: float = math.inf) -> Callable[[str], float]:
    return partial(_number, float, "a number", least, most)


def _number(kind: Callable[[str], N], noun: str, least: float, most: float, text: str) -> N:
    with suppress(ValueError):
        if least <= kind(text) <= most:
            return kind(text)
    bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
    raise argparse.ArgumentTypeError(f"must be {noun} {bounds}, not {text!r}")
