"""Converts a Llama's weights for the kernel, with numpy alone.

A few channels of its activations are a hundred times the rest, and would leave the others no int8 levels.
Three things keep int8 close to fp32:

- Each input channel is scaled so that activations and weights share the difficulty (SmoothQuant). Their
  sizes are measured here, in a pass over a short sample.
- Every 64 channels are mixed by a Hadamard matrix, which spreads a large value over all of them (QuaRot).
- The first token, whose activations are the largest of all, is computed here in fp32, once.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.backends.native import matrices
from engine.backends.native.matrices import Floats
from engine.checkpoints.architecture import PRODUCTS, Shape
from engine.checkpoints.tensors import Weights

VERSION = 1
"""Of the conversion, which is cached."""
GROUP = 64
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * 6)
_CHUNK = 2048
"""Rows that are converted at a time, to keep memory low."""


def projection(weight: Floats, sizes: Floats | None = None) -> dict[str, NDArray[Any]]:
    """`sizes` is the root mean square of each input channel."""
    outputs, inputs = weight.shape
    scaling = np.ones(inputs, np.float32)
    if sizes is not None:
        own = np.sqrt(np.einsum("oi,oi->i", weight, weight) / outputs)
        scaling = np.sqrt((sizes + 0.3 * np.median(sizes) + 1e-8) / (own + 1e-8)).astype(np.float32)
    packed = []
    for first in range(0, outputs, _CHUNK):
        scaled = weight[first : first + _CHUNK] * scaling
        packed.append(matrices.pack((scaled.reshape(-1, GROUP) @ (_HADAMARD / GROUP)).reshape(-1, inputs)))
    levels, scales = map(np.concatenate, zip(*packed, strict=True))
    return {"levels": levels, "scales": scales, "smoothing": 1 / scaling}


def convert(weights: Weights, sample: Sequence[int]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Every array that the kernel needs, by name. `sample` is some ordinary code, after the first token."""
    weight, names, shape = weights.weight, weights.names, weights.shape

    def product(
        key: str, matrix: Floats, bias: Floats | None, x: Floats
    ) -> Iterator[tuple[str, NDArray[Any]]]:
        parts = projection(matrix, np.sqrt(np.square(x[1:]).mean(0)))
        yield from ((f"{key}.{part}", array) for part, array in parts.items())
        if bias is not None:
            yield f"{key}.bias", bias

    embedding = weight(names.embedding)
    yield "embedding", embedding.astype(np.float16)
    x = embedding[list(sample)]
    del embedding
    for depth in range(len(shape.local)):
        norms = {key: weight(getattr(names, key).format(depth)) for key in ("attention_norm", "mlp_norm")}
        yield from ((f"{depth}.{key}", norm) for key, norm in norms.items())
        y = _normalized(x, norms["attention_norm"], shape.eps)
        for key in PRODUCTS:
            name = getattr(names, key).format(depth)
            matrix, bias = weight(name), weights.bias(name)
            yield from product(f"{depth}.{key}", matrix, bias, y)
            y = y @ matrix.T + (0 if bias is None else bias)
            if key == "qkv":
                yield f"{depth}.sink", y[0, shape.heads * shape.head_width :].astype(np.float16)
                y = _attended(y, shape)
            elif key == "up":
                gate, value = np.split(y, 2, 1)
                y = gate * (1 + np.tanh(gate / 2)) / 2 * value
            else:
                x = x + y
                y = _normalized(x, norms["mlp_norm"], shape.eps)

    norm, outputs = weight(names.final_norm), weight(names.output)
    yield "final_norm", norm
    if names.output != names.embedding:
        yield "outputs", outputs.astype(np.float16)
    # What all rows share changes no probability, and would use up their levels.
    centre = outputs.mean(0)
    yield "centre", centre
    outputs -= centre
    yield from product("vocabulary", outputs, None, _normalized(x, norm, shape.eps))


def rotation(shape: Shape, positions: NDArray[np.integer[Any]]) -> Floats:
    """[rows, D]: cosines, then sines."""
    angles = positions[:, None] * shape.thetas[0] ** -(np.arange(0, shape.head_width, 2) / shape.head_width)
    return np.concatenate([np.cos(angles), np.sin(angles)], 1, dtype=np.float32)


def _normalized(x: Floats, weight: Floats, eps: float) -> Floats:
    normalized: Floats = x * weight / np.sqrt(np.square(x).mean(1, keepdims=True) + np.float32(eps))
    return normalized


def _attended(qkv: Floats, shape: Shape) -> Floats:
    rows, width = len(qkv), shape.head_width
    heads = qkv.reshape(rows, -1, width).transpose(1, 0, 2)
    cos, sin = np.split(rotation(shape, np.arange(rows)), 2, 1)
    a, b = np.split(heads[: -shape.key_heads], 2, 2)
    q, k = np.split(np.concatenate([a * cos - b * sin, b * cos + a * sin], 2), [shape.heads])
    k, v = (each.repeat(shape.heads // shape.key_heads, 0) for each in (k, heads[-shape.key_heads :]))
    scores = np.where(np.tri(rows, dtype=bool), q @ k.mT * width**-0.5, -np.inf)
    weights = np.exp(scores - scores.max(2, keepdims=True))
    mixed: Floats = (weights / weights.sum(2, keepdims=True) @ v).transpose(1, 0, 2).reshape(rows, -1)
    return mixed
