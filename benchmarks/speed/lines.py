"""Whole lines as the typing model writes them, with the context read; and what masks and copies save."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.steps import finish
from infill.models.causal.config import CausalConfig
from infill.models.causal.model import CausalModel
from infill.suggesting.pipeline import Pipeline
from midfill.bench.figures import Row
from midfill.bench.replay import Sample
from midfill.evaluation.task import Task

WHOLE_LINE, EVERYTHING = "whole line", "masks and copies"
_LEAST_TOKENS = 8
_WAYS: dict[str, Callable[[CausalConfig], CausalConfig]] = {
    EVERYTHING: lambda config: config,
    "copies alone": lambda config: replace(config, masks=0),
    "masks alone": lambda config: replace(config, copies=False),
    "a token a pass": lambda config: replace(config, masks=0, draft=0),
}


def time_lines(model: CausalModel, tasks: Sequence[Task]) -> tuple[dict[str, list[Sample]], int]:
    """Also gives the usual size of the context. The ways take turns, so that a busy moment slows them all."""
    pipeline, sizes = Pipeline(model), []
    found: dict[str, list[Sample]] = {name: [] for name in _WAYS}
    for task in tasks:
        indent = task.answer[: len(task.answer) - len(task.answer.lstrip())]
        request = replace(
            task.request(), prefix=task.prefix + indent, unfinished=True, may_cover=False, context_tokens=896
        )
        finish(pipeline.prepare(request))
        for name, model.adjust in _WAYS.items():
            began = time.perf_counter()
            result = finish(pipeline.steps(request))
            ms = (time.perf_counter() - began) * 1000
            if name == EVERYTHING and result.tokens < _LEAST_TOKENS:
                break
            sizes.append(result.context_tokens)
            found[name].append(
                Sample(WHOLE_LINE, ms, result.passes, result.tokens, result.completion, request.prefix, "")
            )
    return found, round(statistics.median(sizes))


def rows(found: dict[str, list[Sample]]) -> list[Row]:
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
