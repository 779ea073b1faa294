"""`midfill train`: train an adapter on folders of source code."""

import argparse
import signal
import threading
import time
from contextlib import closing
from pathlib import Path

from engine.backends.devices import require_torch
from engine.errors import MidfillError
from infill.models.loading import DEFAULT_MODEL, QUICK, resolve
from midfill.cli.options import add_model_options, add_seed_option, whole_number
from midfill.cli.terminal import Exit, progress_bar, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="a project to learn from")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FILE", help="the adapter to write"
    )
    parser.add_argument(
        "--held-out",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="what to score on (default: a tenth of the files)",
    )
    parser.add_argument(
        "--commits",
        nargs="+",
        type=Path,
        default=[],
        metavar="REPOSITORY",
        help="also learn next edits from these repositories' commits",
    )
    parser.add_argument(
        "--windows",
        type=whole_number(1),
        default=600,
        metavar="N",
        help="windows of code to train on (default: 600)",
    )
    parser.add_argument(
        "--minutes", type=_positive, metavar="N", help="stop after this long, if that is sooner"
    )
    parser.add_argument(
        "--rate", type=_positive, default=3e-4, metavar="X", help="learning rate (default: 3e-4)"
    )
    parser.add_argument("--resume", action="store_true", help="go on with the run that wrote the output")
    add_seed_option(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    require_torch("training")
    from midfill.training import corpus
    from midfill.training.run import Recipe, TrainingRun, state_file

    output, state = args.output, state_file(args.output)
    if args.resume and not state.exists():
        raise MidfillError(f"nothing to resume: {state} does not exist")
    if not args.resume and (output.exists() or state.exists()):
        raise MidfillError(
            f"{output if output.exists() else state} exists: pass --resume, or choose another name"
        )
    if not output.parent.is_dir():
        raise MidfillError(f"no such folder: {output.parent}")
    # A run goes on with the model that it began with, whatever the default has become since.
    model = resolve(args.model, str(output) if args.resume and output.exists() else args.adapter)
    sources = corpus.find(args.folders)
    if args.held_out:
        held_out = corpus.find(args.held_out)
        if {source.path for source in sources} & {source.path for source in held_out}:
            raise MidfillError("the held-out files are among those to train on")
    else:
        sources, held_out = corpus.split(sources)
    report(f"training on {len(sources)} files, with {len(held_out)} held out")

    with progress_bar() as bar:
        task = bar.add_task("Loading", total=None)
        training = TrainingRun(
            Recipe(
                QUICK if model == DEFAULT_MODEL else model,
                args.adapter,
                args.device,
                args.threads,
                args.seed,
                args.rate,
                args.commits,
            ),
            sources,
            held_out,
            output,
            lambda stage, fraction: bar.update(task, description=stage.capitalize()),
            args.resume,
        )
        bar.update(task, description="Training", total=args.windows, completed=training.steps)

        # Ctrl-C in the middle of a step would leave the weights half updated, so it waits for the step's end.
        interrupted = threading.Event()
        handlers = {
            s: signal.signal(s, lambda *_: interrupted.set()) for s in (signal.SIGINT, signal.SIGTERM)
        }
        deadline = time.monotonic() + 60 * (args.minutes or float("inf"))
        steps = training.train(
            args.windows,
            min(500, max(100, args.windows // 10)),
            lambda step, score: report(
                f"window {step}: held-out loss {score.loss:.3f}, accuracy {score.accuracy:.1%}"
                + (
                    f", without the code below {score.loss_without_below:.3f}"
                    if score.loss_without_below
                    else ""
                )
                + "".join(f", mask {rank} {share:.1%}" for rank, share in enumerate(score.agreement, 1))
                + (f", edits {score.edit_loss:.2f}" if score.edit_loss else "")
            ),
        )
        try:
            with closing(steps):
                for _ in steps:
                    bar.update(task, completed=training.steps)
                    if interrupted.is_set() or time.monotonic() > deadline:
                        break
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    first, best = training.curve[0], training.best
    for name, score in (("before", first), ("after", best)):
        figures = f"loss {score['loss']:.3f}  accuracy {score['accuracy']:.1%}"
        print(f"{name:6}  {figures}  (window {score['step']}; {score['tokens']} held-out tokens)")
    if best is first:
        print(f"Training made nothing better, so {output} holds what it began with. Try a lower --rate.")
    else:
        print(f"Wrote the best adapter of {training.steps} windows to {output}. Use it with --adapter.")
    return Exit.INTERRUPTED if interrupted.is_set() else Exit.DONE


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
