"""How the time follows a span's length. The model is not allowed to stop, so the text itself is of no use."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from engine.backends.interface import Probabilities
from engine.decoding.causal_denoiser import CausalDenoiser
from engine.decoding.denoiser import Denoiser
from engine.steps import Steps, finish
from infill.models.causal.copy_prior import Matches
from infill.models.causal.endings import Endings
from infill.models.causal.guide import GapGuide
from infill.models.causal.model import CausalModel
from infill.models.causal.rules import Situation
from infill.models.context import Context
from infill.models.interface import Control, Model
from infill.models.local.guide import TextGuide
from infill.models.local.model import LocalModel
from infill.request import Effort, Request
from midfill.bench.figures import Row

LENGTHS = (8, 32, 128)
Timing = tuple[float, int]
"""Milliseconds and passes."""


class _EndlessText(TextGuide):
    def enough(self, tokens: Sequence[int]) -> bool:
        return False


class _EndlessGap(GapGuide):
    def closing(self, tokens: tuple[int, ...], probabilities: Probabilities) -> float:
        super().closing(tokens, probabilities)  # which also rules out what may never be written
        return 0

    def enough(self, tokens: tuple[int, ...]) -> bool:
        return False


def by_length(model: Model, requests: Sequence[Request], effort: Effort) -> list[Row]:
    """With the context read already, and one beam, as for an automatic suggestion. None for a model that is
    remote, or sizes its own hole."""
    timed: Callable[[Context, Control, int], Timing]
    if isinstance(model, CausalModel):
        timed = partial(_causal, model)
    elif isinstance(model, LocalModel) and model.vocabulary.special.expand is None:
        timed = partial(_bidirectional, model)
    else:
        return []
    control = Control(effort, None, None, 1, 0.0, lambda text: None, lambda text: False, bool, bool)
    found: dict[int, list[Timing]] = {length: [] for length in LENGTHS}
    for request in requests:
        context = Context(request.prefix[-8000:], request.suffix[:4000], True, related=request.related)
        for length in LENGTHS:
            found[length].append(timed(context, control, length))
    return [
        {
            "output_tokens": length,
            "requests": len(runs),
            "p50_ms": round(statistics.median(ms for ms, _ in runs)),
            "passes": statistics.median(passes for _, passes in runs),
        }
        for length, runs in found.items()
    ]


def _causal(model: CausalModel, context: Context, control: Control, length: int) -> Timing:
    gap, config = model.situate(replace(context, unfinished=True), control)
    config = replace(config, width=1, max_tokens=length + len(gap.healed))
    with model.contexts.lend(gap, config, "filling", stale=False) as reading:
        finish(reading.cached.read(lambda: True))
        situation = Situation(gap, Matches(model.copying, gap.context), model.fitted.get("copy prior"))
        guide = _EndlessGap(situation, Endings(model.vocabulary), control, config)
        denoiser = CausalDenoiser(reading.cached, gap.lead, gap.healed, guide, config)
        return _ms(denoiser.run(lambda: True, lambda beam: None)), denoiser.passes


def _bidirectional(model: LocalModel, context: Context, control: Control, length: int) -> Timing:
    read = finish(model.read(context, control))
    assert read, "there is no deadline"
    rows, slot, config = read
    config = replace(config, width=1, max_tokens=length + len(slot.window.typed), scorers=frozenset())
    endless = replace(_EndlessText(slot, config).constraints, closers=[])
    denoiser = Denoiser(model.passes, model.vocabulary.special, rows, endless, config)
    return _ms(denoiser.run(lambda: True)), denoiser.passes


def _ms(steps: Steps[object]) -> float:
    began = time.perf_counter()
    finish(steps)
    return (time.perf_counter() - began) * 1000
