"""What a pass predicted for one mask."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.backends.interface import Probabilities
from engine.backends.native.matrices import Floats
from engine.decoding.causal.markov_head import CANDIDATES, MarkovHead

_NEGLIGIBLE = 1e-4
_EXPECTED = 0.25
"""Of the likeliest token's probability."""


class Guess(NamedTuple):
    token: int
    chance: float


def likeliest(p: Probabilities, count: int) -> list[Guess]:
    """In order, and none that is impossible."""
    tokens = _top(p, count) if count > 1 else [int(p.argmax())] if len(p) else []
    return [Guess(int(token), float(p[token])) for token in tokens if p[token] > 0]


class Mask:
    def __init__(self, probabilities: Probabilities, head: tuple[MarkovHead, Floats] | None = None) -> None:
        """`head` is the adapter's, with the mask's last hidden state."""
        self._probabilities, self._head = probabilities, head

    @property
    def sees_the_token_before(self) -> bool:
        return self._head is not None

    @cached_property
    def best(self) -> Guess:
        """Whatever the masks before it become."""
        return Guess(token := int(self._probabilities.argmax()), float(self._probabilities[token]))

    def expected(self, token: int) -> bool:
        """If not, the later masks of its block had another text in mind."""
        return float(self._probabilities[token]) >= _EXPECTED * self.best.chance

    def probabilities(self, previous: int) -> Probabilities:
        """A copy."""
        p = self._probabilities.copy()
        if self._head:
            p[self._candidates] *= self._head[0].gains(self._read, previous)
        p /= p.sum()
        return p

    @cached_property
    def _candidates(self) -> NDArray[np.intp]:
        return _top(self._probabilities, CANDIDATES)

    @cached_property
    def _read(self) -> tuple[Floats, Floats]:
        assert self._head
        return self._head[0].read(self._head[1], self._candidates)


def _top(p: Probabilities, count: int) -> NDArray[np.intp]:
    likely = np.flatnonzero(p >= p.max(initial=0) * _NEGLIGIBLE)  # far quicker than ranking them all
    top: NDArray[np.intp] = likely[np.argsort(-p[likely], kind="stable")[:count]]
    return top
