"""A context as a causal model holds it: segments in a cache, and the canvas's tree after them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.backends.causal import BLOCK, SINK, CausalBackend, CausalCanvas, Role
from engine.backends.interface import Probabilities
from engine.decoding.causal_layout import Regions, segment_rows
from engine.decoding.sharing import Sharing
from engine.decoding.tree import Ask, RowTree
from engine.steps import Steps

Plan = Mapping[str, Sequence[int]]
"""The tokens that the canvas is to see, for each field of `Regions` that it names."""
CausalPasses = Sharing[Sequence[CausalCanvas], Probabilities]

_CHUNK = 64
"""Tokens that are read in one step, between which other work may run."""
_RIDERS = 32
"""So few are not worth a pass of their own, and are read in the canvas's."""
_JUDGED_ROWS = 128


def causal_passes(backend: CausalBackend) -> CausalPasses:
    """Each share is some canvases, and gets the probabilities of its last."""

    def run(shares: Sequence[Sequence[CausalCanvas]]) -> list[Probabilities]:
        results = backend.run([canvas for share in shares for canvas in share])
        return [results[end - 1] for end in np.cumsum([len(share) for share in shares])]

    return Sharing(run)


@dataclass
class _Held:
    start: int = 0
    tokens: list[int] = field(default_factory=list)


class CachedContext:
    """A token's slot is its position. What it has read is kept when a request gives up."""

    def __init__(
        self, backend: CausalBackend, passes: CausalPasses, regions: Regions, canvas_rows: int
    ) -> None:
        self.regions, self._passes = regions, passes
        first = regions.above.stop + -regions.above.stop % BLOCK
        self._canvas_slots = range(first, first + canvas_rows + -canvas_rows % BLOCK)
        self._cache = backend.cache(self._canvas_slots.stop)
        self._held = {name: _Held() for name in vars(regions)}
        self.plan: Plan = {}
        self.tree = self._new_tree(Role.TEXT)

    @property
    def canvas_rows(self) -> int:
        return len(self._canvas_slots)

    def held(self, name: str) -> list[int]:
        """As much of a segment as has been read."""
        return self._held[name].tokens

    def lacks(self, plan: Plan) -> int:
        """How many of its tokens are still to be read."""
        return sum(len(tokens) - self._shared(name, tokens) for name, tokens in plan.items())

    def adopt(self, plan: Plan) -> None:
        if plan != self.plan:
            for name, tokens in plan.items():
                self._held[name] = _Held(
                    self._start(name, tokens), list(tokens[: self._shared(name, tokens)])
                )
            self.plan = plan
            self.tree = self._new_tree(Role.TEXT)

    def forget_canvas(self) -> None:
        self.tree = self._new_tree(Role.TEXT)

    def read(self, go_on: Callable[[], bool], *, all_of_it: bool = False) -> Steps[bool]:
        """Takes the plan in, in its order. False if `go_on`, asked before each step, says no."""
        while self._unread() > (0 if all_of_it else _RIDERS):
            if not go_on():
                return False
            yield from self._run(_CHUNK, [])
        return True

    def predict(self, asks: Sequence[Ask]) -> Steps[None]:
        """One pass, after which the tree has what was asked for."""
        canvas, take = self.tree.canvas(asks)
        take((yield from self._run(self._unread(), [canvas])))

    def plain_chances(
        self,
        branches: Sequence[Sequence[int]],
        first: int,
        go_on: Callable[[], bool],
        ends: Sequence[int] = (),
    ) -> Steps[list[list[float]]]:
        """Each token's probability from `first` on, to the backbone alone, which is not shown the code below.

        After a branch's tokens comes that of any of `ends`. If `go_on` says no, later branches are left out.
        It uses the canvas's slots, so the tree is lost.
        """
        self.forget_canvas()
        tree, found, waiting = (
            self._new_tree(Role.PLAIN, hidden="below"),
            [],
            [tuple(each) for each in branches],
        )
        while waiting and go_on():
            rows: set[tuple[int, ...]] = set()
            asks = []
            while waiting and len(rows) < _JUDGED_ROWS:
                branch = waiting[0] if ends else waiting[0][:-1]
                rows |= {branch[:length] for length in range(1, len(branch) + 1)} - tree.rows.keys()
                asks.append((waiting.pop(0), Ask(branch, len(branch) - first + 1)))
            if any(tree.probabilities(ask.branch) is None for _, ask in asks):
                canvas, take = tree.canvas([ask for _, ask in asks])
                take((yield from self._run(self._unread(), [canvas])))
            for whole, _ in asks:
                steps = [tree.probabilities(whole[:at]) for at in range(first, len(whole) + bool(ends))]
                following = [*([token] for token in whole[first:]), list(ends)]
                found.append(
                    [float(p[each].sum()) for p, each in zip(steps, following, strict=False) if p is not None]
                )
            tree.keep(waiting)
        return found

    def _run(self, reading: int, canvases: list[CausalCanvas]) -> Steps[Probabilities]:
        reads, size = [], self._canvas_slots.stop
        for name, tokens in self.plan.items():
            held = self._held[name]
            if count := min(reading, len(tokens) - len(held.tokens)):
                reading -= count
                upto = list(tokens[: len(held.tokens) + count])
                reads.append(
                    (
                        held,
                        upto,
                        segment_rows(self._cache, size, upto, held.start, held.start, len(held.tokens)),
                    )
                )
        result = yield from self._passes.share([*(rows for *_, rows in reads), *canvases])
        for held, upto, _ in reads:
            held.tokens = upto
        return result

    def _unread(self) -> int:
        return sum(len(tokens) - len(self.held(name)) for name, tokens in self.plan.items())

    def _start(self, name: str, tokens: Sequence[int]) -> int:
        region: range = getattr(self.regions, name)
        assert len(tokens) <= len(region)
        return region.stop - len(tokens) if name == "earlier" else region.start

    def _shared(self, name: str, tokens: Sequence[int]) -> int:
        held = self._held[name]
        if held.start != self._start(name, tokens):
            return 0
        if held.tokens == tokens[: len(held.tokens)]:
            return len(held.tokens)
        pairs = enumerate(zip(held.tokens, tokens, strict=False))
        return next((at for at, (old, new) in pairs if old != new), len(tokens))

    def _new_tree(self, role: Role, hidden: str = "") -> RowTree:
        seen = np.zeros(self._canvas_slots.stop, bool)
        seen[SINK] = True
        for name, tokens in self.plan.items():
            start = self._start(name, tokens)
            seen[start : start + len(tokens)] = name != hidden
        position = self.regions.above.start + len(self.plan.get("above", ()))
        return RowTree(self._cache, self._canvas_slots, seen, position, role)
