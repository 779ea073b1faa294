"""The kernel's structs, field for field, and the arrays that they point into."""

from ctypes import Structure, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray


def fields(kind: type, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Matrix(Structure):
    _fields_ = fields(c_void_p, "levels scales bias") + fields(c_int64, "inputs outputs")


class Quantized(Structure):
    _fields_ = fields(c_void_p, "levels scales sums") + fields(c_int64, "rows")


class Team(Structure):
    _fields_ = (("counters", c_int64 * 32), ("nap", c_void_p))


class Arrays:
    """Keeps arrays alive for as long as structs point into them."""

    def __init__(self) -> None:
        self._held: list[NDArray[Any]] = []

    def hold(self, array: NDArray[Any]) -> int:
        self._held.append(array := np.ascontiguousarray(array))
        return int(array.ctypes.data)

    def room(self, size: int) -> int:
        """So many bytes, which start at a cache line."""
        return -(-self.hold(np.empty(size + 64, np.uint8)) // 64) * 64

    def quantized(self, rows: int, inputs: int) -> Quantized:
        return Quantized(self.room(rows * inputs), self.room(4 * rows), self.room(4 * rows), rows)
