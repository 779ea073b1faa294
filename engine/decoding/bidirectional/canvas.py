"""The canvas of a bidirectional model. A next token is predicted by the first mask of a block."""

from collections.abc import Iterable, Sequence

from engine.backends.interface import Probabilities
from engine.decoding.bidirectional.layout import Rows, Special
from engine.decoding.bidirectional.passes import Passes
from engine.decoding.canvas import Ask, Block, Branch
from engine.decoding.masks import Mask
from engine.steps import Steps

_LARGEST_HOLE = 64
"""That an elastic model was trained for."""


class HoleCanvas:
    """A `Canvas`. To check a draft, it puts a block after each of the draft's tokens.

    An elastic model, such as DreamOn, has the code below right after its masks. It turns those that it does
    not need into end tokens, and asks for more with an expand token.
    """

    def __init__(self, passes: Passes, rows: Rows, special: Special, written: Branch = ()) -> None:
        """`written` stands in the hole before every branch."""
        self._passes, self._rows, self._special, self._written = passes, rows, special, written
        self._hole = 0
        """Of an elastic model: how many tokens it holds, masks included."""
        self._next: dict[Branch, Probabilities] = {}
        self._masks: dict[Branch, list[Mask | None]] = {}

    def predict(self, asks: Sequence[Ask]) -> Steps[None]:
        blocks: dict[Branch, Block] = {}
        for ask in asks:
            stems = (ask.branch[: len(ask.branch) - back] for back in reversed(range(ask.predictions)))
            blocks |= {stem: () for stem in stems if stem not in self._next and stem not in blocks}
            blocks |= {ask.branch: ask.block} if ask.block else {}
        while blocks:
            places = {branch: self._add(branch, block) for branch, block in blocks.items()}
            wanted = [row for rows in places.values() for row in rows if row is not None]
            found = dict(zip(wanted, (yield from self._passes.predict(self._rows, wanted)), strict=True))
            for branch, rows in places.items():
                self._next[branch] = found[rows[0] or 0]
                self._masks[branch] = [None if row is None else Mask(found[row]) for row in rows]
            blocks = {key: each for key, each in blocks.items() if self._asks_for_more(key)}
            self._hole += self._rows.layout.masks * bool(blocks)

    def probabilities(self, branch: Branch) -> Probabilities | None:
        return self._next.get(branch)

    def masks(self, branch: Branch) -> Sequence[Mask | None]:
        return self._masks.get(branch, ())

    def keep(self, branches: Iterable[Branch]) -> None:
        stems = {branch[:length] for branch in branches for length in range(len(branch) + 1)}
        self._next, self._masks = {stem: p for stem, p in self._next.items() if stem in stems}, {}

    def forget_predictions(self) -> None:
        self._next, self._masks = {}, {}

    def _asks_for_more(self, branch: Branch) -> bool:
        room = self._hole - len(self._written) - len(branch)
        return int(self._next[branch].argmax()) == self._special.expand and room < _LARGEST_HOLE

    def _add(self, branch: Branch, block: Block) -> list[int | None]:
        """For each of the block's places, the row that predicts it."""
        special, known, block = self._special, self._written + branch, block or (None,)
        least = self._rows.layout.masks
        rest = [special.mask if token is None else token for token in block]
        if special.expand is None:
            first = self._rows.block(known, rest + [special.mask] * (least - len(rest))).start
        else:
            self._hole = max(self._hole or len(known) + least, len(known) + len(rest))
            first = self._rows.exact([*known, *rest, *[special.mask] * self._hole][: self._hole])[len(known)]
        return [first + at - special.shifted if token is None else None for at, token in enumerate(block)]
