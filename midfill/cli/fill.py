"""`midfill fill`: fill the markers in files, or one position."""

import argparse
import functools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import MidfillError
from infill.models.remote.endpoint import service_of
from infill.project import find_root
from infill.request import Request, Result
from infill.text.files import (
    SourceFile,
    check_writable,
    decode_source,
    read_source,
    text_encoding,
    write_source,
)
from infill.text.limits import MAX_FILE_BYTES
from midfill.cli import diff, options
from midfill.cli.gaps import MARKER, GapFill, MarkedGap, filled, gap_at, marked_gaps, sides
from midfill.cli.project_context import ProjectContext
from midfill.cli.terminal import Exit, count, print_bytes, print_readable, progress_bar, report
from midfill.cli.trace import TracePrinter

if TYPE_CHECKING:
    from infill.completer import Completer

_NOTHING_MISSING = "nothing is missing"


@dataclass(frozen=True)
class _MarkedFile:
    source: SourceFile
    path: str | None
    """Absolute; None for standard input."""
    gaps: list[MarkedGap]
    project: ProjectContext


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit codes: 0 all filled, 1 some file or gap was not, 2 could not start or go on, 130 interrupted."
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help=f"has {MARKER} markers; - is standard input")
    parser.add_argument(
        "--at", type=_position, metavar="LINE:COLUMN", help="fill here, not at the markers; both count from 1"
    )
    parser.add_argument("--diff", action="store_true", help="print a unified diff, not the whole text")
    parser.add_argument("--write", action="store_true", help="change the files in place")
    parser.add_argument("--trace", action="store_true", help="show each denoising pass on standard error")
    parser.add_argument("--language", help="default: from the file's name or shebang")
    parser.add_argument("--encoding", help="default: from the byte-order mark or coding line, else UTF-8")
    parser.add_argument("--no-project", action="store_true", help="take no context from the project's files")
    options.add_request_options(parser)
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    names = list(dict.fromkeys(args.files))
    if args.write and "-" in names:
        raise MidfillError("--write cannot change standard input; leave it out to print the result")
    if args.at and len(names) > 1:
        raise MidfillError("--at takes one file")
    if args.encoding:
        text_encoding(args.encoding)
    completer = None
    # Files of one project share its index.
    project_at = functools.cache(functools.partial(ProjectContext, is_remote=bool(service_of(args.model))))
    done = 0
    for name in names:
        try:
            file = _prepare(name, args, project_at)
        except MidfillError as error:
            report(error)
            continue
        # Outside both `try`s: without a model, no other file can be done either.
        completer = completer or options.load_completer(args)
        try:
            done += _fill_file(file, completer, args, titled=len(names) > 1)
        except MidfillError as error:
            report(error)
    if len(names) > 1:
        report(f"{done:,} of {count(len(names), 'file')} filled")
    return Exit.DONE if done == len(names) else Exit.PARTLY_DONE


def _position(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d{0,9}):([1-9]\d{0,9})", text)):
        raise argparse.ArgumentTypeError(f"must be LINE:COLUMN, both counted from 1, not {text!r}")
    return int(match[1]), int(match[2])


def _prepare(name: str, args: argparse.Namespace, project_at: Callable[..., ProjectContext]) -> _MarkedFile:
    """Everything that can go wrong without the model."""
    path = root = None
    context = False
    if name == "-":
        source = decode_source(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "stdin", args.encoding)
    else:
        source = read_source(name, args.encoding)
        # Not resolved: a link's own name tells its language, and may be the secret one.
        file = Path(name).absolute()
        found = find_root(file)
        path, root, context = str(file), found or file.parent, bool(found) and not args.no_project
    project = project_at(root, context=context)
    try:
        project.check_allowed(path, source.text, args.language)
        gaps = [gap_at(source.text, *args.at)] if args.at else marked_gaps(source.text)
    except MidfillError as error:
        raise MidfillError(f"{source.name}: {error}") from None
    if not gaps:
        raise MidfillError(f"{source.name}: has no {MARKER} marker; add one, or pass --at LINE:COLUMN")
    if args.write:
        check_writable(name)
    return _MarkedFile(source, path, gaps, project)


def _fill_file(file: _MarkedFile, completer: "Completer", args: argparse.Namespace, *, titled: bool) -> bool:
    """From the top down so that each gap sees the fills above it. True if all were filled."""
    source = file.source
    fills: list[GapFill] = []
    notes = []
    with progress_bar(hidden=args.trace) as bar:
        for gap in bar.track(file.gaps, description=f"Filling {source.name}"):
            place = f"{source.name}:{gap.line}:{gap.column}"
            prefix, suffix = sides(source.text, gap, fills)
            request = Request(
                prefix, suffix, language=args.language, path=file.path, **options.request_options(args)
            )
            trace = TracePrinter(place) if args.trace else None
            try:
                result = completer.complete(file.project.with_context(request), trace=trace)
                result.completion.encode(source.encoding)
            except UnicodeEncodeError:
                result = Result((), reason=f"{source.encoding} cannot hold the completion")
            except MidfillError as error:
                result = Result((), reason=str(error))
            if trace and result.suggestions:
                trace.finish(result.completion)
            if result.suggestions or result.reason == _NOTHING_MISSING:
                fills.append(GapFill(gap, result.completion))
            notes.append(f"{place}: {_outcome(result)}")
    text = filled(source.text, fills)
    if args.write and text != source.text:
        write_source(source.name, source, text)
    if args.diff:
        diff.print_diff(source, fills, source.name)
    elif not args.write:
        _print_text(source, text, titled=titled)
    for note in notes:
        report(note)
    return len(fills) == len(file.gaps)


def _outcome(result: Result) -> str:
    if not result.suggestions:
        return _NOTHING_MISSING if result.reason == _NOTHING_MISSING else f"not filled: {result.reason}"
    best = result.suggestions[0]
    confidence = "" if best.confidence is None else f", confidence {best.confidence:.2f}"
    return f"filled (syntax {best.syntax}{confidence}, {count(result.passes, 'pass')}, {result.ms:.0f} ms)"


def _print_text(source: SourceFile, text: str, *, titled: bool) -> None:
    if titled or sys.stdout.isatty():
        print_readable(f"==> {source.name} <==\n{text}" if titled else text)
    else:
        print_bytes(source.encode(text))
