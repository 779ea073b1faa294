"""What every command tells the terminal: results, messages and progress, and an exit code."""

import contextlib
import re
import sys
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


class Exit(IntEnum):
    DONE = 0
    PARTLY_DONE = 1
    """A file, a marker, a record or a check failed, and the rest was done."""
    FAILED = 2
    """The command could not start or go on. argparse uses the same code."""
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def report(message: object) -> None:
    with contextlib.suppress(OSError):  # standard error may be the very pipe that closed
        print(f"midfill: {message}", file=sys.stderr, flush=True)


def print_readable(text: str) -> None:
    lines = re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"
    print_bytes(lines.encode(sys.stdout.encoding if sys.stdout.isatty() else "utf-8", "backslashreplace"))


def print_bytes(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        error.filename = "standard output"
        raise


def count(number: int, noun: str) -> str:
    plural = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{plural}"


def progress_bar(*, hidden: bool = False) -> "Progress":
    """A bar that removes itself when it ends, and draws nothing unless standard error is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=hidden or not console.is_interactive,
    )
