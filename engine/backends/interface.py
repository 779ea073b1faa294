"""What decoding needs of a bidirectional network: encode a context once, then run canvases against it.

`pytorch.network.Network` implements it. Token ids, masks and probabilities cross it as lists and numpy
arrays. Keys and values stay on the backend's device.

*Settled* rows are a canvas's earlier rows, whose keys and values are cached.

Shapes: L layers, S context tokens, T canvas rows, P settled rows, H heads, D a head's width, W the
model's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.steps import Steps

Probabilities = NDArray[np.float32]
RowCache = Any
"""[L, 2, H, rows, D]: each layer's rotated keys, and its values. Decoding only ever picks rows of it."""


@dataclass(frozen=True)
class Hole:
    """An encoded context, in which the placeholder tokens [start, stop) stand for the missing span."""

    context: Any
    """In whatever form the backend that encoded it likes."""
    start: int
    stop: int


@dataclass(frozen=True)
class HoleRows:
    """Rows to compute inside a hole."""

    hole: Hole
    tokens: Sequence[int]
    offsets: Sequence[int]
    """The distance from the hole's start, of the P settled rows and then of the T new ones."""
    reach: Sequence[int]
    """How many positions away the suffix seems to each new row, so that a hole need have no length."""
    visible: NDArray[np.bool_]
    """[T, P + T]: which rows each new row attends to, besides the context."""
    settled: RowCache | None = None
    """The P rows, picked from a `RowCache` that this backend gave."""


class Backend(Protocol):
    def encode(self, tokens: Sequence[int], start: int, stop: int) -> Steps[Hole]:
        """Pauses at least once a layer, so that a long context need not hold up other work."""

    def predict(
        self, canvases: Sequence[HoleRows], wanted: Sequence[list[int]]
    ) -> tuple[Probabilities, Sequence[RowCache | None]]:
        """One pass. `wanted` lists rows for each canvas, counted through all the canvases.

        Returns the probabilities [all wanted rows, vocabulary], and each canvas's P + T rows if it keeps any.
        """
