"""The small fitted models around the network. Their weights are in fitted.json, by feature."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from infill.models.interface import Candidate

Numbers = NDArray[np.float64]
Features = Mapping[str, ArrayLike]
"""For each name, a value for every row, or one for them all."""
Observer = Callable[[str, Sequence[Candidate], Features], None]
"""For fitting. It gets a fitted model's name, the candidates that it is to score, and their features."""
PATH = Path(__file__).with_suffix(".json")
BIAS, OUTPUT = "bias", "output"


class FittedModel:
    """A weighted sum of features, and perhaps a hidden layer beside it.

    A feature's first weight is its own in the sum, and the others lead to the hidden units. `bias` is
    always 1, and `output` weighs the units. A feature that has no weights counts for nothing.
    """

    def __init__(self, weights: Mapping[str, Sequence[float]]) -> None:
        self._names = [name for name in weights if name != OUTPUT]
        self._weights = np.array([weights[name] for name in self._names])
        self._output = np.array(weights.get(OUTPUT, ()))

    def __call__(self, features: Features, rows: int) -> Numbers:
        sums = table(features, self._names, rows) @ self._weights
        scores: Numbers = sums[:, 0] + np.tanh(sums[:, 1:]) @ self._output
        return scores

    def chances(self, features: Features, rows: int) -> Numbers:
        chances: Numbers = 1 / (1 + np.exp(-np.clip(self(features, rows), -30, 30)))
        return chances


def table(features: Features, names: Sequence[str], rows: int) -> Numbers:
    """[rows, names]"""
    columns = np.empty((len(names), rows))
    for column, name in zip(columns, names, strict=True):
        column[:] = features.get(name, name == BIAS)
    return columns.T


def log_odds(chance: ArrayLike) -> Numbers:
    clipped = np.clip(chance, 1e-6, 1 - 1e-3)
    odds: Numbers = np.log(clipped / (1 - clipped))
    return odds


def load(own: Mapping[str, Mapping[str, Sequence[float]]]) -> dict[str, FittedModel]:
    """Midfill's, but for those that an adapter brings."""
    weights = json.loads(PATH.read_text("utf-8")) | dict(own)
    return {name: FittedModel(each) for name, each in weights.items()}
