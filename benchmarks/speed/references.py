"""What the tuned path is timed against: transformers' own pass, a plain loop of them, and the floor."""

import statistics
import time
from collections.abc import Callable, Sequence

import torch
from transformers import ModernBertForMaskedLM

from engine.backends.pytorch.linear import int8, quantize
from engine.checkpoints.download import Checkpoint
from engine.decoding.layout import MODERNBERT, Rows
from engine.decoding.passes import Encoding
from engine.steps import finish
from infill.models.context import Context
from infill.models.local.model import LocalModel
from infill.models.local.vocabulary import Vocabulary
from infill.models.local.window import fit
from midfill.bench.replay import Sample


def median_ms(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs + 1):
        began = time.perf_counter()
        work()
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times[1:])


class Transformers:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model = ModernBertForMaskedLM.from_pretrained(checkpoint.folder, dtype=torch.float32).eval()
        self._vocabulary = Vocabulary(checkpoint)

    @torch.inference_mode()
    def one_pass_ms(self, tokens: int = 256) -> float:
        return median_ms(lambda: self._model(torch.arange(1000, 1000 + tokens)[None]), 5)

    @torch.inference_mode()
    def loop_ms(self, sample: Sample, context_tokens: int, threshold: float = 0.85) -> float:
        """The textbook loop, told the length: each pass reads everything, and commits what it is sure of."""
        began = time.perf_counter()
        context = Context(sample.prefix[-8000:], sample.suffix[:4000], False)
        window = fit(context, context_tokens, self._vocabulary, MODERNBERT)
        mask, line = self._vocabulary.mask, [*window.lead, *(token for token, _ in window.typed)]
        head, tail = window.tokens[: window.hole[0]], window.tokens[window.hole[1] :]
        tokens = torch.tensor([*head, *line, *[mask] * sample.tokens, *tail])
        while len(masked := (tokens == mask).nonzero()[:, 0]):
            chances, best = self._model(tokens[None]).logits[0, masked, :mask].softmax(1).max(1)
            sure = (chances >= threshold) | (chances == chances.max())
            tokens[masked[sure]] = best[sure]
        return (time.perf_counter() - began) * 1000


@torch.inference_mode()
def pass_and_floor_ms(model: LocalModel, context: Sequence[int], rows: int) -> tuple[float, float]:
    """A canvas pass of so many rows, and as many int8 multiplications alone, in the same kernel."""
    network, masks = model.network, 3 * rows // 5
    start = len(context) * 3 // 4
    hole = Encoding(model.passes, context, start, start + model.layout.hole).finish()

    def whole() -> None:
        canvas = Rows(hole, model.layout)
        finish(
            model.passes.predict(
                canvas, [*canvas.block(context[: rows - masks], [model.vocabulary.mask] * masks)]
            )
        )

    # A layer's products as one, so that the floor has next to no cost for calls.
    width, (layer, *_) = network.shape.width, network.canvas_layers
    x = torch.rand(rows, width)
    outputs = layer.qkv(x).shape[1] + width + layer.up(x).shape[1] * 3 // 2
    layers = [int8(**quantize(torch.randn(outputs, width))) for _ in network.canvas_layers]

    def floor() -> None:
        for product in layers:
            product(x)
        network.head.vocabulary(x[:masks])

    # In alternation, so that a busy moment of the machine slows both.
    pairs = [(median_ms(whole, 3), median_ms(floor, 3)) for _ in range(9)]
    return statistics.median(ms for ms, _ in pairs), statistics.median(ms for _, ms in pairs)
