"""Teaches a causal model Midfill's layout, and masks.

A step has two halves, each with its own half of the adapter. Rows of text learn the true next token, with the
code below in view. Blocks of masks, some of them partly unmasked, then learn what those rows predicted
(self-distillation), since a guess saves a pass only if the model agrees with it.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import PRODUCTS, Role, mask
from engine.backends.causal_loading import CausalWeights
from engine.backends.pytorch.llama import TorchLlama
from engine.backends.pytorch.stack import Stack
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.download import Checkpoint
from engine.decoding.causal import markov_head
from engine.decoding.causal.layout import BY_FORMAT
from engine.training.causal_passes import CausalExample, GapRows, in_int8, run, text_rows
from engine.training.trainer import Score, Trainer

_RANK, _HEAD_WIDTH = 8, 384
_MASKS = {3: 3, 4: 8}
"""The most in a block, by the adapter's format."""
_BLOCK_SIZES = 4, 4, 4, 4, 5, 6, 8
_TEXT_PACE, _MASK_PACE = 1.0, 5.0
"""Masks are new to the model, and have much further to go than text."""
_BLOCK_SHARE = {True: 0.42, False: 0.15}
"""Of the rows of text, so many get a block: by whether they chose the true token."""
_PARTLY_UNMASKED, _SURE = 0.25, 0.8
"""In so many blocks, half of the tokens of which the model is this sure are unmasked."""
_LATER, _ASTRAY = 0.85, 0.3
"""What a mask counts against the one before it; and after a token that the model would not have chosen."""
_TEACHER_TOKENS = 16
_CHUNK = 64
"""Rows whose logits are in memory at once."""


@dataclass(frozen=True)
class _Text:
    """What the rows of text predicted, counted through all of an example's gaps."""

    gaps: list[GapRows]
    targets: Tensor
    losses: Tensor
    tokens: Tensor
    chances: Tensor
    """[rows, _TEACHER_TOKENS], like `tokens`: the likeliest, in order."""

    @property
    def right(self) -> list[bool]:
        return (self.tokens[:, 0] == self.targets).tolist()


@dataclass(frozen=True)
class _Masks:
    """The rows of blocks that have something to guess. Each stands in for a row of text, its teacher."""

    states: Tensor
    teachers: list[int]
    ranks: list[int]


