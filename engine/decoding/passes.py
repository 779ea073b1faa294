"""Runs a backend for decoders. Those that wait at the same time share a pass.

A decoder is a generator, which yields just before it needs a pass. Whoever drives several of them in turn
gets batching, with no threads: the first to go on runs one pass for all that are waiting.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np

from engine.backends.interface import Backend, Hole, Probabilities
from engine.decoding.layout import Rows
from engine.steps import Steps, finish


@dataclass(eq=False)
class _Share:
    """One decoder's part in the coming pass."""

    rows: Rows
    wanted: list[int]
    result: Probabilities | None = None


class Passes:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._waiting: list[_Share] = []

    def predict(self, rows: Rows, wanted: list[int]) -> Steps[Probabilities]:
        """The probabilities [len(wanted), vocabulary] at those rows. Readies `rows` for the next pass."""
        share = _Share(rows, wanted)
        self._waiting.append(share)
        try:
            yield
        finally:
            self._waiting = [other for other in self._waiting if other is not share]
        if share.result is None:
            # Should this pass fail, each of the others tries by itself.
            shares, self._waiting = [share, *self._waiting], []
            self._run(shares)
        assert share.result is not None
        return share.result

    def _run(self, shares: Sequence[_Share]) -> None:
        firsts = accumulate((len(share.rows) for share in shares), initial=0)
        wanted = [[first + row for row in each.wanted] for each, first in zip(shares, firsts, strict=False)]
        probabilities, computed = self.backend.predict([share.rows.canvas() for share in shares], wanted)
        parts = np.split(probabilities, [*accumulate(map(len, wanted))][:-1])
        for share, kept, part in zip(shares, computed, parts, strict=True):
            share.rows.advance(kept)
            share.result = part


class Encoding:
    """A context on its way through the layers. Any request that needs it takes it further, and what is done
    is kept when one gives up, or someone who types quickly would never let it finish."""

    def __init__(self, passes: Passes, tokens: Sequence[int], start: int, stop: int) -> None:
        self.hole: Hole | None = None
        """Once it is done."""
        self._begin = partial(passes.backend.encode, tokens, start, stop)
        self._steps: Steps[Hole] | None = None

    def read(self, go_on: Callable[[], bool] = lambda: True) -> Steps[Hole | None]:
        """None if `go_on`, asked before each step, says no."""
        while self.hole is None and go_on():
            # Taken out while it runs, so that after an error or Ctrl-C it starts anew.
            steps, self._steps = self._steps or self._begin(), None
            try:
                next(steps)
            except StopIteration as end:
                self.hole = end.value
            else:
                self._steps = steps
                yield
        return self.hole

    def finish(self) -> Hole:
        hole = finish(self.read())
        assert hole is not None
        return hole
