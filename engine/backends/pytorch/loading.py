"""From the checkpoint of a bidirectional family to a `Network` on a device."""

from dataclasses import replace

import torch
from torch import Tensor

from engine.backends.native import matrices, team
from engine.backends.pytorch.devices import Precision, fastest_precision
from engine.backends.pytorch.linear import Dense, Linear, Packed, quantize
from engine.backends.pytorch.network import Network
from engine.backends.pytorch.stack import Stack
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.architecture import HEAD_DENSE, OUTPUT_BIAS
from engine.checkpoints.converted import Converted, Named
from engine.checkpoints.download import Checkpoint
from engine.checkpoints.tensors import Weights

_EMBEDDING_TYPES = {"int8": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}


class Loader:
    def __init__(
        self, checkpoint: Checkpoint, device: torch.device, precision: Precision | None = None
    ) -> None:
        self.checkpoint, self.device, self.weights = checkpoint, device, Weights(checkpoint)
        self.precision = precision or fastest_precision(device)

    @property
    def description(self) -> str:
        threads = torch.get_num_threads()
        slower = " without the kernel" * (self.device.type == "cpu" and not team.library())
        return f"{self.device}, {self.precision}{slower}, {threads} thread{'s' * (threads > 1)}"

    def network(self, adapter: Adapter | None, end: int) -> Network:
        """`end` is the token whose output row the adapter replaces."""
        stock = Stack.load(
            self.weights, self.device, _EMBEDDING_TYPES[self.precision], self._products(None, end)
        )
        # Merged into a second set of weights, an adapter costs memory but no time.
        return Network(stock, replace(stock, products=self._products(adapter, end)) if adapter else stock)

    def _products(self, adapter: Adapter | None, end: int) -> dict[str, Linear]:
        weights, dtype = self.weights, torch.bfloat16 if self.precision == "bf16" else torch.float32
        # The largest first, while there is most room for its conversion.
        biases = {"output": weights.bias(OUTPUT_BIAS)} | {
            name: weights.bias(name) for name in weights.matrices
        }
        if adapter and (bias := biases["output"]) is not None:
            bias[end] = adapter.tensors["end.bias"][0]

        def merged(name: str) -> Tensor:
            plain = torch.from_numpy(weights.weight(weights.names.output if name == "output" else name))
            if adapter and name == "output":
                plain[end] = torch.from_numpy(adapter.tensors["end.weight"])
            elif adapter:
                a, b = map(torch.from_numpy, adapter.factors(name, plain.shape))
                plain.addmm_(b, a)
            return plain

        def convert() -> Named:
            for name in biases:
                if matrices.fits(*(matrix := merged(name)).shape):
                    yield from ((f"{name}.{part}", array) for part, array in quantize(matrix).items())

        identity = weights.identity, adapter and adapter.digest
        int8 = Converted(identity).arrays("products", convert) if self.precision == "int8" else {}
        products: dict[str, Linear] = {}
        for name, bias in biases.items():
            if f"{name}.levels" in int8:
                products[name] = Packed(int8[f"{name}.levels"], int8[f"{name}.scales"], bias)
            else:
                products[name] = Dense(merged(name).to(self.device, dtype), bias)
        if not weights.shape.llama:
            products[HEAD_DENSE] = Dense(merged(HEAD_DENSE).to(self.device))  # small, and int8 would harm it
        return products
