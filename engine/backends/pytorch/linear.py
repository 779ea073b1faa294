"""The matrix product: in torch's full or half precision, or in the kernel's int8."""

from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.backends.native import matrices, team
from engine.backends.native.matrices import Floats, Panels

Linear = Callable[[Tensor], Tensor]
"""[rows, inputs] -> [rows, outputs], in fp32."""


class Dense:
    def __init__(self, weight: Tensor, bias: Floats | None = None) -> None:
        self.weight, self._bias = weight, None if bias is None else torch.from_numpy(bias).to(weight)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.nn.functional.linear(x.to(self.weight.dtype), self.weight, self._bias).float()


class Packed:
    def __init__(self, levels: Panels, scales: Floats, bias: Floats | None = None) -> None:
        self._arrays = levels, scales, bias  # the matrix only points to them
        self._matrix = matrices.matrix(*self._arrays)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.from_numpy(team.product(x.detach().float().numpy(), self._matrix))


def quantize(weight: Tensor) -> dict[str, NDArray[Any]]:
    """The arguments of `Packed`."""
    levels, scales = matrices.pack(weight.detach().cpu().numpy())
    return {"levels": levels, "scales": scales}
