"""The matrix product, in full precision or in int8."""

import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

Linear = Callable[[Tensor], Tensor]
"""[rows, inputs] -> [rows, outputs]"""


class Dense:
    def __init__(self, weight: Tensor) -> None:
        self.weight = weight

    def __call__(self, x: Tensor) -> Tensor:
        return torch.nn.functional.linear(x, self.weight)


class Int8:
    """Weights with a scale for each output, activations with a scale for each token."""

    # AVX2 adds two products in 16 bits, so one side must give up a bit. Activations have the outliers.
    _LEVELS = 63

    def __init__(self, weight: Tensor) -> None:
        weight = weight.contiguous()
        scales = weight.abs().amax(1).clamp_min(1e-12).double() / self._LEVELS
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings():
            # Deprecated, but three times faster on a dozen rows than oneDNN's operator. See `has_int8`.
            warnings.simplefilter("ignore")
            quantized = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
            self._packed = torch.ops.quantized.linear_prepack(quantized, None)
        self._product = torch.ops.quantized.linear_dynamic.default

    def __call__(self, x: Tensor) -> Tensor:
        # The kernel picks one scale for all rows, so bring every row to the same range first.
        scale = x.abs().amax(1, keepdim=True).clamp_min_(1e-20)
        product: Tensor = self._product(x / scale, self._packed, False)
        return product.mul_(scale)


@cache
def has_int8() -> bool:
    """Whether this build of torch has a working int8 kernel for this processor."""
    weight = torch.linspace(-1, 1, 32 * 64).reshape(32, 64)
    try:
        if torch.backends.quantized.engine == "none":  # as on Apple silicon
            torch.backends.quantized.engine = "qnnpack"
        return torch.allclose(Int8(weight)(weight), weight @ weight.T, rtol=0.05, atol=0.5)
    except (AttributeError, RuntimeError):
        return False
