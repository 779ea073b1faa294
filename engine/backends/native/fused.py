"""ModernBERT in the kernel: one call for all layers, with no torch operator between two products."""

from collections.abc import Iterator, Sequence
from ctypes import Array, addressof, byref, c_int64, c_void_p

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.backends.native import structs, team
from engine.backends.native.structs import SEEN_FLOATS, TILE, Arrays
from engine.backends.pytorch.attention import Canvas, KeysValues
from engine.backends.pytorch.linear import Dense, Linear, Packed
from engine.backends.pytorch.network import Layer, Network

Floats = NDArray[np.float32]


def fits(network: Network) -> bool:
    layers = (*network.context_layers, *network.canvas_layers)
    products = [network.head.vocabulary, *(p for each in layers for p in each.products)]
    shape = network.shape
    return not shape.llama and shape.head_width % 16 == 0 and all(isinstance(p, Packed) for p in products)


class Fused:
    """Its methods do what those of `Network` do."""

    def __init__(self, network: Network) -> None:
        self._network, self._shape, head = network, network.shape, network.head
        self._context_layers, self._canvas_layers = map(
            self._stack, (network.context_layers, network.canvas_layers)
        )
        assert isinstance(head.dense, Dense)
        self._head = structs.Head(
            *map(_address, (head.final_norm, head.dense.weight, head.norm)), _matrix(head.vocabulary)
        )
        self._head.vocabulary.bias = _address(head.bias)
        self._widest = max(max(layer.qkv.outputs, layer.up.outputs) for layer in self._context_layers)
        exponents = np.arange(0, self._shape.head_width, 2) / self._shape.head_width
        self._rates = (np.array(self._shape.thetas)[:, None] ** -exponents).astype(np.float32)

    def encoding(self, tokens: Sequence[int], context: KeysValues) -> Iterator[None]:
        arrays, places = Arrays(), np.arange(len(tokens))
        canvas = self._canvas(arrays, context, places, places)
        work = self._pass(arrays, self._embed(tokens), [canvas])
        last = len(self._context_layers) - 1
        for depth in range(last + 1):
            self._call("layers", work, self._context_layers, *map(c_int64, (depth, depth + 1, depth == last)))
            yield

    def run(self, canvases: Sequence[Canvas]) -> tuple[Tensor, list[KeysValues]]:
        arrays, described, first = Arrays(), [], 0
        computed = [self._network.room(len(canvas.offsets)) for canvas in canvases]
        for canvas, own in zip(canvases, computed, strict=True):
            hole = canvas.hole
            if canvas.settled is not None:
                own.numpy()[:, :, :, : canvas.settled.shape[3]] = canvas.settled.numpy()
            places, moved = hole.start + np.array(canvas.offsets), hole.stop - np.array(canvas.reach)
            each = self._canvas(arrays, own, places, moved)
            each.context, each.length = _address(hole.context), hole.context.shape[3]
            each.start, each.stop, each.first = hole.start, hole.stop, first
            each.visible = arrays.hold(np.append(canvas.visible.numpy().T, np.zeros(TILE, bool)))
            described.append(each)
            first += each.count
        x = self._embed([token for canvas in canvases for token in canvas.tokens])
        work = self._pass(arrays, x, described)
        self._call("layers", work, self._canvas_layers, *map(c_int64, (0, len(self._canvas_layers), False)))
        return torch.from_numpy(x), computed

    def probabilities(self, states: Tensor, wanted: Sequence[list[int]]) -> Floats:
        arrays, x = Arrays(), states.numpy()[[row for rows in wanted for row in rows]]
        work, out = self._pass(arrays, x, []), np.empty((len(x), self._head.vocabulary.outputs), np.float32)
        self._call("head", work, byref(self._head), c_void_p(out.ctypes.data))
        return out

    def _call(self, name: str, work: structs.Pass, *more: object) -> None:
        # A copy, because a helper that is late for one call still counts itself in.
        own, threads = structs.Pass.from_buffer_copy(work), work.members
        own.members = 0
        team.call(name, byref(own), *more, threads=threads)

    def _embed(self, tokens: Sequence[int]) -> Floats:
        """In numpy: torch would wake threads of its own, which then spin while the kernel needs the cores."""
        network = self._network
        assert network.embedding_norm is not None
        x: Floats = network.embedding.numpy()[np.array(tokens)].astype(np.float32)
        x -= x.mean(1, keepdims=True)
        x *= network.embedding_norm.numpy() / np.sqrt(np.square(x).mean(1, keepdims=True) + self._shape.eps)
        return x

    def _canvas(
        self, arrays: Arrays, own: KeysValues, places: NDArray[np.int64], moved: NDArray[np.int64]
    ) -> structs.Canvas:
        """With no context around it."""
        positions = np.stack([places[-len(moved) :], moved]).astype(np.float32)
        angles = positions[None, :, :, None] * self._rates[:, None, None]
        padding = np.zeros(TILE, int)
        return structs.Canvas(
            own=_address(own),
            settled=len(places) - len(moved),
            count=len(moved),
            places=arrays.hold(np.append(places, padding).astype(np.int32)),
            moved=arrays.hold(np.append(moved, padding).astype(np.int32)),
            rotation=arrays.hold(np.concatenate([np.cos(angles), np.sin(angles)], 3)),
        )

    def _pass(self, arrays: Arrays, x: Floats, canvases: Sequence[structs.Canvas]) -> structs.Pass:
        shape, rows, threads = self._shape, len(x), team.threads()
        keys = max((each.length + each.settled + each.count for each in canvases), default=0)
        room = max(self._widest, shape.head_width * (TILE + 8) + (keys + 8) * SEEN_FLOATS)
        room += -room % 16
        listed = (structs.Canvas * len(canvases))(*canvases)
        arrays.hold(np.frombuffer(memoryview(listed), np.uint8))
        return structs.Pass(
            x=arrays.hold(x),
            wide=arrays.room(4 * rows * self._widest),
            mixed=arrays.room(4 * rows * shape.width),
            quantized=arrays.quantized(rows, self._widest),
            canvases=addressof(listed),
            tiles=sum(-(-each.count // TILE) for each in canvases),
            heads=shape.heads,
            head_width=shape.head_width,
            window=shape.window,
            room=arrays.room(4 * room * threads),
            room_size=room,
            members=threads,
            eps=shape.eps,
        )

    def _stack(self, layers: Sequence[Layer]) -> Array[structs.Layer]:
        described = [
            structs.Layer(
                _address(each.attention_norm), _address(each.mlp_norm), *map(_matrix, each.products), local
            )
            for each, local in zip(layers, self._shape.local, strict=True)
        ]
        return (structs.Layer * len(layers))(*described)


def _matrix(product: Linear) -> structs.Matrix:
    assert isinstance(product, Packed)
    return product.matrix


def _address(tensor: Tensor | None) -> int | None:
    if tensor is None:
        return None
    assert tensor.dtype == torch.float32 and tensor.is_contiguous()
    return tensor.data_ptr()
