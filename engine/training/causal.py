"""Teaches a causal model Midfill's layout, and masks. Only the canvases cost a gradient.

A step has two halves, each with its own half of the adapter. Rows of text learn the true next token, with the
code below in view. Masks then learn what those rows predicted, since a draft pays only if the model agrees.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import BLOCK, PRODUCTS, SINK, Role, mask
from engine.backends.causal_loading import CausalWeights
from engine.backends.native import llama_weights
from engine.backends.native.llama import NativeCache, Product
from engine.backends.native.matrices import Floats
from engine.backends.pytorch.attention import as_bias
from engine.backends.pytorch.llama import Stack, TorchLlama
from engine.checkpoints.adapter import CAUSAL_FORMAT, Adapter
from engine.checkpoints.download import Checkpoint
from engine.decoding.causal_layout import segment_rows
from engine.training.trainer import Frozen, Score, Trainer

_RANK, _MASKS = 8, 3
_MASK_PACE = 5.0
"""Masks are new to the model, and have much further to go than text."""
_BLOCK_SHARE = 0.4
"""Of the places where the next token was right, so many get a block."""
_ASTRAY = 0.15
"""What a mask counts after one whose true token the model would not have chosen."""


@dataclass(frozen=True)
class Segment:
    tokens: Sequence[int]
    position: int


@dataclass(frozen=True)
class Lesson:
    """One canvas. Each of its tokens but the first is to be predicted."""

    tokens: Sequence[int]
    position: int
    sees: Sequence[tuple[int, int]]
    """Segments by their number, and how many of each one's tokens."""


@dataclass(frozen=True)
class CausalExample:
    segments: list[Segment]
    lessons: list[Lesson]


@dataclass(frozen=True)
class _Share:
    """One lesson's rows in a pass."""

    tokens: list[int]
    positions: list[int]
    fixed: Tensor
    """[L, 2, H, S, D]: keys and values that take no gradient."""
    visible: Tensor
    """[rows, S + rows]"""


