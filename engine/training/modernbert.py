"""Training ModernBERT's adapter: one window of code a step, in which only the canvases learn."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.interface import Hole
from engine.backends.pytorch.linear import Dense, Linear, Packed, quantize
from engine.backends.pytorch.loading import Loader
from engine.backends.pytorch.network import Network
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.architecture import HEAD_DENSE, OUTPUT_BIAS
from engine.decoding.bidirectional.layout import BY_FORMAT, Rows, Special
from engine.decoding.bidirectional.passes import Encoding, Passes
from engine.training.trainer import Frozen, Score, Trainer

_RIVALS = 24
_LINE_TOKENS = 20


@dataclass(frozen=True)
class Example:
    context: list[int]
    spans: list[tuple[int, list[int]]]
    """Where each hole's placeholders start, and what is missing there; closed by `end` unless cut short."""


class ModernBertTrainer(Trainer[Example]):
    def __init__(
        self,
        loader: Loader,
        special: Special,
        newline: int,
        start: Adapter | None,
        version: int,
        rate: float,
        seed: int,
    ) -> None:
        """`version` is the format of the adapter to train, which sets the layout."""
        super().__init__(loader.checkpoint, loader.device, start, version, rate, seed)
        self._loader, self._special, self._layout = loader, special, BY_FORMAT[version]

        stock = loader.network(None, special.end)
        self._bias = torch.from_numpy(loader.weights.weight(OUTPUT_BIAS, "bias")).to(loader.device)
        self._passes, frozen = Passes(stock), stock.context.products
        adapted = {name: self._adapted(name, frozen[name]) for name in (*loader.weights.matrices, HEAD_DENSE)}
        self._network = Network(stock.context, replace(stock.context, products=frozen | adapted))
        # A span mostly ends where a line does, so that is what the end token starts out as.
        self._parameter("end.weight", stock.context.embedding[newline].float())
        self._parameter("end.bias", self._bias[newline, None])
        self._begin()

    def _learn(self, example: Example, rng: random.Random) -> None:
        logits, targets, ranks = self._predict(example, rng)
        # Later masks are harder and matter less. A fixed divisor gives each token the same say.
        (F.cross_entropy(logits, targets, reduction="none") * 0.5**ranks).sum().div(50).backward()

    def _score(self, examples: Sequence[Example]) -> Score:
        """Of the first mask of each block, which is the one that decoding depends on most."""
        loss, right, count = 0.0, 0, 0
        for number, example in enumerate(examples):
            logits, targets, ranks = self._predict(example, random.Random(number))
            logits, targets = logits[ranks == 0], targets[ranks == 0]
            loss += float(F.cross_entropy(logits, targets, reduction="sum"))
            right += int((logits.argmax(1) == targets).sum())
            count += len(targets)
        return Score(loss / count, right / count, count)

    def _predict(self, example: Example, rng: random.Random) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, the right column of each row, and how many masks precede it in its block."""
        network, mask, end = self._network, self._special.mask, self._special.end
        context = Encoding(self._passes, example.context, 0, 0).finish().context
        canvases, picked, targets, base = [], [], [], 0
        ranks: list[int] = []
        for start, span in example.spans:
            rows = Rows(Hole(context, start, start + self._layout.hole), self._layout)
            for at in _places(len(span), rng):
                truth, live = self._noised(span, at, rng)
                block = rows.block(span[:at], live)
                masked = [i for i, token in enumerate(live[: len(truth)]) if token == mask]
                picked += [base + block[i] for i in masked]
                targets += [truth[i] for i in masked]
                ranks += range(len(masked))
            canvases.append(rows.canvas())
            base += len(rows)
        features = network.canvas.features(network.run(canvases)[0][picked])

        # The gradient needs only the tokens that are in the running, which spares most of the head's cost.
        wanted = torch.tensor(targets, device=network.device)
        with torch.no_grad():
            rivals = network.canvas.products["output"](features).topk(_RIVALS).indices
        columns = torch.cat([rivals.flatten(), wanted]).unique()
        columns = columns[columns != end]
        logits = F.linear(features, network.canvas.embedding[columns].float(), self._bias[columns])
        ending = F.linear(features, self._weights["end.weight"][None], self._weights["end.bias"])
        right = torch.where(wanted == end, len(columns), torch.searchsorted(columns, wanted))
        return torch.cat([logits, ending], 1), right, torch.tensor(ranks, device=network.device)

    def _noised(self, span: list[int], at: int, rng: random.Random) -> tuple[list[int], list[int]]:
        """A block's true tokens and its input. Most are small, which teaches most for the cost."""
        mask, end = self._special.mask, self._special.end
        size = self._layout.masks + (0 if rng.random() < 0.8 else rng.choice((1, 1, 1, 3)))
        truth, live = span[at : at + size], [mask] * size
        if truth[-1] == end and len(truth) < size:
            truth = [*truth, end]
        if size > 2 and rng.random() < 0.05:  # as after commits out of order
            for i, token in enumerate(truth):
                if i and token != end and rng.random() < 0.4:
                    live[i] = token
        return truth, live

    def _adapted(self, name: str, product: Linear) -> Linear:
        weight = torch.from_numpy(self._loader.weights.weight(name))
        outputs, inputs = weight.shape
        transposed = Dense(product.weight.T) if isinstance(product, Dense) else Packed(**quantize(weight.T))
        # As high as keeps the file under 15 MB.
        rank = 32 if self._loader.weights.shape.width <= 768 or self._version == 1 else 16
        a = self._parameter(f"{name}.a", torch.randn(rank, inputs, generator=self._generator) * inputs**-0.5)
        b = self._parameter(f"{name}.b", torch.zeros(outputs, rank))
        frozen: Callable[..., Tensor] = Frozen.apply
        return lambda x: torch.addmm(frozen(x, product, transposed), F.linear(x, a), b.T)


def _places(length: int, rng: random.Random) -> Iterator[int]:
    """Where blocks start, as in decoding: after what was typed, and then mostly a token at a time."""
    at = rng.randrange(length) if rng.random() < 0.2 else rng.randrange(min(2, length))
    while at < length:
        yield at
        at += 1 if rng.random() < (0.8 if at < _LINE_TOKENS else 0.4) else rng.randint(2, 4)
