"""ModernBERT's weights as the kernel reads them: converted once, in numpy, and from then on mapped."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.backends.native.matrices import Floats, pack
from engine.checkpoints import architecture
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.converted import Converted, Named
from engine.checkpoints.download import Checkpoint
from engine.checkpoints.tensors import Tensors

PRODUCTS = ("qkv", "out", "up", "down")
Stored = dict[str, NDArray[Any]]
"""A layer's arrays are `DEPTH.NAME`. A product has `NAME.levels` and `NAME.scales`."""


def load(checkpoint: Checkpoint, layers: int, adapter: Adapter | None, end: int) -> tuple[Stored, Stored]:
    """For the context, and for the canvas. Merged into a second set, an adapter costs memory but no time."""
    tensors, names = Tensors(checkpoint), architecture.names("modernbert", checkpoint.config)

    def adapted(name: str, by: Adapter | None) -> Floats:
        weight = tensors.stacked(name)
        if by:
            a, b = by.factors(name, weight.shape)
            weight += b @ a
        return weight

    def products(by: Adapter | None) -> Named:
        for depth in range(layers):
            for part in PRODUCTS:
                yield from _packed(f"{depth}.{part}", adapted(getattr(names, part).format(depth), by))

    def stock() -> Named:
        yield "embedding", tensors.stacked(names.embedding).astype(np.float16)
        yield "embedding_norm", tensors.stacked("model.embeddings.norm")
        for depth in range(layers):
            if depth:  # the first layer follows the embedding's own norm
                yield f"{depth}.attention_norm", tensors.stacked(names.attention_norm.format(depth))
            yield f"{depth}.mlp_norm", tensors.stacked(names.mlp_norm.format(depth))
        yield from products(None)

    def head() -> Named:
        yield "final_norm", tensors.stacked(names.final_norm)
        yield "dense", adapted("head.dense", adapter)  # small, and int8 would cost it dearly
        yield "norm", tensors.stacked("head.norm")
        output, bias = tensors.stacked(names.output), tensors.stacked("decoder", "bias")
        if adapter:
            output[end], bias[end] = adapter.tensors["end.weight"], adapter.tensors["end.bias"][0]
        yield "bias", bias
        yield from _packed("vocabulary", output)

    context = (converted := Converted(tensors.identity)).arrays("kernel-stock", stock)
    if adapter:
        converted = Converted((tensors.identity, adapter.digest))
    merged = converted.arrays("kernel-merged", lambda: products(adapter)) if adapter else {}
    return context, context | merged | converted.arrays("kernel-head", head)


def _packed(name: str, weight: Floats) -> Named:
    return zip((f"{name}.levels", f"{name}.scales"), pack(weight), strict=True)
