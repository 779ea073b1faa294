"""The kernel's structs, field for field, and the arrays that they point into."""

from ctypes import Structure, c_double, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

TILE = 16
SEEN_FLOATS = 24
"""The size of a `Seen` in attention.c."""


def _fields(kind: type, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Matrix(Structure):
    _fields_ = _fields(c_void_p, "levels scales bias") + _fields(c_int64, "inputs outputs")


class Quantized(Structure):
    _fields_ = _fields(c_void_p, "levels scales sums") + _fields(c_int64, "rows")


class Team(Structure):
    _fields_ = (("counters", c_int64 * 32), ("nap", c_void_p), ("vnni", c_int64))


class StretchStruct(Structure):
    _fields_ = _fields(c_void_p, "keys") + _fields(c_int64, "first length")


class CanvasStruct(Structure):
    _fields_ = (
        *_fields(c_void_p, "context"),
        *_fields(c_int64, "length start stop"),
        *_fields(c_void_p, "own"),
        *_fields(c_int64, "rows settled count first"),
        *_fields(c_void_p, "places moved visible rotation"),
    )


class LayerStruct(Structure):
    _fields_ = (
        *_fields(c_void_p, "attention_norm mlp_norm"),
        *_fields(Matrix, "qkv out up down"),
        *_fields(c_int64, "local"),
    )


class HeadStruct(Structure):
    _fields_ = _fields(c_void_p, "final_norm dense norm") + _fields(Matrix, "vocabulary")


class PassStruct(Structure):
    _fields_ = (
        *_fields(c_void_p, "x qkv wide mixed"),
        *_fields(Quantized, "quantized"),
        *_fields(c_void_p, "canvases"),
        *_fields(c_int64, "tiles heads head_width window"),
        *_fields(c_void_p, "room"),
        *_fields(c_int64, "room_size members"),
        *_fields(c_double, "eps"),
    )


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
