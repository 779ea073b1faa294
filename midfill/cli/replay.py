"""`midfill eval REPO --commits N`: what Midfill would have saved the authors of the last commits."""

import argparse
import contextlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from engine.errors import MidfillError
from infill.request import Request, Result
from midfill.cli import options
from midfill.cli.terminal import progress_bar, report
from midfill.evaluation import retyping, savings
from midfill.evaluation.commits import Repository
from midfill.evaluation.retyping import Retyped, Run, Typist

Runs = Sequence[tuple[Repository, Sequence[Run]]]
REPORT_VERSION = 1
_FOR_HOLES = ("sample", "lines", "execute", "language")


def run(args: argparse.Namespace) -> None:
    if given := [f"--{name}" for name in _FOR_HOLES if getattr(args, name)]:
        raise MidfillError(f"{given[0]} has no bearing on --commits")
    if args.edits:
        return _replay_edits(args)
    runs = load_runs(args)
    completer = options.load_completer(args)
    retype(args, runs, completer.complete, completer.description, completer.prepare)


def load_runs(args: argparse.Namespace) -> Runs:
    found = []
    for repository in map(Repository, args.inputs):
        runs = retyping.runs(repository, args.commits, args.seed)
        if not runs:
            raise MidfillError(
                f"{repository.path}: no commit adds 2 to 8 lines in one place of a source file"
            )
        if len(runs) < args.commits:
            report(
                f"{repository.path}: only {len(runs)} commits add 2 to 8 lines in one place of a source file"
            )
        found.append((repository, runs))
    return found


def retype(
    args: argparse.Namespace,
    runs: Runs,
    complete: Callable[[Request], Result],
    model: str,
    prepare: Callable[[Request], None] | None = None,
) -> None:
    """Prints the report: after Ctrl-C, for the commits that were done."""
    keywords = {name: value for name, value in options.request_options(args).items() if value is not None}
    keywords["min_confidence"] = args.min_confidence
    done: list[Retyped] = []
    total = sum(len(each) for _, each in runs)
    try:
        with contextlib.ExitStack() as stack:
            output = args.output and stack.enter_context(args.output.open("w", encoding="utf-8"))
            bar = stack.enter_context(progress_bar())
            progress = bar.add_task("Retyping", total=total)
            for repository, own in runs:
                checkout = stack.enter_context(repository.checkout())
                for each in own:
                    typist = Typist(each, checkout, keywords, project=not args.no_project)
                    done.append(retyping.retype(each, typist, complete, prepare))
                    if output:
                        print(json.dumps(done[-1].record()), file=output, flush=True)
                    bar.advance(progress)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted after {len(done)} of {total} commits") from None
    finally:
        if rows := done and savings.summarise(done):
            settings = {**keywords, "seed": args.seed, "project": not args.no_project}
            body = {"settings": settings, "finished": len(done) == total, "retyped": [*map(asdict, rows)]}
            _print(args, model, body, savings.table(rows))


def _replay_edits(args: argparse.Namespace) -> None:
    from midfill.evaluation import edits

    if args.output:
        raise MidfillError("--output has no bearing on --edits")
    repositories = [*map(Repository, args.inputs)]
    completer, summaries = options.load_completer(args), []
    with progress_bar() as bar:
        progress = bar.add_task("Replaying", total=args.commits * len(repositories))
        for each in repositories:
            commits = islice(each.commits(), args.commits)
            summary = edits.replay(
                completer.pipeline.model, each, commits, args.seed, lambda: bar.advance(progress)
            )
            summaries.append(summary)
    named = [*zip(map(str, args.inputs), summaries, strict=True)]
    tables = "\n\n".join(f"{name}\n{edits.table(summary)}" for name, summary in named)
    _print(
        args, completer.description, {"edits": [{"repository": name, **each} for name, each in named]}, tables
    )


def _print(args: argparse.Namespace, model: str, body: dict[str, Any], table: str) -> None:
    document = {"version": REPORT_VERSION, "model": model, **body}
    print(json.dumps(document, indent=2) if args.json else f"{model}\n\n{table}")
