"""How the time follows a span's length. The model is not allowed to stop, so the text itself is of no use."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import replace

from engine.backends.interface import Probabilities
from engine.decoding.denoiser import Denoiser, Guide
from engine.steps import finish
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.guide import TextGuide
from infill.models.local.model import LocalModel
from infill.request import Effort, Request
from midfill.bench.figures import Row

LENGTHS = (8, 32, 128)


class _Endless:
    """The usual guide, but nothing is ever enough."""

    def __init__(self, guide: Guide) -> None:
        self._guide = guide

    def reweigh(self, tokens: Sequence[int], probabilities: Probabilities, unseen: int = 0) -> None:
        self._guide.reweigh(tokens, probabilities, unseen)

    def draft(self, tokens: Sequence[int]) -> Sequence[int]:
        return self._guide.draft(tokens)

    def enough(self, tokens: Sequence[int]) -> bool:
        return False

    def penalty(self, tokens: Sequence[int]) -> float:
        return 0


def by_length(model: LocalModel, requests: Sequence[Request], effort: Effort) -> list[Row]:
    """With the context encoded already, and one span at a time, as for an automatic suggestion."""
    control = Control(effort, None, None, 1, 0.0, lambda text: None, lambda text: False, bool, bool)
    found: dict[int, list[tuple[float, int]]] = {length: [] for length in LENGTHS}
    for request in requests:
        context = Context(request.prefix[-8000:], request.suffix[:4000], True, related=request.related)
        for length in LENGTHS:
            read = finish(model.read(context, control))
            assert read, "there is no deadline"
            rows, slot, config = read
            guide = TextGuide(slot, config)
            endless = replace(guide.constraints, guide=_Endless(guide), closers=[])
            config = replace(config, width=1, max_tokens=length + len(endless.typed))
            denoiser = Denoiser(model.passes, model.vocabulary.special, rows, endless, config)
            began = time.perf_counter()
            finish(denoiser.run(lambda: True))
            found[length].append(((time.perf_counter() - began) * 1000, denoiser.passes))
    return [
        {
            "output_tokens": length,
            "requests": len(runs),
            "p50_ms": round(statistics.median(ms for ms, _ in runs)),
            "passes": statistics.median(passes for _, passes in runs),
        }
        for length, runs in found.items()
    ]
