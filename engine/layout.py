"""How a span is laid out for the model. Decoding and training must agree on this, so both build it here.

    context   [CLS] ...lines above  [MASK][MASK][MASK]  lines below... [SEP]
    canvas                          settled tokens, then a block of live ones

The cursor's whole line is on the canvas, so typing on it never invalidates the encoded context.
A settled token sees the context and the settled tokens before it; its keys and values are kept. A live
token also sees its whole block, in both directions, and is computed anew in every pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from engine.attention import Canvas, Hole, KeysValues

PLACEHOLDERS = 3
REACH = 10
"""The suffix always seems this far from the first mask, so that the model cannot count its way to the end."""


@dataclass(frozen=True)
class Special:
    """The tokens that are not text, and how the model predicts a mask. See `Family`."""

    end: int
    """Closes a span, for a model that has learnt to."""
    mask: int
    shifted: bool = False
    expand: int | None = None


Path = tuple[int, ...]
"""The rows that spell a run of settled tokens, from the hole's start."""


class Rows:
    """Builds one pass after another over a hole. Settled tokens form a tree, so that rivals share a stem."""

    def __init__(self, hole: Hole) -> None:
        self._hole = hole
        self.clear()

    def clear(self) -> None:
        """Forget all rows, the settled ones too."""
        self._settled: KeysValues | None = None
        self._offsets: list[int] = []
        self._paths: dict[tuple[int, ...], Path] = {(): ()}
        self._tokens: list[int] = []
        self._reach: list[int] = []
        self._sees: list[Path] = []
        self._count = 0

    def __len__(self) -> int:
        """The rows of the coming pass."""
        return len(self._tokens)

    def stem(self, tokens: Sequence[int]) -> "Rows":
        """For another decoding in this hole: only what has been computed of a start of `tokens` is kept."""
        starts = (tuple(tokens[:length]) for length in range(1, len(tokens) + 1))
        known = {key: path for key in starts if (path := self._paths.get(key)) and path[-1] < self._count}
        rows = Rows(self._hole)
        if known and self._settled:
            rows._paths, rows._offsets = {(): (), **known}, self._offsets
            rows.advance(self._settled)
        return rows

    def block(self, settled: Sequence[int], live: Sequence[int], first_mask: int = 0) -> range:
        """Add `live` after `settled`, and say at which of this pass's states it will be."""
        path = self._settle(tuple(settled))
        start, base = len(self._tokens), len(self._offsets)
        sees = path + tuple(range(base, base + len(live)))
        for i, token in enumerate(live):
            self._add(token, len(path) + i, max(REACH + first_mask - i, len(live) - i + 2), sees)
        return range(start, start + len(live))

    def exact(self, live: Sequence[int]) -> range:
        """Add a block that fills the hole exactly, so that the suffix follows it at once."""
        rows = self.block((), live)
        self._reach[rows.start :] = range(len(live), 0, -1)
        return rows

    def canvas(self) -> Canvas:
        visible = torch.zeros(len(self._tokens), len(self._offsets), dtype=torch.bool)
        rows = [row for row, sees in enumerate(self._sees) for _ in sees]
        visible[rows, [column for sees in self._sees for column in sees]] = True
        return Canvas(self._hole, self._tokens, self._offsets, self._reach, visible, self._settled)

    def advance(self, computed: KeysValues) -> None:
        """Keep the settled rows of the pass that has run, and forget the live ones."""
        kept = [path[-1] for path in self._paths.values() if path]
        if len(kept) > self._count:
            renumber = {old: new for new, old in enumerate(kept)}
            index = torch.tensor(kept, device=computed[0][0].device)
            self._settled = [(k.index_select(1, index), v.index_select(1, index)) for k, v in computed]
            self._paths = {key: tuple(renumber[row] for row in path) for key, path in self._paths.items()}
        self._offsets = [self._offsets[row] for row in kept]
        self._tokens, self._reach, self._sees, self._count = [], [], [], len(kept)

    def _settle(self, tokens: tuple[int, ...]) -> Path:
        known = next(n for n in range(len(tokens), -1, -1) if tokens[:n] in self._paths)
        path = self._paths[tokens[:known]]
        for n in range(known, len(tokens)):
            path = self._paths[tokens[: n + 1]] = (*path, len(self._offsets))
            self._add(tokens[n], n, REACH, path)
        return path

    def _add(self, token: int, offset: int, reach: int, sees: Path) -> None:
        self._tokens.append(token)
        self._offsets.append(offset)
        self._reach.append(reach)
        self._sees.append(sees)