class CausalTrainer(Trainer[CausalExample]):
    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device,
        sample: Sequence[int],
        start: Adapter | None,
        version: int,
        rate: float,
        seed: int,
        saved_rank: int | None = None,
    ) -> None:
        """`version` is the format of the adapter to train. `start` may be of an earlier one.

        A run that is to be restored keeps its `saved_rank`, though an upgrade may have replaced `start`.
        """
        super().__init__(checkpoint, device, start, version, rate, seed)
        source = CausalWeights(checkpoint, sample)
        self._reader = source.backend(str(device), None)
        self._stack = self._reader.stack if isinstance(self._reader, TorchLlama) else in_int8(source)
        for depth in range(len(source.shape.local)):
            for name in (getattr(source.names, key).format(depth) for key in PRODUCTS):
                weight = torch.from_numpy(source.weight(name))
                outputs, inputs = weight.shape
                fresh = self._random(saved_rank or 2 * _RANK, inputs)
                rank = len(self._parameter(f"{name}.a", fresh, inherit=not saved_rank)) // 2
                # In step with the matrix's own gain, so that one rate suits every model.
                paces = torch.tensor([_TEXT_PACE, _MASK_PACE]).repeat_interleave(rank)
                paces *= weight.norm() / outputs**0.5
                self._parameter(f"{name}.b", torch.zeros(outputs, 2 * rank), paces, inherit=not saved_rank)
        embedding, width = self._stack.embedding.float(), source.shape.width
        self._centre = embedding.mean(0)
        masks = torch.from_numpy(start.tensors["masks"]) if start else self._centre[None]
        masks = masks[torch.arange(_MASKS[version]).clamp_max(len(masks) - 1)]
        self._parameter("masks", masks, embedding.std() * 50, inherit=False)
        self._partly_unmasked = BY_FORMAT[version].partly_unmasked
        if self._partly_unmasked:
            inner, outer = markov_head.TENSORS
            self._parameter(inner, self._random(2 * _HEAD_WIDTH, 2 * width), torch.tensor(1.5))
            self._parameter(outer, torch.zeros(width, _HEAD_WIDTH), torch.tensor(4.0))
            self._constants["markov.centre"] = self._centre
        self._begin()

    def _learn(self, example: CausalExample, rng: random.Random) -> None:
        text = self._text(text_rows(self._reader, example), example)
        if example.is_edit or not (masks := self._masks(text, rng, unmasking=self._partly_unmasked)):
            return
        right = text.right
        worth = [
            _LATER**rank * (1 if all(right[row - rank - 1 : row]) else _ASTRAY)
            for row, rank in zip(masks.teachers, masks.ranks, strict=True)
        ]
        weights = torch.tensor(worth, device=self._device)

        def loss(states: Tensor, rows: slice) -> Tensor:
            return (self._guess(states, masks.teachers[rows], text)[0] * weights[rows]).sum() / 600

        _in_chunks(masks.states, loss)

    def _score(self, examples: Sequence[CausalExample]) -> Score:
        losses, without, hits = [], [], []
        agreed, asked = np.zeros(len(self._weights["masks"])), np.zeros(len(self._weights["masks"]))
        for number, example in enumerate(each for each in examples if not each.is_edit):
            own = torch.tensor(
                [at < gap.own for gap in example.gaps for at in range(len(gap.canvas.tokens) - 1)]
            )
            text = self._text(text_rows(self._reader, example), example)
            losses += text.losses[own].tolist()
            hits += torch.tensor(right := text.right)[own].tolist()
            without += self._text(text_rows(self._reader, example, below=False), example).losses[own].tolist()
            if masks := self._masks(text, random.Random(number), unmasking=False):
                same = self._guess(masks.states, masks.teachers, text)[1] == text.tokens[masks.teachers, 0]
                for at, (row, rank) in enumerate(zip(masks.teachers, masks.ranks, strict=True)):
                    if same[at - rank : at].all() and all(right[row - rank - 1 : row]):
                        asked[rank] += 1
                        agreed[rank] += bool(same[at])
        agreement = (agreed / np.maximum(asked, 1))[: min(_BLOCK_SIZES)]
        return Score(
            float(np.mean(losses)),
            float(np.mean(hits)),
            len(hits),
            tuple(agreement.tolist()),
            float(np.mean(without)),
            self.edit_loss([each for each in examples if each.is_edit]),
        )

    def edit_loss(self, examples: Sequence[CausalExample]) -> float | None:
        total = sum(self._text(text_rows(self._reader, each), each).losses.sum().item() for each in examples)
        return total / sum(len(each.gaps) for each in examples) if examples else None

    def _text(self, gaps: list[GapRows], example: CausalExample) -> _Text:
        """While training, it also leaves the gradient of the rows of text."""
        states, gaps = run(self._adapted(), gaps, Role.TEXT)
        targets = torch.tensor(
            [t for gap in example.gaps for t in gap.canvas.tokens[1:]], device=self._device
        )
        found = []

        def loss(states: Tensor, rows: slice) -> Tensor:
            logs = self._stack.logits(states).log_softmax(1)
            losses = F.nll_loss(logs, targets[rows], reduction="none")
            likeliest = logs.detach().topk(_TEACHER_TOKENS)
            found.append((losses.detach(), likeliest.indices, likeliest.values.softmax(1)))
            return losses.sum() / 300  # a fixed divisor gives each token the same say

        _in_chunks(states, loss)
        return _Text(gaps, targets, *map(torch.cat, zip(*found, strict=True)))

    def _masks(self, text: _Text, rng: random.Random, *, unmasking: bool) -> _Masks | None:
        """A block after row i stands where rows i + 1, i + 2 and so on do. Its rows all see each other."""
        right, most = text.right, len(self._weights["masks"])
        sure = [
            each and chance > _SURE for each, chance in zip(right, text.chances[:, 0].tolist(), strict=True)
        ]
        passed, guessing, teachers, ranks, first, count = [], [], [], [], 0, 0
        for gap in text.gaps:
            tokens, positions, after = list[int](), [], []
            for row in range(len(gap.tokens) - 2):
                if rng.random() >= _BLOCK_SHARE[right[first + row]]:
                    continue
                stands = range(row + 1, min(row + 1 + min(rng.choice(_BLOCK_SIZES), most), len(gap.tokens)))
                partly = unmasking and rng.random() < _PARTLY_UNMASKED
                shown = {at for at in stands[1:] if partly and sure[first + at - 1] and rng.random() < 0.5}
                for rank, at in enumerate(stands):
                    if at + 1 not in shown:
                        guessing.append(count + len(tokens))
                        teachers.append(first + at)
                        ranks.append(rank)
                    tokens.append(gap.tokens[at] if at in shown else mask(rank))
                    positions.append(gap.positions[at])
                    after.append(row)
            first, count = first + len(gap.tokens), count + len(tokens)
            if tokens:
                blocks = torch.tensor(after)
                visible = torch.cat([gap.visible[blocks], blocks[:, None] == blocks], 1)
                passed.append(replace(gap, tokens=tokens, positions=positions, visible=visible))
        return (
            _Masks(run(self._adapted(), passed, Role.MASK)[0][guessing], teachers, ranks) if passed else None
        )

    def _guess(self, states: Tensor, teachers: list[int], text: _Text) -> tuple[Tensor, Tensor]:
        """Each mask's loss against its teacher, and its likeliest token."""
        features = self._stack.features(states)
        logs = self._stack.products["output"](features).log_softmax(1)
        tokens, chances = text.tokens[teachers], text.chances[teachers]
        candidates = logs.detach().topk(markov_head.CANDIDATES).indices
        of_teacher, of_candidates = logs.gather(1, torch.cat([tokens, candidates], 1)).split(
            [_TEACHER_TOKENS, markov_head.CANDIDATES], 1
        )
        loss = -(of_teacher * chances).sum(1)
        if not self._partly_unmasked:
            return loss, candidates[:, 0]
        # The head moves probability among the candidates, and between them and all other tokens.
        gains = self._markov_gains(features, text.targets[[row - 1 for row in teachers]], candidates)
        scores, others = (
            of_candidates + gains,
            (1 - of_candidates.exp().sum(1, keepdim=True)).clamp_min(1e-4).log(),
        )
        shares = ((tokens[:, :, None] == candidates[:, None]) * chances[:, :, None]).sum(1)
        with_head = loss - (gains * shares).sum(1) + torch.cat([scores, others], 1).logsumexp(1)
        return 0.4 * loss + with_head, candidates.gather(1, scores.argmax(1, keepdim=True))[:, 0]

    def _markov_gains(self, features: Tensor, previous: Tensor, candidates: Tensor) -> Tensor:
        """`MarkovHead.gains`, as logarithms."""
        width = features.shape[1]
        inner, outer = self._paced({name: self._weights[name] for name in markov_head.TENSORS}).values()

        def embedded(tokens: Tensor) -> Tensor:
            return F.rms_norm(self._stack.embedding[tokens].float() - self._centre, [width], eps=1e-12)

        inputs = torch.cat([F.rms_norm(features, [width], eps=1e-12), embedded(previous)], 1)
        gate, value = F.linear(inputs, inner).chunk(2, 1)
        gains: Tensor = (embedded(candidates) * F.linear(F.silu(gate) * value, outer)[:, None]).sum(
            2
        ) * width**-0.5
        return gains

    def _adapted(self) -> Stack:
        return replace(self._stack, adapter=self._paced(self._weights))

    def _random(self, outputs: int, inputs: int) -> Tensor:
        drawn: Tensor = torch.randn(outputs, inputs, generator=self._generator) * inputs**-0.5
        return drawn


def _in_chunks(states: Tensor, loss: Callable[[Tensor, slice], Tensor]) -> None:
    """Backpropagates a sum of losses. The logits of all rows at once would not fit the processor's cache."""
    gradients = []
    for first in range(0, len(states), _CHUNK):
        rows = slice(first, first + _CHUNK)
        chunk = states[rows].detach().requires_grad_(states.requires_grad)
        if (found := loss(chunk, rows)).requires_grad:
            found.backward()
            gradients += [] if chunk.grad is None else [chunk.grad]
    if gradients:
        states.backward(torch.cat(gradients))
