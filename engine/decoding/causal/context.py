"""A context as a causal model holds it: segments in a cache, and the canvas's tree after them."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engine.backends.causal import BLOCK, SINK, CausalBackend, CausalCanvas, Outputs, Role
from engine.decoding.causal.layout import Regions, Segment, segment_rows
from engine.decoding.causal.markov_head import MarkovHead
from engine.decoding.causal.tree import Room, RowTree
from engine.decoding.sharing import Sharing
from engine.steps import Steps

Plan = Mapping[Segment, Sequence[int]]
"""The tokens that the canvas is to see."""

_CHUNK = 64
"""Tokens that are read in one step, between which other work may run."""
_PIGGYBACKED = 32
"""So few unread tokens are not worth a pass of their own, and are read in the canvas's."""
_BELOW: tuple[Segment, ...] = ("below", "further")


class CausalNetwork:
    """A backend whose passes several contexts share."""

    def __init__(self, backend: CausalBackend, head: MarkovHead | None = None) -> None:
        self.backend, self.head = backend, head
        self.passes = Sharing(self._run)

    def _run(self, shares: Sequence[Sequence[CausalCanvas]]) -> list[Outputs]:
        """Each share is some canvases, and gets the outputs of its last."""
        results = self.backend.run([canvas for share in shares for canvas in share])
        return [results[end - 1] for end in np.cumsum([len(share) for share in shares])]


@dataclass
class _Held:
    start: int = 0
    tokens: list[int] = field(default_factory=list)


class CachedContext:
    """A token's slot is its position. What it has read is kept when a request gives up."""

    def __init__(self, network: CausalNetwork, regions: Regions, canvas_rows: int, role: Role) -> None:
        """`role` is that of the canvas's rows of text."""
        self.regions, self._network, self._role = regions, network, role
        first = regions["above"].stop + -regions["above"].stop % BLOCK
        self._canvas_slots = range(first, first + canvas_rows + -canvas_rows % BLOCK)
        self._cache = network.backend.cache(self._canvas_slots.stop)
        self._held = {name: _Held() for name in regions}
        self.plan: Plan = {}
        self.tree = self._new_tree(self._role)

    @property
    def canvas_rows(self) -> int:
        return len(self._canvas_slots)

    def held(self, name: Segment) -> list[int]:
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
            self.tree = self._new_tree(self._role)

    def forget_canvas(self) -> None:
        self.tree = self._new_tree(self._role)

    def read(self, go_on: Callable[[], bool], *, all_of_it: bool = False) -> Steps[bool]:
        """Takes the plan in, in its order. False if `go_on`, asked before each step, says no."""
        while self.unread() > (0 if all_of_it else _PIGGYBACKED):
            if not go_on():
                return False
            yield from self._run(_CHUNK, [])
        return True

    def plain_tree(self) -> RowTree:
        """The backbone's alone, which is not shown the code below. It takes the slots of `tree`."""
        self.forget_canvas()
        return self._new_tree(Role.PLAIN, hidden=_BELOW)

    def _run(self, reading: int, canvases: list[CausalCanvas]) -> Steps[Outputs]:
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
        result = yield from self._network.passes.share([*(rows for *_, rows in reads), *canvases])
        for held, upto, _ in reads:
            held.tokens = upto
        return result

    def unread(self) -> int:
        return sum(len(tokens) - len(self.held(name)) for name, tokens in self.plan.items())

    def _start(self, name: Segment, tokens: Sequence[int]) -> int:
        region = self.regions[name]
        assert len(tokens) <= len(region)
        return region.stop - len(tokens) if name == "earlier" else region.start

    def _shared(self, name: Segment, tokens: Sequence[int]) -> int:
        held = self._held[name]
        if held.start != self._start(name, tokens):
            return 0
        if held.tokens == tokens[: len(held.tokens)]:
            return len(held.tokens)
        pairs = enumerate(zip(held.tokens, tokens, strict=False))
        return next((at for at, (old, new) in pairs if old != new), len(tokens))

    def _new_tree(self, role: Role, hidden: Sequence[Segment] = ()) -> RowTree:
        position = self.regions["above"].start + len(self.plan.get("above", ()))
        room = Room(self._cache, self._canvas_slots, position, self._seen(hidden))
        context = weakref.proxy(self)  # a cycle would keep the cache alive until the next collection
        return RowTree(
            room, role, lambda canvas: context._run(context.unread(), [canvas]), self._network.head
        )

    def _seen(self, hidden: Sequence[Segment]) -> NDArray[np.bool_]:
        seen = np.zeros(self._canvas_slots.stop, bool)
        seen[SINK] = True
        for name, tokens in self.plan.items():
            start = self._start(name, tokens)
            seen[start : start + len(tokens)] = name not in hidden
        return seen
