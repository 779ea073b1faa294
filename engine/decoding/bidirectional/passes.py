"""Runs a bidirectional backend for decoders: their passes, and the reading of their contexts."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from engine.backends.interface import Backend, Hole, Probabilities
from engine.decoding.bidirectional.layout import Rows
from engine.decoding.sharing import Sharing
from engine.steps import Steps, finish


class Passes:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._sharing = Sharing(partial(_run, backend))

    def predict(self, rows: Rows, wanted: list[int]) -> Steps[Probabilities]:
        """The probabilities [len(wanted), vocabulary] at those rows. Readies `rows` for the next pass."""
        return self._sharing.share((rows, wanted))


def _run(backend: Backend, shares: Sequence[tuple[Rows, list[int]]]) -> list[Probabilities]:
    firsts = accumulate((len(rows) for rows, _ in shares), initial=0)
    wanted = [[first + row for row in own] for (_, own), first in zip(shares, firsts, strict=False)]
    probabilities, computed = backend.predict([rows.canvas() for rows, _ in shares], wanted)
    for (rows, _), kept in zip(shares, computed, strict=True):
        rows.advance(kept)
    return np.split(probabilities, [*accumulate(map(len, wanted))][:-1])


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
