"""The `midfill` command: picks a sub-command, and turns every expected failure into one line."""

import argparse
import contextlib
import importlib
import os
import sys
from collections.abc import Sequence

from engine.backends.memory import share_one_heap
from engine.errors import MidfillError
from midfill.cli.terminal import Exit, report

# Each module has add_arguments(parser) and run(args). Only the chosen one is imported.
COMMANDS = {
    "fill": ("fill", "fill the <FILL> markers in files, or one position"),
    "next": ("next_edits", "list the places that the uncommitted changes seem to have missed"),
    "batch": ("batch", "complete every record of a JSON Lines file"),
    "lsp": ("lsp", "run the language server on standard input and output"),
    "eval": ("evaluate", "measure the completions on benchmark files or on your own code"),
    "train": ("train", "train an adapter on folders of source code"),
    "bench": ("bench", "time suggestions by replaying typing through the language server"),
    "serve": ("serve", "serve completions to a team over HTTP"),
    "models": ("models", "list the models that --model can name"),
    "doctor": ("doctor", "check the install, and time one completion"),
}


def main(argv: Sequence[str] | None = None) -> int:
    share_one_heap()
    try:
        try:
            return _run(sys.argv[1:] if argv is None else list(argv))
        finally:
            # Here a closed pipe or a full disk can still be reported; at exit it cannot.
            _flush_output()
    except MidfillError as error:
        report(error)
    except KeyboardInterrupt as interrupt:
        report(str(interrupt) or "interrupted")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        report("stopped, because the output's reader closed the pipe")
        return Exit.CLOSED_PIPE
    except OSError as error:
        report(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
    except MemoryError:
        report("out of memory")
    return Exit.FAILED


def version() -> str:
    from importlib import metadata

    try:
        return metadata.version("midfill")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="midfill",
        description="Code completion by masked diffusion, on your own machine.",
        epilog="`midfill COMMAND --help` lists a command's options.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    chosen = next((word for word in argv if not word.startswith("-")), None)
    for name, (module_name, summary) in COMMANDS.items():
        # An abbreviation in someone's script would break when a flag is added.
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if name == chosen:
            module = importlib.import_module(f"midfill.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    if args.version:
        print(f"midfill {version()}")
        return Exit.DONE
    if "run" not in args:
        parser.print_help(sys.stderr)
        return Exit.FAILED
    return int(args.run(args))


def _flush_output() -> None:
    if sys.stdout is None or sys.stdout.closed:
        return
    try:
        sys.stdout.flush()
    except OSError as error:
        error.filename = "standard output"
        # Python flushes again at exit, and would print a traceback for the same bytes.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
