"""The matrix product: in full precision, in half precision, or in int8."""

import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

from engine.backends.native import matrices, team

Linear = Callable[[Tensor], Tensor]
"""[rows, inputs] -> [rows, outputs], in fp32."""


class Dense:
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight, self._bias = weight, None if bias is None else bias.to(weight)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.nn.functional.linear(x.to(self.weight.dtype), self.weight, self._bias).float()


def quantize(weight: Tensor) -> dict[str, Tensor]:
    """What `int8` is made from."""
    levels, scales = matrices.quantize(weight.detach().cpu().numpy())
    return {"levels": torch.from_numpy(levels), "scales": torch.from_numpy(scales)}


def int8(levels: Tensor, scales: Tensor, bias: Tensor | None = None) -> Linear:
    """In Midfill's own kernel where that is possible."""
    return (Packed if team.library() and matrices.fits(*levels.shape) else Int8)(levels, scales, bias)


class Packed:
    """In the kernel's product."""

    def __init__(self, levels: Tensor, scales: Tensor, bias: Tensor | None = None) -> None:
        self._arrays = matrices.panels(levels.numpy()), scales.numpy(), None if bias is None else bias.numpy()
        self.matrix = matrices.matrix(*self._arrays)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.from_numpy(team.product(x.detach().float().numpy(), self.matrix))


class Int8:
    """In torch's operators. Weights with a scale for each output, activations with a scale for each token."""

    def __init__(self, levels: Tensor, scales: Tensor, bias: Tensor | None = None) -> None:
        zeros = torch.zeros(len(levels), dtype=torch.long)
        with warnings.catch_warnings():
            # Deprecated, but three times faster on a dozen rows than oneDNN's operator. See `has_int8`.
            warnings.simplefilter("ignore")
            quantized = torch._make_per_channel_quantized_tensor(levels, scales.double(), zeros, 0)
            self._packed = torch.ops.quantized.linear_prepack(quantized, None)
        self._bias = bias
        self._kernel = _kernel(torch.backends.quantized.engine)

    def __call__(self, x: Tensor) -> Tensor:
        # The kernel has one scale for all rows, so bring every row to the same range first.
        scale = x.abs().amax(1, keepdim=True).clamp_min_(1e-20)
        result = self._kernel(x / scale, self._packed).mul_(scale)
        return result if self._bias is None else result.add_(self._bias)


@cache
def _kernel(engine: str) -> Callable[[Tensor, object], Tensor]:
    """For inputs from -1 to 1."""
    if engine in ("x86", "fbgemm"):
        # With the scale given, a row's result does not depend on which rows share its pass.
        fixed = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
        return lambda x, packed: fixed(x, 1 / 127, 128, packed)
    measured = torch.ops.quantized.linear_dynamic.default
    return lambda x, packed: measured(x, packed, False)


@cache
def has_int8() -> bool:
    """Whether this build of torch has a working int8 kernel for this processor."""
    weight = torch.linspace(-1, 1, 32 * 64).reshape(32, 64)
    try:
        if torch.backends.quantized.engine == "none":  # as on Apple silicon
            torch.backends.quantized.engine = "qnnpack"
        return torch.allclose(Int8(**quantize(weight))(weight), weight @ weight.T, rtol=0.05, atol=0.5)
    except (AttributeError, RuntimeError):
        return False
