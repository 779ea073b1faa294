"""`midfill bench`: how long suggestions take on this machine."""

import argparse
import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

import infill
from engine.errors import MidfillError
from infill.request import Effort
from midfill.bench import figures, replay
from midfill.cli import options
from midfill.cli.terminal import Exit, progress_bar
from midfill.evaluation.holes import make_holes
from midfill.evaluation.task import Task

REPORT_VERSION = 1
_TOGETHER = 4
_LONG_REQUESTS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "No file is changed. Close other programs first."
    add = parser.add_argument
    add(
        "folders",
        nargs="*",
        type=Path,
        default=[Path(infill.__file__).parent],
        metavar="FOLDER",
        help="projects whose lines are typed (default: Midfill's own source)",
    )
    add("--sample", type=options.whole_number(1), default=30, metavar="N", help="lines to type (default: 30)")
    add("--effort", choices=get_args(Effort), default="balanced", help="quality against time")
    add("--invoked", action="store_true", help="ask as the trigger key does, and not automatically")
    add("--typing-only", action="store_true", help="leave out throughput, and latency by length")
    add("--json", action="store_true", help="print the report as JSON")
    options.add_seed_option(parser)
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    report, _ = measure_typing(args, choose_lines(args, "automatic"))
    if not args.typing_only:
        report |= _measure_in_process(args, choose_lines(args, "line"))
    print(json.dumps(report, indent=2) if args.json else describe(report))
    return Exit.DONE


def choose_lines(args: argparse.Namespace, kind: str) -> list[Task]:
    """Each language gets the same share."""
    if missing := [folder for folder in args.folders if not folder.is_dir()]:
        raise MidfillError(f"{missing[0]}: is not a folder")
    tasks = make_holes(args.folders, kinds=[kind], sample=args.sample, seed=args.seed, project=kind == "line")
    languages = [[*own] for _, own in groupby(tasks, lambda task: task.language)]
    ranked = sorted((rank, number) for number, own in enumerate(languages) for rank in range(len(own)))
    return [languages[number][rank] for rank, number in ranked[: args.sample]]


def measure_typing(
    args: argparse.Namespace, tasks: Sequence[Task], lines: int = 1
) -> tuple[dict[str, Any], list[replay.Sample]]:
    settings = {**options.model_options(args), "effort": args.effort}
    with progress_bar() as bar, replay.session(args.folders, settings, invoked=args.invoked) as server:
        samples = [
            sample for task in bar.track(tasks, description="Typing") for sample in server.replay(task, lines)
        ]
    report = {
        "version": REPORT_VERSION,
        "hardware": figures.hardware(),
        "model": server.description,
        "effort": args.effort,
        "requests": "invoked" if args.invoked else "automatic",
        "initialize_ms": round(server.initialize_ms),
        "ready_seconds": round(server.ready_seconds, 1),
        "peak_mb": round(server.peak_mb),
        "cpu_seconds": round(server.cpu_seconds, 1),
        "typing": figures.latencies(samples),
    }
    return report, samples


def _measure_in_process(args: argparse.Namespace, tasks: Sequence[Task]) -> dict[str, Any]:
    from midfill.bench.lengths import by_length

    completer = options.load_completer(args, contexts=1)
    requests = [task.request({"effort": args.effort}) for task in tasks]
    completer.complete(requests[-1])  # pays for one-time set-up
    report = {
        "one_request": [figures.throughput(completer, requests, 1)],
        "batch": [figures.throughput(completer, requests, _TOGETHER)],
    }
    if rows := by_length(completer.pipeline.model, requests[:_LONG_REQUESTS], args.effort):
        report["by_length"] = rows
    return report


def describe(report: dict[str, Any]) -> str:
    titles = {
        "typing": f"Typing, with {report['requests']} requests at the effort {report['effort']}",
        "one_request": "Whole lines, one request at a time",
        "batch": "Whole lines, in a batch",
        "by_length": "By length, with the context encoded",
    }
    head = (
        "{model}\n{hardware}\ninitialize answered in {initialize_ms} ms, ready in {ready_seconds} s, "
        "at most {peak_mb} MB resident, {cpu_seconds} s of CPU time while typing"
    )
    tables = [f"{title}\n{figures.table(report[key])}" for key, title in titles.items() if key in report]
    return "\n\n".join([head.format(**report), *tables])
