"""Lets a mask's guess see the token before it.

A block's masks are predicted together, so each hedges over what its neighbours might be: after `for`, two
of them may both say `in`. This small network scores a mask's likeliest tokens again, given the token that
was chosen before it. It needs no pass, so a block's guesses can be mended after one of them was refused.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.backends.native.matrices import Floats

CANDIDATES = 32
"""Of a mask's tokens, so many are scored again."""
TENSORS = "markov.inner", "markov.outer"
"""[2 * hidden, 2 * width] and [width, hidden]: a gated feed-forward layer."""


class MarkovHead:
    def __init__(self, tensors: Mapping[str, NDArray[Any]], embedding: NDArray[Any]) -> None:
        inner, self._outer = (tensors[name].astype(np.float32) for name in TENSORS)
        self._of_state, self._of_token = (np.ascontiguousarray(half) for half in np.split(inner, 2, 1))
        self._embedding, self._centre = embedding, tensors["markov.centre"].astype(np.float32)

    def read(self, state: Floats, candidates: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """What `gains` needs of a mask, whichever token comes before it."""
        return self._of_state @ _normalized(state), self._embedded(candidates) * len(state) ** -0.5

    def gains(self, mask: tuple[Floats, Floats], previous: int) -> Floats:
        """What to multiply the candidates' probabilities by."""
        gate, value = np.split(mask[0] + self._of_token @ self._embedded(previous), 2)
        hidden = gate * (1 + np.tanh(gate / 2)) / 2 * value  # SiLU
        gains: Floats = np.exp(np.minimum(mask[1] @ (self._outer @ hidden), 30))
        return gains

    def _embedded(self, tokens: int | NDArray[np.intp]) -> Floats:
        return _normalized(self._embedding[tokens].astype(np.float32) - self._centre)


def _normalized(x: Floats) -> Floats:
    normalized: Floats = x / np.sqrt(np.square(x).mean(-1, keepdims=True) + np.float32(1e-12))
    return normalized
