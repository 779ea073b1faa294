"""What each part of a bidirectional model gives: the tasks of `midfill eval`, with one taken away at a time.

    python -m benchmarks.ablation PATH... [the task options of midfill eval]

The variants of one task share its encoded context where they can, so the times are for decoding alone.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from engine.backends import devices
from engine.checkpoints import download
from engine.steps import finish
from infill.models.local.config import DecodingConfig
from infill.models.local.effort import BUDGETS
from infill.models.local.model import LocalModel
from infill.request import Request, Result
from infill.suggesting.pipeline import Pipeline
from midfill.bench.figures import Row, percentile, table
from midfill.cli import evaluate, options
from midfill.evaluation.runner import Outcome, run_tasks
from midfill.evaluation.task import Task

BALANCED = BUDGETS["balanced"]
DECODING: dict[str, Callable[[DecodingConfig], DecodingConfig]] = {
    "no copy prior": lambda config: config.without("copy_prior"),
    "the copy prior on every line": lambda config: replace(config, rules=config.rules | {"copy_prior"}),
    "one beam": lambda config: replace(config, width=1, margin=0, patience=0),
    "all beams on every line": lambda config: replace(
        config, width=BALANCED.width, margin=max(config.margin, BALANCED.margin), patience=BALANCED.patience
    ),
    "no drafts": lambda config: replace(config, draft=0),
}


def variants(task: Task, adapted: LocalModel, bare: LocalModel) -> Iterator[tuple[str, Outcome]]:
    def run(model: LocalModel, asked: Task, read: Request | None = None) -> Outcome:
        pipeline = Pipeline(model)
        finish(pipeline.prepare(read or asked.request()))

        def complete(request: Request) -> Result:
            return finish(pipeline.steps(request, remember=read is not None))

        return next(run_tasks([asked], complete, execute=args.execute))

    if task.automatic:
        line_before = task.prefix.rpartition("\n")[0].rstrip().rpartition("\n")[0] + "\n"
        suffix = task.suffix[task.suffix.find("\n") :]
        yield (
            "a context read a line ago",
            run(adapted, task, replace(task.request(), prefix=line_before, suffix=suffix)),
        )
    yield "everything", run(adapted, task)
    if not task.automatic:
        usual = adapted.adjust
        for name, change in DECODING.items():
            adapted.adjust = change
            yield name, run(adapted, task)
        adapted.adjust = usual
        yield "no adapter", run(bare, task)
        if task.related:
            yield "no project", run(adapted, replace(task, related=()))


def row(name: str, outcomes: list[Outcome]) -> Row:
    passes, tokens = (sum(getattr(each.result, count) for each in outcomes) for count in ("passes", "tokens"))
    found: Row = {"variant": name, "n": len(outcomes)}
    if outcomes[0].task.automatic:
        characters = sum(len(each.result.completion) for each in outcomes if each.right)
        found |= {
            "shown": sum(each.shown for each in outcomes),
            "right": sum(each.right for each in outcomes),
        }
        found |= {"right_characters": round(characters / len(outcomes), 1)}
    else:
        found |= {"right": sum(each.verdict == "passed" if each.verdict else each.exact for each in outcomes)}
    return found | {
        "tokens_a_pass": round(tokens / passes, 2),
        "p50_ms": percentile([each.ms for each in outcomes], 0.5),
    }


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
evaluate.add_task_options(parser)
options.add_model_options(parser)
parser.set_defaults(holes=["line"], model="base")
args = parser.parse_args()
tasks, checkpoint = evaluate.load_tasks(args), download.fetch(args.model, lambda *_: None)
device = devices.choose(args.device, args.threads)
models = [LocalModel(checkpoint, name, device) for name in (args.adapter, "none")]
for kind in dict.fromkeys(task.kind for task in tasks):
    results = defaultdict(list)
    for task in (task for task in tasks if task.kind == kind):
        for name, outcome in variants(task, *models):
            results[name].append(outcome)
    print(kind, table([row(*pair) for pair in results.items()]), sep="\n")
