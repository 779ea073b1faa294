"""Whole lines from the models that answer typing, with the context read; and what masks and copies save."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.steps import finish
from infill.models.local.config import DecodingConfig
from infill.models.local.model import LocalModel
from infill.request import Effort, Request
from infill.suggesting.pipeline import Pipeline
from midfill.bench.figures import Figures
from midfill.bench.replay import Sample
from midfill.evaluation.task import Task

WHOLE_LINE, EVERYTHING = "whole line", "masks and copies"
_LEAST_TOKENS = 8
_WAYS: dict[str, Callable[[DecodingConfig], DecodingConfig]] = {
    EVERYTHING: lambda config: config,
    "copies alone": lambda config: replace(config, masks=0),
    "masks alone": lambda config: replace(config, copies=False),
    "a token a pass": lambda config: replace(config, masks=0, draft=0),
}


def line_request(task: Task, effort: Effort) -> Request:
    """From the end of its indent, with no gate."""
    indent = task.answer[: len(task.answer) - len(task.answer.lstrip())]
    return replace(
        task.request(), prefix=task.prefix + indent, unfinished=True, may_cover=False, effort=effort
    )


def time_lines(
    model: LocalModel, tasks: Sequence[Task], effort: Effort, *, all_ways: bool
) -> dict[str, list[Sample]]:
    """The ways take turns, so that a busy moment slows them all."""
    pipeline, ways = Pipeline(model), _WAYS if all_ways else {EVERYTHING: _WAYS[EVERYTHING]}
    found: dict[str, list[Sample]] = {name: [] for name in ways}
    for task in tasks:
        request = line_request(task, effort)
        finish(pipeline.prepare(request))
        model.adjust = ways[EVERYTHING]
        # Not timed: the first request at a place also parses its file, and would count against the first way.
        if finish(pipeline.steps(request)).tokens < _LEAST_TOKENS:
            continue
        for name, model.adjust in ways.items():
            began = time.perf_counter()
            result = finish(pipeline.steps(request))
            ms = (time.perf_counter() - began) * 1000
            found[name].append(
                Sample(WHOLE_LINE, ms, result.passes, result.tokens, result.completion, request.prefix, "")
            )
    return found


def rows(found: dict[str, list[Sample]]) -> list[Figures]:
    return [
        {
            "with": name,
            "lines": len(own),
            "p50_ms": round(statistics.median(each.ms for each in own)),
            "mean_ms": round(statistics.fmean(each.ms for each in own)),
            "tokens_per_pass": round(sum(each.tokens for each in own) / sum(each.passes for each in own), 2),
        }
        for name, own in found.items()
    ]
