"""From a checkpoint's files to a `Network` on a device."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from engine.backends.native import team
from engine.backends.pytorch.devices import Precision, fastest_precision
from engine.backends.pytorch.linear import Dense, Linear, int8, quantize
from engine.backends.pytorch.network import Head, Layer, Network
from engine.checkpoints import architecture
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.architecture import Shape
from engine.checkpoints.converted import Converted
from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError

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
        files = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in checkpoint.weights
        ]
        self._identity = files, checkpoint.config, checkpoint.family.layers
        self._converted = Converted(self._identity)

    @property
    def description(self) -> str:
        threads = torch.get_num_threads()
        slower = " without the kernel" * (self.precision == "int8" and not team.library())
        return f"{self.device}, {self.precision}{slower}, {threads} thread{'s' * (threads > 1)}"

    @cached_property
    def shape(self) -> Shape:
        """Kept on disk too, because transformers takes a second to import."""
        name, layers, config = self.checkpoint.name, self.checkpoint.family.layers, self.checkpoint.config
        kept = self._converted.data(
            "shape", lambda: json.dumps(asdict(architecture.shape(name, layers, config))).encode()
        )
        fields = json.loads(kept)
        return Shape(**{**fields, "local": tuple(fields["local"]), "thetas": tuple(fields["thetas"])})

    @cached_property
    def _files(self) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for path in self.checkpoint.weights:
            with safe_open(path, "pt") as file:
                files |= dict.fromkeys(file.keys(), path)
        return files

    def tensor(self, name: str, part: str = "weight") -> Tensor:
        pieces = []
        for key in (f"{each}.{part}" for each in name.split("+")):
            if key not in self._files:
                layers = self.checkpoint.family.layers
                raise MidfillError(f"{self.checkpoint.name} is not a {layers} language model: no {key}")
            # Opened anew each time: the pages of a file that stays mapped would count as our memory.
            with safe_open(self._files[key], "pt") as file:
                pieces.append(file.get_tensor(key).to(torch.float32, copy=True))
        return torch.cat(pieces) if pieces[1:] else pieces[0]

    def linear(self, name: str, weight: Callable[[], Tensor], converted: Converted | None = None) -> Linear:
        """`weight` is not called if `converted` has its int8 form."""
        bias = self.tensor(name, "bias") if f"{name.partition('+')[0]}.bias" in self._files else None
        if self.precision != "int8":
            return Dense(weight().to(self.device, _STORAGE[self.precision]), bias)
        parts = converted.tensors(name, lambda: quantize(weight())) if converted else quantize(weight())
        return int8(**parts, bias=bias)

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
        elif adapter:
            raise MidfillError(f"adapters are for ModernBERT, which {self.checkpoint.name} is not")

        # The largest first, while there is most room for its conversion.
        adapted = Converted((self._identity, adapter.digest)) if adapter else self._converted
        head = Head(
            self._norm(self.names.final_norm), dense, norm, self.linear("output", output, adapted), bias
        )
        embedding = self.tensor(self.names.embedding).to(self.device, _STORAGE[self.precision])
        context = self.layers(lambda name: self.linear(name, lambda: self.tensor(name), self._converted))
        # Merged into a second set of weights, an adapter costs memory but no time.
        canvas = (
            self.layers(lambda name: self.linear(name, lambda: weight(name), adapted)) if adapter else context
        )
        return Network(self.shape, embedding, embedding_norm, context, canvas, head)

    def _norm(self, name: str) -> Tensor:
        return self.tensor(name).to(self.device)
