"""Llama and Qwen2 layers in the kernel: one call a pass, from the embeddings to the probabilities."""

import math
import mmap
from collections.abc import Mapping, Sequence
from ctypes import Structure, addressof, byref, c_double, c_int64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.backends.causal import BLOCK, PRODUCTS, SINK, CausalCanvas, Outputs, outputs_of
from engine.backends.native import team
from engine.backends.native.llama_weights import GROUP, VERSION, rotation
from engine.backends.native.matrices import Floats
from engine.backends.native.structs import Arrays, Matrix, Quantized, fields
from engine.checkpoints.adapter import Adapter, AdapterTensor
from engine.checkpoints.architecture import Shape, TensorNames
from engine.checkpoints.converted import Converted, Named, release

Parts = Mapping[str, NDArray[Any]]
"""What `llama_weights.convert` gave."""
_QUERIES, _RANKS = 6, 8
"""As in llama.h, and the most in llama.c."""
_RELEASE_EVERY = 8
"""Passes. Each reads a few rows of the embedding, but the system maps dozens of neighbours with every one."""


class _Projection(Structure):
    _fields_ = fields(Matrix, "matrix") + fields(c_void_p, "smoothing a b")


class _Layer(Structure):
    _fields_ = fields(c_void_p, "attention_norm mlp_norm") + fields(_Projection, "qkv out up down")


class _Llama(Structure):
    _fields_ = (
        *fields(c_void_p, "layers final_norm"),
        *fields(_Projection, "vocabulary"),
        *fields(c_void_p, "outputs centre"),
        *fields(c_int64, "heads key_heads head_width depth rank"),
        *fields(c_double, "eps"),
    )


class _Rows(Structure):
    _fields_ = fields(c_void_p, "keys values visible") + fields(c_int64, "slots first count")


class _Pass(Structure):
    _fields_ = (
        *fields(c_void_p, "x wide mixed"),
        *fields(Quantized, "quantized asked"),
        *fields(c_void_p, "canvases slots wanted roles rotation probabilities room"),
        *fields(c_int64, "room_size members tiles"),
    )


@dataclass(frozen=True, eq=False)
class NativeCache:
    keys: NDArray[np.float16]
    """[L, key heads, slots / BLOCK, D, BLOCK]"""
    values: NDArray[np.float16]
    """[L, key heads, slots, D]"""


def fits(shape: Shape, config: Mapping[str, Any]) -> bool:
    inputs = shape.width, shape.heads * shape.head_width, config["intermediate_size"]
    return (
        team.library() is not None
        and not any(size % GROUP for size in inputs)
        and shape.head_width % 16 == config["vocab_size"] % 16 == 0
    )


