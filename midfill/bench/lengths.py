"""How the time follows a span's length. The model is not allowed to stop, so the text itself is of no use."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import replace

from engine.decoding.denoiser import Denoiser, Task
from engine.decoding.span import Probabilities
from engine.steps import finish
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.model import LocalModel
from infill.request import Effort, Request
from midfill.bench.figures import Row

LENGTHS = (8, 32, 128)


class _Endless:
    """The usual guide, but nothing is ever enough."""

    def __init__(self, task: Task) -> None:
        self._guide = task.guide

    def reweigh(self, tokens: Sequence[int], probabilities: Probabilities, unseen: int = 0) -> None:
        self._guide.reweigh(tokens, probabilities, unseen)

    def draft(self, tokens: Sequence[int]) -> Sequence[int]:
        return self._guide.draft(tokens)

    def enough(self, tokens: Sequence[int]) -> bool:
        return False

    def cost(self, tokens: Sequence[int]) -> float:
        return 0


def by_length(model: LocalModel, requests: Sequence[Request], effort: Effort) -> list[Row]:
    """With the context encoded already, and one span at a time, as for an automatic suggestion."""
    control = Control(effort, None, None, 1, 0.0, lambda text: None, lambda text: False, bool, bool)
    found: dict[int, list[tuple[float, int]]] = {length: [] for length in LENGTHS}
    for request in requests:
        context = Context(request.prefix[-8000:], request.suffix[:4000], True, related=request.related)
        for length in LENGTHS:
            setup = model.set_up(context, control)
            task = replace(setup.search.task, guide=_Endless(setup.search.task), closers=[])
            policy = replace(setup.policy, width=1, max_tokens=length + len(task.typed))
            denoiser = Denoiser(setup.passes, model.vocabulary.special, setup.rows, task, policy)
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
