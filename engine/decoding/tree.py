"""The canvas of a causal model, as a tree of rows. Beams share their stem, and nothing is computed twice.

    ⏎ ─ return ─┬─ self ─ . ─ name ─ ░ ░ ░      a draft, verified in one pass, and a block of masks after it
                └─ None

A row keeps its keys and values, and the next token's probabilities, while the user stays on the line.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.backends.causal import CausalCanvas, Role, mask
from engine.backends.interface import Probabilities

Branch = tuple[int, ...]
"""The tokens from the canvas's start. It names the row of its last one."""


@dataclass(eq=False)
class Row:
    slots: list[int]
    """Those of its branch; its own is the last."""
    probabilities: Probabilities | None = None
    guesses: Sequence[tuple[int, float]] = ()
    """What its masks foresaw, and how surely: the tokens after the likeliest next one."""


@dataclass(frozen=True)
class Ask:
    branch: Branch
    predictions: int = 1
    """For how many of its last rows the probabilities are wanted."""
    masks: int = 0


class RowTree:
    def __init__(
        self, cache: Any, slots: range, context: NDArray[np.bool_], position: int, role: Role
    ) -> None:
        """It may use `slots` of the cache. All its rows see `context`, and the first stands at `position`."""
        self._cache, self._slots, self._context = cache, slots, context
        self._position, self._role = position, role
        self.rows: dict[Branch, Row] = {}

    def probabilities(self, branch: Branch) -> Probabilities | None:
        row = self.rows.get(branch)
        return row.probabilities if row else None

    def keep(self, branches: Iterable[Branch], *, and_beyond: bool = False) -> None:
        """Forgets every row that leads to none of these."""
        ends = list(branches)
        stems = {branch[:length] for branch in ends for length in range(1, len(branch) + 1)}
        self.rows = {
            branch: row
            for branch, row in self.rows.items()
            if branch in stems or (and_beyond and any(branch[: len(end)] == end for end in ends))
        }

    def canvas(self, asks: Sequence[Ask]) -> tuple[CausalCanvas, Callable[[Probabilities], None]]:
        """The rows that the tree lacks, and a function that takes their pass's result into it."""
        most = sum(ask.masks + sum(b not in self.rows for b in _stems(ask.branch)) for ask in asks)
        if len(self.rows) + most > len(self._slots):
            self.keep(ask.branch for ask in asks)
        used = {row.slots[-1] for row in self.rows.values()}
        free = (slot for slot in self._slots if slot not in used)
        new: dict[Branch, Row] = {}
        wanted: set[Branch] = set()
        blocks: list[tuple[Row, list[int]]] = []
        for ask in asks:
            row = Row([])
            for branch in _stems(ask.branch):
                parent, row = row, new.get(branch) or self.rows.get(branch) or Row([])
                lacks = len(branch) > len(ask.branch) - ask.predictions and row.probabilities is None
                if lacks or not row.slots:
                    new[branch], row.slots = row, row.slots or [*parent.slots, next(free)]
                wanted |= {branch} if lacks else set()
            if ask.masks:
                blocks.append((row, [next(free) for _ in range(ask.masks)]))

        # Each as its token, its depth, its slot, and the slots that it sees.
        text = [(branch[-1], len(branch) - 1, row.slots[-1], row.slots) for branch, row in new.items()]
        masks = [
            (mask(rank), len(row.slots) + rank, slot, row.slots + slots)
            for row, slots in blocks
            for rank, slot in enumerate(slots)
        ]
        tokens, depths, places, seen = zip(*text, *masks, strict=True)
        visible = np.tile(self._context, (len(tokens), 1))
        for flags, each in zip(visible, seen, strict=True):
            flags[each] = True
        asked = [at for at, branch in enumerate(new) if branch in wanted]

        def take(probabilities: Probabilities) -> None:
            self.rows |= new
            results = iter(probabilities)
            for branch in filter(wanted.__contains__, new):
                new[branch].probabilities = next(results)
            for row, slots in blocks:
                row.guesses = [
                    (int(p.argmax()), float(p.max())) for _, p in zip(slots, results, strict=False)
                ]

        canvas = CausalCanvas(
            self._cache,
            np.array(tokens, np.int32),
            np.array(depths, np.int32) + self._position,
            np.array(places, np.int32),
            np.array([self._role] * len(text) + [Role.MASK] * len(masks), np.uint8),
            visible,
            [*asked, *range(len(text), len(tokens))],
        )
        return canvas, take


def _stems(branch: Branch) -> list[Branch]:
    return [branch[:length] for length in range(1, len(branch) + 1)]
