"""The numbers in fitted.json. `python -m benchmarks.fit` fits them to the base adapter."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

PATH = Path(__file__).with_suffix(".json")


@cache
def _all() -> dict[str, Any]:
    return dict(json.loads(PATH.read_bytes()))


@cache
def copy_prior() -> list[NDArray[np.float64]]:
    """A network with one hidden layer: its weights, its bias, the output's weights, and a direct path."""
    return [np.array(part) for part in _all()["copy_prior"]]


def calibration() -> list[float]:
    """The slope and shift, in log-odds, from a head's probability to the chance that it is right."""
    return list(_all()["calibration"])
