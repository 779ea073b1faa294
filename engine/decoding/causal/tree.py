"""The canvas of a causal model, as a tree of rows. Beams share their stem, and nothing is computed twice.

    ⏎ ─ return ─┬─ self ─ . ─ name ─ ░ ░ ░ ░      a draft, checked in one pass, and a block of masks after it
                └─ None

Every row predicts the token after it. A row of text sees its own branch, and a block's rows also see each
other. Rows of text keep their keys, values and probabilities while the user stays on the line.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.backends.causal import CausalCanvas, Outputs, Role, mask
from engine.backends.interface import Probabilities
from engine.decoding.canvas import Ask, Block, Branch
from engine.decoding.causal.markov_head import MarkovHead
from engine.decoding.masks import Mask
from engine.steps import Steps


@dataclass(eq=False)
class _Row:
    slots: list[int]
    """In the cache, of its branch. Its own is the last."""
    probabilities: Probabilities | None = None
    masks: Sequence[Mask | None] = ()


@dataclass(frozen=True)
class Room:
    """Where a tree stands in a context's cache."""

    cache: Any
    slots: range
    """Those that it may use."""
    position: int
    """Of its first row."""
    seen: NDArray[np.bool_]
    """The context's slots that its rows see."""


class RowTree:
    """A `Canvas`."""

    def __init__(
        self, room: Room, role: Role, run: Callable[[CausalCanvas], Steps[Outputs]], head: MarkovHead | None
    ) -> None:
        self._room, self._role, self._run, self._head = room, role, run, head
        self._rows: dict[Branch, _Row] = {}

    def probabilities(self, branch: Branch) -> Probabilities | None:
        row = self._rows.get(branch)
        return row.probabilities if row else None

    def masks(self, branch: Branch) -> Sequence[Mask | None]:
        row = self._rows.get(branch)
        return row.masks if row else ()

    def keep(self, branches: Iterable[Branch], *, and_beyond: bool = False) -> None:
        ends = list(branches)
        stems = {stem for branch in ends for stem in _stems(branch)}
        self._rows = {
            branch: row
            for branch, row in self._rows.items()
            if branch in stems or (and_beyond and any(branch[: len(end)] == end for end in ends))
        }

    def forget_predictions(self) -> None:
        for row in self._rows.values():
            row.probabilities, row.masks = None, ()

    def predict(self, asks: Sequence[Ask]) -> Steps[None]:
        new, wanted, blocks = self._place(asks)
        # Each as its token, its depth, its slot, and the slots that it sees.
        text = [(branch[-1], len(branch) - 1, row.slots[-1], row.slots) for branch, row in new.items()]
        masked = [
            (mask(rank) if token is None else token, len(row.slots) + rank, slot, row.slots + slots)
            for row, block, slots in blocks
            for rank, (token, slot) in enumerate(zip(block, slots, strict=True))
        ]
        if not (text or masked):
            return
        tokens, depths, places, seen = zip(*text, *masked, strict=True)
        visible = np.tile(self._room.seen, (len(tokens), 1))
        for flags, each in zip(visible, seen, strict=True):
            flags[each] = True
        outputs = yield from self._run(
            CausalCanvas(
                self._room.cache,
                np.array(tokens, np.int32),
                np.array(depths, np.int32) + self._room.position,
                np.array(places, np.int32),
                np.array([self._role] * len(text) + [Role.MASK] * len(masked), np.uint8),
                visible,
                [*(at for at, branch in enumerate(new) if branch in wanted), *range(len(text), len(tokens))],
            )
        )
        self._rows |= new
        results = zip(*outputs, strict=True)
        for branch in filter(wanted.__contains__, new):
            new[branch].probabilities = next(results)[0]
        for row, block, _ in blocks:
            assert row.probabilities is not None
            predicted = zip((*block[1:], None), results, strict=False)
            later = [
                Mask(p, (self._head, state) if self._head else None) if known is None else None
                for known, (p, state) in predicted
            ]
            row.masks = [Mask(row.probabilities), *later]

    def _place(
        self, asks: Sequence[Ask]
    ) -> tuple[dict[Branch, _Row], set[Branch], list[tuple[_Row, Block, list[int]]]]:
        """Gives slots to the rows that the tree lacks, and to the blocks. Also says which must predict."""
        stems = {stem for ask in asks for stem in _stems(ask.branch)}
        if len(self._rows.keys() | stems) + sum(len(ask.block) for ask in asks) > len(self._room.slots):
            self.keep(ask.branch for ask in asks)
        used = {row.slots[-1] for row in self._rows.values()}
        free = (slot for slot in self._room.slots if slot not in used)
        new: dict[Branch, _Row] = {}
        wanted, blocks = set(), []
        for ask in asks:
            row = _Row([])
            for branch in _stems(ask.branch):
                parent, row = row, new.get(branch) or self._rows.get(branch) or _Row([])
                lacks = len(branch) > len(ask.branch) - ask.predictions and row.probabilities is None
                if lacks or not row.slots:
                    new[branch], row.slots = row, row.slots or [*parent.slots, next(free)]
                if lacks:
                    wanted.add(branch)
            if ask.block:
                blocks.append((row, ask.block, [next(free) for _ in ask.block]))
        return new, wanted, blocks


def _stems(branch: Branch) -> list[Branch]:
    return [branch[:length] for length in range(1, len(branch) + 1)]
