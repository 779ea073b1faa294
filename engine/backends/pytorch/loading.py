"""From a checkpoint's files to a `Network` on a device."""

from collections.abc import Callable

import torch
from torch import Tensor

from engine.backends.native import matrices, team
from engine.backends.pytorch.devices import Precision, fastest_precision
from engine.backends.pytorch.linear import Dense, Linear, int8
from engine.backends.pytorch.network import Layer, Network, OutputHead
from engine.checkpoints import architecture
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.converted import Converted, Named
from engine.checkpoints.download import Checkpoint
from engine.checkpoints.tensors import Tensors

MakeLinear = Callable[[str], Linear]
_STORAGE = {"int8": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}
"""For weights that are not quantized."""


class Loader:
    """Reads one checkpoint's tensors, and builds the parts of a network from them."""

    def __init__(
        self, checkpoint: Checkpoint, device: torch.device, precision: Precision | None = None
    ) -> None:
        self.checkpoint, self.device = checkpoint, device
        self.precision = precision or fastest_precision(device)
        self.names = architecture.names(checkpoint.family.layers, checkpoint.config)
        self.shape = architecture.shape(checkpoint.name, checkpoint.family.layers, checkpoint.config)
        self._tensors = Tensors(checkpoint)

    @property
    def description(self) -> str:
        threads = torch.get_num_threads()
        slower = " without the kernel" * (self.precision == "int8" and not team.library())
        return f"{self.device}, {self.precision}{slower}, {threads} thread{'s' * (threads > 1)}"

    def tensor(self, name: str, part: str = "weight") -> Tensor:
        return torch.from_numpy(self._tensors.stacked(name, part))

    def linear(self, name: str, weight: Callable[[], Tensor], converted: Converted | None = None) -> Linear:
        """`weight` is not called if `converted` has its int8 form."""
        bias = self.tensor(name, "bias") if f"{name.partition('+')[0]}.bias" in self._tensors else None
        if self.precision != "int8":
            return Dense(weight().to(self.device, _STORAGE[self.precision]), bias)

        def convert() -> Named:
            return zip(("levels", "scales"), matrices.quantize(weight().numpy()), strict=True)

        parts = converted.arrays(name, convert) if converted else dict(convert())
        return int8(torch.tensor(parts["levels"]), torch.tensor(parts["scales"]), bias)

    def layers(self, make: MakeLinear) -> list[Layer]:
        names = self.names
        return [
            Layer(
                # ModernBERT's first layer follows the embedding's own norm.
                attention_norm=self._norm(names.attention_norm.format(i)) if i or self.shape.llama else None,
                qkv=make(names.qkv.format(i)),
                head_norms=tuple(self._norm(name.format(i)) for name in names.head_norms),
                out=make(names.out.format(i)),
                mlp_norm=self._norm(names.mlp_norm.format(i)),
                up=make(names.up.format(i)),
                down=make(names.down.format(i)),
            )
            for i in range(len(self.shape.local))
        ]

    def network(self, adapter: Adapter | None, end: int) -> Network:
        def weight(name: str) -> Tensor:
            plain = self.tensor(name)
            if not adapter:
                return plain
            a, b = map(torch.from_numpy, adapter.factors(name, plain.shape))
            return plain.addmm(b, a)

        def output() -> Tensor:
            rows = self.tensor(self.names.output)
            if adapter:
                rows[end] = torch.from_numpy(adapter.tensors["end.weight"])
            return rows

        dense = norm = bias = embedding_norm = None
        if not self.shape.llama:
            dense = Dense(weight("head.dense").to(self.device))  # small, and int8 would cost it dearly
            norm, embedding_norm = self._norm("head.norm"), self._norm("model.embeddings.norm")
            bias = self.tensor("decoder", "bias").to(self.device)
            if adapter:
                bias[end] = float(adapter.tensors["end.bias"][0])

        # The largest first, while there is most room for its conversion.
        stock = Converted(self._tensors.identity)
        adapted = Converted((self._tensors.identity, adapter.digest)) if adapter else stock
        head = OutputHead(
            self._norm(self.names.final_norm), dense, norm, self.linear("output", output, adapted), bias
        )
        embedding = self.tensor(self.names.embedding).to(self.device, _STORAGE[self.precision])
        context = self.layers(lambda name: self.linear(name, lambda: self.tensor(name), stock))
        # Merged into a second set of weights, an adapter costs memory but no time.
        canvas = (
            self.layers(lambda name: self.linear(name, lambda: weight(name), adapted)) if adapter else context
        )
        return Network(self.shape, embedding, embedding_norm, context, canvas, head)

    def _norm(self, name: str) -> Tensor:
        return self.tensor(name).to(self.device)