class NativeLlama:
    """A `CausalBackend`."""

    def __init__(self, shape: Shape, names: TensorNames, converted: Parts, adapter: Adapter | None) -> None:
        threads = team.threads()
        self.description = f"cpu, int8, {threads} thread{'s' * (threads > 1)}"
        self._shape, self._threads, self.embedding = shape, threads, converted["embedding"]
        self._passes = 0
        self._masks = adapter.tensors["masks"] if adapter else self.embedding[:0]
        depths = range(len(shape.local))
        sinks = np.stack([converted[f"{depth}.sink"] for depth in depths])
        self._sink = sinks.reshape(len(depths), 2, shape.key_heads, shape.head_width)
        arrays = Arrays()
        adapted = {
            f"{depth}.{key}": getattr(names, key).format(depth) for depth in depths for key in PRODUCTS
        }
        rank = adapter.rank + -adapter.rank % _RANKS if adapter else 0
        factors = _factors(adapter, rank, adapted, converted) if adapter else {}

        def product(key: str) -> _Projection:
            found = _projection(arrays, converted, f"{key}.")
            if f"{key}.a" in factors:
                found.a, found.b = arrays.hold(factors[f"{key}.a"]), arrays.hold(factors[f"{key}.b"])
            return found

        layers = (_Layer * len(depths))()
        for depth in depths:
            layers[depth] = _Layer(
                *(arrays.hold(converted[f"{depth}.{key}"]) for key in ("attention_norm", "mlp_norm")),
                *(product(f"{depth}.{key}") for key in PRODUCTS),
            )
        self._widest = max(layers[0].qkv.matrix.outputs, layers[0].up.matrix.outputs)
        self._model = _Llama(
            addressof(layers),
            arrays.hold(converted["final_norm"]),
            product("vocabulary"),
            arrays.hold(converted.get("outputs", self.embedding)),
            arrays.hold(converted["centre"]),
            *(shape.heads, shape.key_heads, shape.head_width, len(depths), rank),
            shape.eps,
        )
        self._model.held = arrays, layers  # a late thread still holds the struct, and reads the layers' sizes

    def cache(self, slots: int) -> NativeCache:
        planes, width = (len(self._sink), self._shape.key_heads), self._shape.head_width
        keys = _zeros(*planes, slots // BLOCK, width, BLOCK)
        values = _zeros(*planes, slots, width)
        keys[:, :, 0, :, SINK], values[:, :, SINK] = self._sink[:, 0], self._sink[:, 1]
        return NativeCache(keys, values)

    def run(self, canvases: Sequence[CausalCanvas]) -> list[Outputs]:
        shape, arrays, listed = self._shape, Arrays(), (_Rows * len(canvases))()
        rows, tiles = 0, 0
        wanted: list[int] = []
        for at, canvas in enumerate(canvases):
            count, slots = canvas.visible.shape
            held = map(arrays.hold, (canvas.cache.keys, canvas.cache.values, canvas.visible))
            listed[at] = _Rows(*held, slots, rows, count)
            wanted += (rows + row for row in canvas.wanted)
            rows += count
            tiles += -(-count * shape.heads // shape.key_heads // _QUERIES)

        def joined(field: str) -> NDArray[Any]:
            return np.concatenate([getattr(canvas, field) for canvas in canvases])

        tokens = joined("tokens")
        x = self.embedding[np.maximum(tokens, 0)].astype(np.float32)
        x[tokens < 0] = self._masks[-1 - tokens[tokens < 0]]
        out = np.empty((len(wanted), len(self.embedding)), np.float32)
        mixed = np.empty(rows * max(shape.width, shape.heads * shape.head_width), np.float32)
        longest = max(each.slots for each in listed)
        room = max(self._widest, (longest + shape.head_width) * (_QUERIES + 1) + 16)
        room += -room % 16
        work = _Pass(
            arrays.hold(x),
            arrays.room(4 * rows * self._widest),
            arrays.hold(mixed),
            arrays.quantized(rows, self._widest),
            arrays.quantized(len(wanted), shape.width),
            addressof(listed),
            arrays.hold(joined("slots")),
            arrays.hold(np.array(wanted, np.int32)),
            arrays.hold(joined("roles")),
            arrays.hold(rotation(shape, joined("positions"))),
            arrays.hold(out),
            arrays.room(4 * room * self._threads),
            *(room, 0, tiles),
        )
        team.call("llama_pass", byref(work), byref(self._model), threads=self._threads)
        self._passes += 1
        if self._passes % _RELEASE_EVERY == 0:
            release(self.embedding)
        states = mixed[: len(wanted) * shape.width].reshape(-1, shape.width)
        return outputs_of(canvases, Outputs(out, states))


class Product:
    """One converted matrix by itself, for training: [rows, inputs] -> [rows, outputs]."""

    def __init__(self, converted: Parts, prefix: str) -> None:
        self._arrays = Arrays()
        self._projection = _projection(self._arrays, converted, prefix)

    def __call__(self, x: Floats) -> Floats:
        arrays, x = Arrays(), np.array(x, np.float32, order="C")  # the kernel overwrites it
        out = np.empty((len(x), self._projection.matrix.outputs), np.float32)
        arguments = c_void_p(arrays.hold(x)), byref(arrays.quantized(*x.shape)), byref(self._projection)
        team.call("project", *arguments, c_void_p(arrays.hold(out)))
        return out


def _factors(adapter: Adapter, rank: int, names: Mapping[str, str], converted: Parts) -> Parts:
    """As the kernel reads them, mapped like the weights. `names` has the adapter's name for each matrix."""
    shapes = {key: (len(converted[f"{key}.scales"]), len(converted[f"{key}.smoothing"])) for key in names}

    def padded(factor: AdapterTensor) -> NDArray[np.float16]:
        """Zeros bring each half up to `rank` rows."""
        halves = factor.reshape(2, adapter.rank, -1).astype(np.float16)
        return np.pad(halves, ((0, 0), (0, rank - adapter.rank), (0, 0))).reshape(2 * rank, -1)

    def convert() -> Named:
        for key, name in names.items():
            a, b = adapter.factors(name, shapes[key])
            yield f"{key}.a", padded(a)
            yield f"{key}.b", padded(b.T)

    return Converted((adapter.digest, adapter.rank, VERSION, names, shapes)).arrays("factors", convert)


def _zeros(*shape: int) -> NDArray[np.float16]:
    """Only the pages that are written take memory. numpy's own would be huge ones, which all are."""
    return np.frombuffer(mmap.mmap(-1, 2 * math.prod(shape), access=mmap.ACCESS_COPY), np.float16).reshape(
        shape
    )


def _projection(arrays: Arrays, converted: Parts, prefix: str) -> _Projection:
    levels, scales, smoothing = (converted[prefix + part] for part in ("levels", "scales", "smoothing"))
    bias = arrays.hold(converted[prefix + "bias"]) if prefix + "bias" in converted else None
    matrix = Matrix(arrays.hold(levels), arrays.hold(scales), bias, len(smoothing), len(scales))
    return _Projection(matrix, arrays.hold(smoothing))
