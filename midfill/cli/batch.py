"""`midfill batch`: complete every record of a JSON Lines file."""

import argparse
import contextlib
import functools
import itertools
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from engine.errors import MidfillError, ModelUnavailable
from infill.models.remote.endpoint import service_of
from infill.request import Request
from infill.text.languages import near_miss
from midfill.batch.cluster import complete_on_ray
from midfill.batch.lines import read_lines
from midfill.batch.output import Existing, Output, open_output
from midfill.batch.records import Record, parse_record
from midfill.batch.settings import BatchSettings
from midfill.batch.work import Done, complete_all
from midfill.cli import options
from midfill.cli.project_context import ProjectContext
from midfill.cli.terminal import Exit, count, progress_bar, report

_ERRORS_SHOWN = 10
_LANGUAGES_CHECKED = 1000
_LOOK_AHEAD = 100
_PARALLEL = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A record has prefix (or prompt) and suffix, and may have id, language, path and span. "
        "Exit codes: 0 all done, 1 some records failed, 2 could not start or go on, 130 interrupted."
    )
    parser.add_argument("input", metavar="IN.jsonl", help="JSON Lines, plain or gzip; - is standard input")
    parser.add_argument(
        "-o", "--output", default="-", metavar="OUT.jsonl", help="the results (default: standard output)"
    )
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on with the results of a stopped run")
    existing.add_argument("--overwrite", action="store_true", help="replace earlier results")
    parser.add_argument(
        "--seed", type=int, metavar="N", help="with --resume: the seed of a run that Midfill 0.1.0 began"
    )
    parser.add_argument("--language", help="the language of records that name none")
    parser.add_argument(
        "--project",
        type=Path,
        metavar="FOLDER",
        help="take context from this folder (default: read no files)",
    )
    parser.add_argument(
        "--parallel",
        type=options.whole_number(1, 256),
        metavar="N",
        help=f"records that share passes (default: {_PARALLEL}; 1 when the input is a pipe)",
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="run on this Ray cluster; local starts one here")
    parser.add_argument(
        "--workers", type=options.whole_number(1), metavar="N", help="with --ray (default: as many as fit)"
    )
    options.add_request_options(parser)
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    started = time.monotonic()
    if args.project and not args.project.is_dir():
        raise MidfillError(f"{args.project}: is not a folder")
    if args.workers and not args.ray:
        raise MidfillError("--workers needs --ray")
    if args.seed is not None and not args.resume:
        raise MidfillError("--seed needs --resume: it changes no completion, so leave it out of a new run")
    defaults = {**options.request_options(args), "language": args.language}
    root = args.project.resolve() if args.project else None
    settings = BatchSettings(args.model, args.adapter, defaults, root.name if root else None, args.seed)
    piped = args.input == "-"
    name = "standard input" if piped else args.input
    existing: Existing = "resume" if args.resume else "overwrite" if args.overwrite else "refuse"
    with (
        contextlib.nullcontext(sys.stdin.buffer) if piped else Path(args.input).open("rb") as source,
        open_output(args.output, source, existing, settings) as output,
        # Ray prints its warnings there, and the results may be going there too.
        contextlib.redirect_stdout(sys.stderr if args.ray else sys.stdout),
    ):
        total = _count_records(source, name) if not piped and sys.stderr.isatty() else None
        records: Iterator[Record] = (parse_record(line, defaults) for line in read_lines(source, name))
        try:
            if args.resume:
                output.skip_done(records)
            earlier = output.counts.total()
            folder = (
                args.project and args.project.absolute()
            )  # not resolved: a link's own name may be the excluded one
            project = ProjectContext(folder, is_remote=bool(service_of(args.model)))
            records = (_with_context(record, project) for record in _warn_of_misspelt_languages(records))
            # Whoever writes to a pipe may be waiting for one answer before it sends the next record.
            parallel = args.parallel or (_PARALLEL if source.seekable() else 1)
            _write_all(_results(records, args, parallel), output, total)
        except KeyboardInterrupt:
            done = count(output.counts.total(), "record")
            raise KeyboardInterrupt(f"interrupted after {done}{output.advice()}") from None
        except ModelUnavailable as error:
            raise MidfillError(f"{error}{output.advice()}") from None
    done = count(output.counts.total(), "record") + (f" ({earlier:,} done earlier)" if earlier else "")
    counts = ", ".join(f"{number:,} {outcome}" for outcome, number in output.counts.items())
    report(f"{done}: {counts}, in {time.monotonic() - started:.1f} s")
    return Exit.PARTLY_DONE if output.counts["failed"] else Exit.DONE


def _count_records(source: BinaryIO, name: str) -> int | None:
    """For the progress bar. Reading twice costs nothing beside the model."""
    if not source.seekable():
        return None
    try:
        return sum(1 for _ in read_lines(source, name))
    except MidfillError:
        return None  # the real pass reports it, after the records that can be read
    finally:
        source.seek(0)


def _warn_of_misspelt_languages(records: Iterator[Record]) -> Iterator[Record]:
    """Any language may be named, so a misspelt one would pass in silence, with its syntax unchecked."""
    seen: set[str] = set()
    for record in records:
        language = record.request.language if isinstance(record.request, Request) else None
        if language and language not in seen and len(seen) < _LANGUAGES_CHECKED:
            seen.add(language)
            if meant := near_miss(language):
                report(f"line {record.line}: unknown language {language!r}; did you mean {meant!r}?")
        yield record


def _with_context(record: Record, project: ProjectContext) -> Record:
    request = record.request
    if isinstance(request, MidfillError):
        return record
    try:
        project.check_allowed(request.path, request.prefix + request.suffix, request.language)
        return replace(record, request=project.with_context(request))
    except MidfillError as error:
        return replace(record, request=error.with_traceback(None))


def _results(records: Iterator[Record], args: argparse.Namespace, parallel: int) -> Iterator[Done]:
    """Waits for one good result, so that a wrong model or cluster fails before the output is touched."""
    if args.ray:
        results = complete_on_ray(records, args.ray, options.model_options(args), args.workers, parallel)
    else:
        results = complete_all(records, functools.cache(lambda: options.load_completer(args)), parallel)
    first = []
    for digest, fields in itertools.islice(results, _LOOK_AHEAD):
        first.append((digest, fields))
        if "error" not in fields:
            break
    return itertools.chain(first, results)


def _write_all(results: Iterator[Done], output: Output, total: int | None) -> None:
    output.begin()
    errors = 0
    with progress_bar(hidden=not output.resumable and sys.stdout.isatty()) as bar:
        task = bar.add_task("Completing", total=total, completed=output.counts.total())
        for digest, fields in results:
            output.write(digest, fields)
            done = output.counts.total()
            bar.update(task, completed=done, description=f"{done:,} of {total:,}" if total else f"{done:,}")
            if "error" in fields:
                errors += 1
                if errors <= _ERRORS_SHOWN:
                    report(fields["error"])
                elif errors == _ERRORS_SHOWN + 1:
                    report("further errors are in the output only")
