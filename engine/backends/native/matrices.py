"""Weights in int8, laid out as `multiply` in products.c reads them."""

import numpy as np
from numpy.typing import NDArray

from engine.backends.native.structs import Matrix

Floats = NDArray[np.float32]
Panels = NDArray[np.int8]
"""[outputs / 16, inputs / 4, 16, 4]; each byte is a level plus 64."""

# AVX2 adds two products in 16 bits, so one side must give up a bit. Activations have the outliers.
_WEIGHT_LEVELS = 63


def fits(outputs: int, inputs: int) -> bool:
    return outputs % 16 == inputs % 16 == 0


def quantize(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Levels [outputs, inputs], and a scale for each output."""
    scales = np.maximum(np.maximum(weight.max(1), -weight.min(1)), 1e-12) / _WEIGHT_LEVELS
    levels = weight / scales[:, None]
    return np.rint(levels, out=levels).astype(np.int8, order="C"), scales


def panels(levels: NDArray[np.int8]) -> Panels:
    outputs, inputs = levels.shape
    fours = levels.view(np.int32).reshape(outputs // 16, 16, inputs // 4).transpose(0, 2, 1)
    shifted: Panels = np.ascontiguousarray(fours).view(np.int8) + np.int8(64)
    return shifted.reshape(outputs // 16, inputs // 4, 16, 4)


def pack(weight: Floats) -> tuple[Panels, Floats]:
    levels, scales = quantize(weight)
    return panels(levels), scales


def matrix(levels: Panels, scales: Floats, bias: Floats | None = None) -> Matrix:
    """It points into the arrays, so the caller keeps them alive."""
    return Matrix(levels.ctypes.data, address(scales), address(bias), 4 * levels.shape[1], len(scales))


def address(array: Floats | None) -> int | None:
    if array is None:
        return None
    assert array.dtype == np.float32 and array.flags.c_contiguous
    return int(array.ctypes.data)
