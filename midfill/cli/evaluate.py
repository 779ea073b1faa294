"""`midfill eval`: how often the completions are right, on benchmark files, folders or commits."""

import argparse
import contextlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from engine.errors import MidfillError
from infill.request import DEFAULT_MIN_CONFIDENCE, Request, Result
from infill.text import languages
from midfill.cli import options
from midfill.cli.terminal import Exit, progress_bar, report
from midfill.evaluation import holes
from midfill.evaluation.humaneval import read_tasks
from midfill.evaluation.report import summarise, tables
from midfill.evaluation.runner import TaskResult, run_tasks
from midfill.evaluation.task import Task

REPORT_VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Without --span, each task asks for the span that suits its kind: line, block or auto."
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a HumanEval-Infilling file, a project's folder, or a git repository",
    )
    add(
        "--sample",
        type=options.whole_number(1),
        metavar="N",
        help=f"tasks a file (default: all), or holes of each kind and language ({holes.DEFAULT_SAMPLE})",
    )
    add("--lines", type=_line_range, metavar="MIN-MAX", help="only answers of so many lines (blocks: 2-5)")
    add("--execute", action="store_true", help="RUN the generated code and the file's tests, to get pass@1")
    add(
        "--holes",
        type=_names(lambda name: name if name in holes.KINDS else None, holes.KINDS),
        default=holes.KINDS,
        metavar="KIND,...",
        help=f"which holes to make in folders (default: {','.join(holes.KINDS)})",
    )
    add(
        "--language",
        type=_names(lambda name: languages.detect(name, None, ""), languages.NAMES),
        default=(),
        metavar="NAME,...",
        help="make holes only in these languages",
    )
    add("--no-project", action="store_true", help="give holes no context beyond the code around them")
    add(
        "--commits",
        type=options.whole_number(1),
        metavar="N",
        help="type the added lines of a git repository's last N commits again, and count the keys saved",
    )
    add("--edits", action="store_true", help="with --commits: replay their edits, for next edits")
    add(
        "--min-confidence",
        type=options.number(0, 1),
        default=DEFAULT_MIN_CONFIDENCE,
        metavar="P",
        help=f"the gate on automatic suggestions (default: {DEFAULT_MIN_CONFIDENCE}, as in editors)",
    )
    add("--json", action="store_true", help="print the report as JSON")
    add("-o", "--output", type=Path, metavar="OUT.jsonl", help="write each task's result there")
    add("--overwrite", action="store_true", help="replace earlier results")
    options.add_request_options(parser, automatic=True)
    options.add_seed_option(parser)
    options.add_model_options(parser)
    parser.set_defaults(span=None)


def run(args: argparse.Namespace) -> int:
    if args.commits:
        from midfill.cli import replay

        if args.output:
            _check_output(args.output, args.inputs, args.overwrite)
        replay.run(args)
        return Exit.DONE
    if args.edits:
        raise MidfillError("--edits needs --commits N")
    tasks = load_tasks(args)
    completer = options.load_completer(args)
    keywords = {**options.request_options(args), "min_confidence": args.min_confidence}
    evaluate(args, tasks, completer.complete, completer.description, keywords)
    return Exit.DONE


def load_tasks(args: argparse.Namespace) -> list[Task]:
    """Everything that can be refused is refused here, before a model loads."""
    tasks: list[Task] = []
    folders = [path for path in args.inputs if path.is_dir()]
    for path in args.inputs:
        if path not in folders:
            tasks += read_tasks(path, sample=args.sample, seed=args.seed, lines=args.lines)
    if args.execute and not any(task.test for task in tasks):
        raise MidfillError(
            "--execute needs a HumanEval-Infilling file with tests; a folder's code is never run"
        )
    if args.output:
        _check_output(args.output, args.inputs, args.overwrite)
    if folders:
        tasks += holes.make_holes(
            folders,
            kinds=args.holes,
            languages=args.language,
            sample=args.sample or holes.DEFAULT_SAMPLE,
            seed=args.seed,
            lines=args.lines or holes.BLOCK_LINES,
            project=not args.no_project,
        )
    return tasks


def evaluate(
    args: argparse.Namespace,
    tasks: Sequence[Task],
    complete: Callable[[Request], Result],
    model: str,
    keywords: Mapping[str, Any],
) -> None:
    """Run the tasks and print the report: after Ctrl-C, for those that were done."""
    outcomes: list[TaskResult] = []
    with contextlib.ExitStack() as stack:
        output: TextIO | None = args.output and stack.enter_context(args.output.open("w", encoding="utf-8"))
        try:
            with progress_bar() as bar:
                progress = bar.add_task("Evaluating", total=len(tasks))
                for outcome in run_tasks(tasks, complete, keywords, execute=args.execute):
                    outcomes.append(outcome)
                    if output:
                        print(json.dumps(outcome.record()), file=output, flush=True)
                    bar.advance(progress)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"interrupted after {len(outcomes)} of {len(tasks)} tasks") from None
        finally:
            if outcomes:
                _print_report(args, outcomes, len(outcomes) == len(tasks), model, keywords)
    if not args.execute and any(task.test for task in tasks):
        report("pass@1 needs --execute, which runs the generated code")


def _print_report(
    args: argparse.Namespace,
    outcomes: list[TaskResult],
    finished: bool,
    model: str,
    keywords: Mapping[str, Any],
) -> None:
    rows = summarise(outcomes)
    if not args.json:
        print(f"{model}\n\n{tables(rows)}")
        return
    lines = [args.lines[0], args.lines[-1]] if args.lines else None
    settings = {**keywords, "seed": args.seed, "lines": lines, "project": not args.no_project}
    document = {"version": REPORT_VERSION, "model": model, "settings": settings, "finished": finished}
    print(json.dumps({**document, "rows": [asdict(row) for row in rows]}, indent=2))


def _check_output(output: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    if not output.parent.is_dir():
        raise MidfillError(f"{output.parent}: no such folder")
    if output.is_dir():
        raise MidfillError(f"{output}: is a folder")
    if output.is_file():
        if any(map(output.samefile, inputs)):
            raise MidfillError(f"{output}: is also an input")
        if not overwrite:
            raise MidfillError(f"{output}: exists; pass --overwrite to replace it")


def _line_range(text: str) -> range:
    match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text)
    lines = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not lines or 0 in lines:
        raise argparse.ArgumentTypeError(f"must be a number of lines or a range such as 2-5, not {text!r}")
    return lines


def _names(canonical: Callable[[str], str | None], choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = []
        for given in text.split(","):
            if not (name := canonical(given.strip())):
                raise argparse.ArgumentTypeError(f"{given!r} is not one of {', '.join(choices)}")
            names.append(name)
        return names

    return parse
