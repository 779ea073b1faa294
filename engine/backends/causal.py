"""What a causal network's backends take and give.

There is one operation: compute some rows against a cache of keys and values, and keep theirs in it. Reading
a context, verifying a draft, denoising masks and scoring a fill differ only in the rows, and what each sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.checkpoints.architecture import PRODUCTS as PRODUCTS
from engine.checkpoints.tensors import Weights as Weights

SINK = 0
"""The slot, and the position, of the first token. Every row must see it: it is the model's attention sink."""
BLOCK = 16
"""A cache's size is a multiple of this."""


class Role(IntEnum):
    """Which part of the adapter acts on a row."""

    PLAIN = 0
    TEXT = 1
    MASK = 2


def mask(rank: int) -> int:
    """The token for a block's mask, counted from 0. It is negative, being in no vocabulary."""
    return -1 - rank


@dataclass(frozen=True)
class CausalCanvas:
    """T rows to compute."""

    cache: Any
    """From the same backend's `cache`."""
    tokens: NDArray[np.int32]
    positions: NDArray[np.int32]
    slots: NDArray[np.int32]
    """Where in the cache each row's keys and values go."""
    roles: NDArray[np.uint8]
    visible: NDArray[np.bool_]
    """[T, the cache's slots]. It may name the slots of this canvas's own rows."""
    wanted: Sequence[int] = ()
    """The rows whose next token is asked for."""


class Outputs(NamedTuple):
    """For a canvas's wanted rows."""

    probabilities: NDArray[np.float32]
    """[rows, vocabulary]"""
    states: NDArray[np.float32]
    """[rows, width]: the last hidden states, normalized."""


class CausalBackend(Protocol):
    description: str

    @property
    def embedding(self) -> NDArray[Any]:
        """[vocabulary, width]"""

    def cache(self, slots: int) -> Any:
        """Empty but for the sink."""

    def run(self, canvases: Sequence[CausalCanvas]) -> list[Outputs]:
        """One pass."""


def outputs_of(canvases: Sequence[CausalCanvas], together: Outputs) -> list[Outputs]:
    ends = np.cumsum([len(canvas.wanted) for canvas in canvases]).tolist()
    return [Outputs(*(each[start:stop] for each in together)) for start, stop in pairwise([0, *ends])]
