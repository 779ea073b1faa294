"""The kernel's int8 matrix product, as a `Linear`."""

from ctypes import byref, c_void_p
from functools import cache

import torch
from torch import Tensor

from engine.backends.native import team
from engine.backends.native.structs import Arrays, Matrix


def fits(outputs: int, inputs: int) -> bool:
    return team.library() is not None and outputs % 16 == inputs % 16 == 0


class Packed:
    """Made from what `linear.quantize` gives."""

    def __init__(self, levels: Tensor, scales: Tensor, bias: Tensor | None = None) -> None:
        outputs, inputs = levels.shape
        panels = levels.view(outputs // 16, 16, inputs // 4, 4).view(torch.int32).transpose(1, 2).contiguous()
        self._arrays = arrays = Arrays()
        self.matrix = Matrix(
            arrays.hold(panels.view(torch.int8).add_(64).numpy()),
            arrays.hold(scales.numpy()),
            None if bias is None else arrays.hold(bias.numpy()),
            inputs,
            outputs,
        )

    def __call__(self, x: Tensor) -> Tensor:
        return self._product(x, uses_vnni())

    def _product(self, x: Tensor, vnni: bool) -> Tensor:
        assert x.shape[1:] == (self.matrix.inputs,)
        x, out, arrays = x.float().contiguous(), torch.empty(len(x), self.matrix.outputs), Arrays()
        arguments = c_void_p(x.data_ptr()), byref(arrays.quantized(*x.shape)), byref(self.matrix)
        team.call("product", *arguments, c_void_p(out.data_ptr()), vnni=vnni, threads=torch.get_num_threads())
        return out


@cache
def uses_vnni() -> bool:
    """AVX-512's own instruction is used only where it gives the very same result."""
    if not torch.cpu.get_capabilities().get("avx512_vnni"):
        return False
    x = torch.arange(48 * 64).reshape(48, 64).sin()
    product = Packed((63 * x).to(torch.int8), torch.ones(48))
    return torch.equal(product._product(x, True), product._product(x, False))
