"""How a span is laid out for the model. Decoding and training must agree on this, so both build it here.

    context   [CLS] ...lines above  placeholders  lines below... [SEP]
    canvas                          settled tokens, then a block: the last few tokens, and masks

The cursor's whole line is on the canvas, so typing on it never invalidates the encoded context.
A block's rows see the context, the settled tokens before them, and each other in both directions. A token
settles when it leaves the block, and keeps the keys and values that it had there. It has so been read with
masks after it, as in pretraining, which is worth nearly as much as computing it anew in every pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.backends.interface import Hole, HoleRows, RowCache
from engine.decoding.span import Tokens

REACH = 10
"""The suffix always seems this far from the first mask, so that the model cannot count its way to the end."""


@dataclass(frozen=True)
class Layout:
    placeholders: int
    """The masks that stand for the span in the context."""
    line_break: bool
    """Whether one comes before them."""
    live: int
    """The known tokens in a block. With none, each settles at once, and sees only what is before it."""
    masks: int
    """The fewest masks in a block."""

    @property
    def hole(self) -> int:
        return self.line_break + self.placeholders

    def stand_in(self, newline: int, mask: int) -> list[int]:
        return [newline] * self.line_break + [mask] * self.placeholders


MODERNBERT = Layout(placeholders=8, line_break=True, live=2, masks=3)
OTHER_FAMILIES = Layout(placeholders=3, line_break=False, live=4, masks=4)
ELASTIC = replace(OTHER_FAMILIES, masks=16)
BY_FORMAT = {1: Layout(placeholders=3, line_break=False, live=0, masks=1), 2: MODERNBERT}
"""An adapter works only in the layout that it was trained in, which its format names."""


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
    """Builds one pass after another over a hole. Settled tokens form a tree, so that beams share a stem."""

    def __init__(self, hole: Hole, layout: Layout) -> None:
        self.layout, self._hole = layout, hole
        self.clear()

    def clear(self) -> None:
        """Forget all rows, the settled ones too."""
        self._settled: RowCache | None = None
        self._offsets: list[int] = []
        self._paths: dict[Tokens, Path] = {}
        """By all the tokens that their rows have seen."""
        self._asked: list[Tokens] = []
        self._tokens: list[int] = []
        self._reach: list[int] = []
        self._sees: list[Path] = []

    def __len__(self) -> int:
        """The rows of the coming pass."""
        return len(self._tokens)

    def block(self, known: Sequence[int], rest: Sequence[int]) -> range:
        """Add `rest`, which starts with a mask, after `known`. Says at which of this pass's rows it is.

        With `live` = 2 and three masks, where capitals are rows that an earlier block settled:

            known        rows added       they also see
            a b c        a b c _ _ _      nothing; a and b are now settled for whatever starts with a b c
            a b c d      c d _ _ _        A B
            a b c d e    d e _ _ _        A B C
        """
        known, live = tuple(known), self.layout.live
        self._asked.append(known)
        starts = (known[:length] for length in range(len(known) - bool(live), 0, -1))
        path = next((self._paths[start] for start in starts if start in self._paths), ())
        if not live:
            for length in range(len(path) + 1, len(known) + 1):
                path = self._paths[known[:length]] = self._add(path, known[length - 1 : length], REACH)
        tokens = (*known[len(path) :], *rest)
        sees = self._add(path, tokens, REACH + len(known) - len(path))
        if len(known) >= live > 0:
            self._paths.setdefault(known, sees[: len(known) - live + 1])
        return range(len(self) - len(rest), len(self))

    def exact(self, tokens: Sequence[int]) -> range:
        """Add a block that fills the hole exactly, so that the suffix follows it at once."""
        self._add((), tokens, 0)
        self._reach[len(self) - len(tokens) :] = range(len(tokens), 0, -1)
        return range(len(self) - len(tokens), len(self))

    def canvas(self) -> HoleRows:
        visible = np.zeros((len(self._tokens), len(self._offsets)), bool)
        for flags, sees in zip(visible, self._sees, strict=True):
            flags[list(sees)] = True
        return HoleRows(self._hole, self._tokens, self._offsets, self._reach, visible, self._settled)

    def advance(self, computed: RowCache | None) -> None:
        """After a pass: keep the settled rows that lead to its blocks, and forget all others."""
        if computed is None:
            return self.clear()
        starts = {known[:length] for known in self._asked for length in range(len(known) + 1)}
        paths = {known: path for known, path in self._paths.items() if known in starts}
        kept = sorted({row for path in paths.values() for row in path})
        renumber, offsets = {old: new for new, old in enumerate(kept)}, self._offsets
        self.clear()
        self._paths = {known: tuple(renumber[row] for row in path) for known, path in paths.items()}
        self._offsets = [offsets[row] for row in kept]
        self._settled = computed[:, :, :, kept] if kept else None

    def _add(self, path: Path, tokens: Sequence[int], reach: int) -> Path:
        """Rows that see `path` and each other, with the suffix `reach` off. Returns what they see."""
        sees = (*path, *range(len(self._offsets), len(self._offsets) + len(tokens)))
        self._tokens += tokens
        self._offsets += range(len(path), len(sees))
        self._reach += [max(reach, len(tokens) + 2) - i for i in range(len(tokens))]
        self._sees += [sees] * len(tokens)
        return sees
