"""How the time follows a span's length. The model is not allowed to stop, so the text itself is of no use."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import replace

from engine.backends.interface import Probabilities
from engine.decoding.denoiser import Denoiser
from engine.decoding.span import Tokens
from engine.steps import finish
from infill.models.context import Context, Extent, RequestKind
from infill.models.interface import Control, Model
from infill.models.local.guide import GapGuide
from infill.models.local.model import LocalModel
from infill.models.local.rules import Situation
from infill.request import Effort, Request
from midfill.bench.figures import Figures

LENGTHS = (8, 32, 128)


class _Endless(GapGuide):
    def closing(self, tokens: Tokens, probabilities: Probabilities) -> float:
        super().closing(tokens, probabilities)  # which also rules out what may never be written
        return 0

    def enough(self, tokens: Tokens) -> bool:
        return False


def by_length(model: Model, requests: Sequence[Request], effort: Effort) -> list[Figures]:
    """For the denoiser that answers typing, alone, with its context read. None for a remote model."""
    if not isinstance(model, LocalModel):
        return []
    control = Control(effort, None, None, 0.0, lambda text: None, lambda text: False, bool, bool)
    contexts = [
        Context(
            each.prefix[-8000:], each.suffix[:4000], RequestKind.START, Extent.BLOCK, related=each.related
        )
        for each in requests
    ]
    rows: list[Figures] = []
    for length in LENGTHS:
        runs = [_timed(model, context, control, length) for context in contexts]
        tokens, ms, passes = (round(statistics.median(each)) for each in zip(*runs, strict=True))
        rows.append({"output_tokens": tokens, "requests": len(runs), "p50_ms": ms, "passes": passes})
    return rows


def _timed(model: LocalModel, context: Context, control: Control, length: int) -> tuple[int, float, int]:
    """The tokens written, the milliseconds, and the passes."""
    network = model.quick
    gap, config = model.situate(network, context, control)
    config = replace(config, width=1, max_tokens=length + len(gap.healed))
    with network.reader.lend(gap, config, "filling", stale=False) as reading:
        finish(reading.read(control.in_time))
        guide = _Endless(Situation.of(gap, network), control, config)
        denoiser, began = Denoiser(reading.canvas, gap.lead, gap.healed, guide, config), time.perf_counter()
        written = max((len(beam.tokens) for beam in finish(denoiser.run(control.in_time))), default=0)
        return written - len(gap.healed), (time.perf_counter() - began) * 1000, denoiser.passes