class CausalTrainer(Trainer[CausalExample]):
    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device,
        sample: Sequence[int],
        start: Adapter | None,
        rate: float,
        seed: int,
    ) -> None:
        super().__init__(checkpoint, device, start, CAUSAL_FORMAT, rate, seed)
        source = CausalWeights(checkpoint, sample)
        self._reader = source.backend(str(device), None)
        self._stack = self._reader.stack if isinstance(self._reader, TorchLlama) else _in_int8(source)
        for depth in range(len(source.shape.local)):
            for name in (getattr(source.names, key).format(depth) for key in PRODUCTS):
                weight = torch.from_numpy(source.weight(name))
                outputs, inputs = weight.shape
                fresh = torch.randn(2 * _RANK, inputs, generator=self._generator) * inputs**-0.5
                rank = len(self._parameter(f"{name}.a", fresh)) // 2
                # In step with the matrix's own gain, so that one rate suits every model.
                pace = weight.norm() / outputs**0.5 * torch.tensor([1, _MASK_PACE]).repeat_interleave(rank)
                self._parameter(f"{name}.b", torch.zeros(outputs, 2 * rank), pace)
        embedding = self._stack.embedding.float()
        self._parameter("masks", embedding.mean(0).repeat(_MASKS, 1), embedding.std() * 50)
        self._begin()

    def _learn(self, example: CausalExample, rng: random.Random) -> None:
        logits, targets, shares = self._text(example)
        # A fixed divisor gives each token the same say.
        F.cross_entropy(logits, targets, reduction="sum").div(300).backward()
        beliefs = logits.detach().softmax(1)
        right = (beliefs.argmax(1) == targets).tolist()
        blocks = self._blocks(shares, right, rng)
        if rows := [(first, row) for _, first, size in blocks for row in range(first + 1, first + 1 + size)]:
            worth = [1.0 if all(right[first:row]) else _ASTRAY for first, row in rows]
            losses = F.cross_entropy(
                self._masks(shares, blocks), beliefs[[r for _, r in rows]], reduction="none"
            )
            (losses * torch.tensor(worth, device=self._device)).sum().div(600).backward()

    def _score(self, examples: Sequence[CausalExample]) -> Score:
        loss, hits, count = 0.0, 0, 0
        agreed, asked = np.zeros(_MASKS), np.zeros(_MASKS)
        for number, example in enumerate(examples):
            logits, targets, shares = self._text(example)
            loss += float(F.cross_entropy(logits, targets, reduction="sum"))
            choices, right = logits.argmax(1).tolist(), (logits.argmax(1) == targets).tolist()
            hits, count = hits + sum(right), count + len(right)
            blocks = self._blocks(shares, right, random.Random(number))
            guesses = iter(self._masks(shares, blocks).argmax(1).tolist() if blocks else ())
            for _, first, size in blocks:
                same = [next(guesses) == choices[first + 1 + rank] for rank in range(size)]
                for rank in range(size):
                    if all(same[:rank]) and all(right[first : first + 1 + rank]):
                        asked[rank] += 1
                        agreed[rank] += same[rank]
        return Score(loss / count, hits / count, count, tuple((agreed / np.maximum(asked, 1)).tolist()))

    def _text(self, example: CausalExample) -> tuple[Tensor, Tensor, list[_Share]]:
        """The logits and the true tokens; and the lessons' rows, with their own keys and values now fixed."""
        firsts = [*accumulate((len(each.tokens) for each in example.segments), initial=SINK + 1)]
        size = firsts[-1] + -firsts[-1] % BLOCK
        cache = self._reader.cache(size)
        for each, slot in zip(example.segments, firsts, strict=False):
            if each.tokens:
                self._reader.run([segment_rows(cache, size, each.tokens, each.position, slot)])
        context, shares = _keys_and_values(cache), []
        for lesson in example.lessons:
            seen = [SINK, *(firsts[number] + at for number, count in lesson.sees for at in range(count))]
            rows = len(lesson.tokens) - 1
            visible = torch.ones(rows, len(seen) + rows, dtype=torch.bool).tril(len(seen))
            positions = [*range(lesson.position, lesson.position + rows)]
            shares.append(_Share([*lesson.tokens[:-1]], positions, context[:, :, :, seen].float(), visible))
        logits, own = self._pass(shares, Role.TEXT)
        targets = torch.tensor(
            [token for each in example.lessons for token in each.tokens[1:]], device=self._device
        )
        parts = zip(shares, own.split([len(each.tokens) for each in shares], 3), strict=True)
        return (
            logits,
            targets,
            [replace(each, fixed=torch.cat([each.fixed, kept], 3)) for each, kept in parts],
        )

    def _blocks(
        self, shares: list[_Share], right: list[bool], rng: random.Random
    ) -> list[tuple[int, int, int]]:
        """Each as its lesson, the row of text that it follows, and its size."""
        blocks, first = [], 0
        for number, share in enumerate(shares):
            stop = first + len(share.tokens)
            for row in range(first, stop - 1):
                if right[row] and rng.random() < _BLOCK_SHARE:
                    blocks.append((number, row, min(rng.choice((2, _MASKS)), stop - 1 - row)))
            first = stop
        return blocks

    def _masks(self, shares: list[_Share], blocks: list[tuple[int, int, int]]) -> Tensor:
        masked, first = [], 0
        for number, share in enumerate(shares):
            rows = [
                (row - first, rank) for each, row, size in blocks if each == number for rank in range(size)
            ]
            first += len(share.tokens)
            if rows:
                after = torch.tensor([row for row, _ in rows])
                visible = torch.cat([share.visible[after], after[:, None] == after], 1)
                positions = [share.positions[row] + 1 + rank for row, rank in rows]
                masked.append(_Share([mask(rank) for _, rank in rows], positions, share.fixed, visible))
        return self._pass(masked, Role.MASK)[0]

    def _pass(self, shares: list[_Share], role: Role) -> tuple[Tensor, Tensor]:
        """The logits, and the rows' keys and values [L, 2, H, rows, D]."""
        sizes, own = [len(each.tokens) for each in shares], []
        biases = [as_bias(each.visible.to(self._device)) for each in shares]

        def attend(depth: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            own.append(torch.stack([k, v]).detach())
            mixed, scaled = [], q * q.shape[3] ** -0.5
            parts = zip(
                shares, biases, scaled.split(sizes, 2), k.split(sizes, 1), v.split(sizes, 1), strict=True
            )
            for share, bias, queries, keys, values in parts:
                old_keys, old_values = share.fixed[depth]
                flat, old = queries.flatten(1, 2), old_keys.shape[1]
                scores = torch.cat([flat @ old_keys.mT, flat @ keys.mT], 2).unflatten(1, queries.shape[1:3])
                weights = (scores + bias).softmax(3).flatten(1, 2).split([old, len(bias)], 2)
                mixed.append((weights[0] @ old_values + weights[1] @ values).view(queries.shape))
            return torch.cat(mixed, 2)

        tokens = torch.tensor([token for each in shares for token in each.tokens], device=self._device)
        positions = torch.tensor([at for each in shares for at in each.positions], device=self._device)
        stack = replace(self._stack, adapter=self._paced(self._weights))
        return stack.logits(
            stack.states(tokens, positions, torch.full_like(tokens, role), attend)
        ), torch.stack(own)


def _keys_and_values(cache: NativeCache | Tensor) -> Tensor:
    """[L, 2, H, slots, D]"""
    if isinstance(cache, Tensor):
        return cache.clone()  # it was made in inference mode
    return torch.stack([torch.from_numpy(cache.keys).mT.flatten(2, 3), torch.from_numpy(cache.values)], 1)


def _in_int8(source: CausalWeights) -> Stack:
    """With the very products that the kernel will use, and int8 for the way back too."""
    names, converted = source.names, source.converted

    def frozen(key: str, weight: Floats) -> Callable[[Tensor], Tensor]:
        forth = Product(converted, f"{key}.")
        padding = -len(weight) % llama_weights.GROUP
        back = Product(llama_weights.projection(np.pad(weight, ((0, padding), (0, 0))).T), "")
        apply: Callable[..., Tensor] = Frozen.apply
        return lambda x: apply(
            x,
            lambda x: torch.from_numpy(forth(x.detach().numpy())),
            lambda x: torch.from_numpy(back((F.pad(x, (0, padding)) if padding else x).numpy())),
        )

    def named(*keys: str) -> dict[str, str]:
        depths = range(len(source.shape.local))
        return {getattr(names, key).format(depth): f"{depth}.{key}" for depth in depths for key in keys}

    products = {name: frozen(key, source.weight(name)) for name, key in named(*PRODUCTS).items()}
    products["output"] = frozen("vocabulary", source.weight(names.output) - converted["centre"])
    keys = {**named("attention_norm", "mlp_norm"), names.final_norm: "final_norm"}
    norms = {name: torch.tensor(converted[key]) for name, key in keys.items()}
    return Stack(source.shape, names, torch.tensor(converted["embedding"]), norms, products, {})
