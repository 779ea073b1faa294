"""ModernBERT in the kernel: one call for all layers, with no Python between two products."""

from collections.abc import Sequence
from ctypes import Array, addressof, byref, c_int64, c_void_p, sizeof
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.backends.interface import Canvas, Hole, Probabilities
from engine.backends.native import matrices, modernbert_weights, team
from engine.backends.native.matrices import Floats, address
from engine.backends.native.modernbert_weights import PRODUCTS, Stored
from engine.backends.native.structs import (
    SEEN_FLOATS,
    TILE,
    Arrays,
    CanvasStruct,
    HeadStruct,
    LayerStruct,
    Matrix,
    PassStruct,
    StretchStruct,
)
from engine.checkpoints import architecture
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.download import Checkpoint
from engine.steps import Steps

_KEYS, _REST = 1, 2
"""The two halves of a layer, as in modernbert.c."""
_PAIRS_A_STEP = 2**19
"""Of a query and a key. It keeps a step through the longest context to some tens of milliseconds."""


def fits(checkpoint: Checkpoint) -> bool:
    if checkpoint.family.layers != "modernbert" or not team.library():
        return False
    config = checkpoint.config
    head_width = architecture.shape(checkpoint.name, "modernbert", config).head_width
    return all(size % 16 == 0 for size in (head_width, config["intermediate_size"], config["vocab_size"]))


@dataclass(frozen=True)
class _Encoded:
    """What a canvas can see of a context: in a local layer, only the tokens near the hole."""

    length: int
    stretches: Array[StretchStruct]
    kept: list[Floats]
    """What they point into; [2, H, tokens, D] for each layer."""


class NativeModernBert:
    def __init__(self, checkpoint: Checkpoint, adapter: Adapter | None, end: int) -> None:
        self._shape = shape = architecture.shape(checkpoint.name, "modernbert", checkpoint.config)
        self._weights = _, weights = modernbert_weights.load(checkpoint, len(shape.local), adapter, end)
        self._context_layers, self._canvas_layers = map(self._stack, self._weights)
        self._head = HeadStruct(
            *(address(weights[name]) for name in ("final_norm", "dense", "norm")),
            _matrix(weights, "vocabulary", weights["bias"]),
        )
        self._widest = max(3 * shape.width, self._canvas_layers[0].up.outputs)
        exponents = np.arange(0, shape.head_width, 2) / shape.head_width
        self._rates = (np.array(shape.thetas)[:, None] ** -exponents).astype(np.float32)

    def encode(self, tokens: Sequence[int], start: int, stop: int) -> Steps[Hole]:
        shape, length, arrays = self._shape, len(tokens), Arrays()
        encoded, x = self._room_for(length, start, stop), self._embed(tokens)
        whole = np.empty((2, shape.heads, length, shape.head_width), np.float32)
        qkv = np.empty((length, 3 * shape.width), np.float32)

        size, places = min(length, _PAIRS_A_STEP // length // TILE * TILE or TILE), np.arange(length)
        chunks = [
            self._canvas(arrays, whole, places, places[first : first + size], first)
            for first in range(0, length, size)
        ]
        work = self._pass(arrays, x[:size], chunks[:1])

        def run(depth: int, chunk: CanvasStruct, halves: int) -> None:
            work.x, work.qkv = address(x[chunk.settled :]), address(qkv[chunk.settled :])
            work.canvases, work.quantized.rows, work.tiles = addressof(chunk), chunk.count, _tiles(chunk)
            layer = byref(self._context_layers, depth * sizeof(LayerStruct))
            self._call("layers", work, layer, c_int64(1), c_int64(halves))

        for depth, (stretch, kept) in enumerate(zip(encoded.stretches, encoded.kept, strict=True)):
            own = kept if stretch.length == length else whole
            halves = [_KEYS | _REST] if size == length else [_KEYS, _REST]  # every key before any query
            for half in [_KEYS] if depth == len(shape.local) - 1 else halves:
                for chunk in chunks:
                    chunk.own = address(own)
                    run(depth, chunk, half)
                    yield
            if own is whole:
                kept[:] = whole[:, :, stretch.first : stretch.first + stretch.length]
        return Hole(encoded, start, stop)

    def predict(
        self, canvases: Sequence[Canvas], wanted: Sequence[list[int]]
    ) -> tuple[Probabilities, list[Floats]]:
        states, computed = self._run(canvases)
        arrays, x = Arrays(), states[[row for rows in wanted for row in rows]]
        work, out = self._pass(arrays, x, []), np.empty((len(x), self._head.vocabulary.outputs), np.float32)
        self._call("head", work, byref(self._head), c_void_p(address(out)))
        return out, computed

    def _run(self, canvases: Sequence[Canvas]) -> tuple[Floats, list[Floats]]:
        shape, arrays, described, computed, first = self._shape, Arrays(), [], [], 0
        for canvas in canvases:
            hole, rows, settled = canvas.hole, len(canvas.offsets), len(canvas.offsets) - len(canvas.tokens)
            own = np.empty((len(shape.local), 2, shape.heads, rows, shape.head_width), np.float32)
            if settled:
                own[:, :, :, :settled] = canvas.settled
            places, moved = hole.start + np.array(canvas.offsets), hole.stop - np.array(canvas.reach)
            each = self._canvas(arrays, own, places, moved, settled)
            each.context, each.length = addressof(hole.context.stretches), hole.context.length
            each.start, each.stop, each.first = hole.start, hole.stop, first
            each.visible = arrays.hold(np.append(canvas.visible.T, np.zeros(TILE, bool)))
            described.append(each)
            computed.append(own)
            first += each.count
        x = self._embed([token for canvas in canvases for token in canvas.tokens])
        work = self._pass(arrays, x, described)
        self._call("layers", work, self._canvas_layers, c_int64(len(shape.local)), c_int64(_KEYS | _REST))
        return x, computed

    def _call(self, name: str, work: PassStruct, *more: object) -> None:
        # A copy, because a helper that is late for one call still counts itself in.
        own, threads = PassStruct.from_buffer_copy(work), work.members
        own.members = 0
        team.call(name, byref(own), *more, threads=threads)

    def _embed(self, tokens: Sequence[int]) -> Floats:
        weights = self._weights[0]
        x: Floats = weights["embedding"][np.array(tokens)].astype(np.float32)
        x -= x.mean(1, keepdims=True)
        x *= weights["embedding_norm"] / np.sqrt(np.square(x).mean(1, keepdims=True) + self._shape.eps)
        return x

    def _room_for(self, length: int, start: int, stop: int) -> _Encoded:
        """In one piece: numpy then asks for huge pages, which are far quicker to get and to read."""
        shape = self._shape
        near = range(max(0, start - shape.window), min(length, stop + shape.window))
        seen = [near if local else range(length) for local in shape.local]
        ends = np.cumsum([2 * shape.width * len(tokens) for tokens in seen])
        parts = np.split(np.empty(ends[-1], np.float32), ends[:-1])
        kept = [part.reshape(2, shape.heads, -1, shape.head_width) for part in parts]
        stretches = [
            StretchStruct(address(part), tokens.start, len(tokens))
            for part, tokens in zip(kept, seen, strict=True)
        ]
        return _Encoded(length, (StretchStruct * len(kept))(*stretches), kept)

    def _canvas(
        self, arrays: Arrays, own: Floats, places: NDArray[np.int64], moved: NDArray[np.int64], settled: int
    ) -> CanvasStruct:
        """The rows from `settled` on that `moved` has places for, with no context around them."""
        positions = np.stack([places[settled : settled + len(moved)], moved]).astype(np.float32)
        angles = positions[None, :, :, None] * self._rates[:, None, None]
        padding = np.zeros(TILE, int)
        return CanvasStruct(
            own=address(own),
            rows=len(places),
            settled=settled,
            count=len(moved),
            places=arrays.hold(np.append(places, padding).astype(np.int32)),
            moved=arrays.hold(np.append(moved, padding).astype(np.int32)),
            rotation=arrays.hold(np.concatenate([np.cos(angles), np.sin(angles)], 3)),
        )

    def _pass(self, arrays: Arrays, x: Floats, canvases: Sequence[CanvasStruct]) -> PassStruct:
        shape, rows, threads = self._shape, len(x), team.threads()
        keys = max((each.length + each.rows for each in canvases), default=0)
        room = max(self._widest, shape.head_width * (TILE + 8) + (keys + 8) * SEEN_FLOATS)
        room += -room % 16
        listed = (CanvasStruct * len(canvases))(*canvases)
        arrays.hold(np.frombuffer(memoryview(listed), np.uint8))
        wide = arrays.room(4 * rows * self._widest)
        return PassStruct(
            x=arrays.hold(x),
            qkv=wide,
            wide=wide,
            mixed=arrays.room(4 * rows * shape.width),
            quantized=arrays.quantized(rows, self._widest),
            canvases=addressof(listed),
            tiles=sum(map(_tiles, canvases)),
            heads=shape.heads,
            head_width=shape.head_width,
            window=shape.window,
            room=arrays.room(4 * room * threads),
            room_size=room,
            members=threads,
            eps=shape.eps,
        )

    def _stack(self, weights: Stored) -> Array[LayerStruct]:
        described = [
            LayerStruct(
                *(address(weights.get(f"{depth}.{name}")) for name in ("attention_norm", "mlp_norm")),
                *(_matrix(weights, f"{depth}.{name}") for name in PRODUCTS),
                local,
            )
            for depth, local in enumerate(self._shape.local)
        ]
        return (LayerStruct * len(described))(*described)


def _matrix(weights: Stored, name: str, bias: Floats | None = None) -> Matrix:
    return matrices.matrix(weights[f"{name}.levels"], weights[f"{name}.scales"], bias)


def _tiles(canvas: CanvasStruct) -> int:
    return -(-int(canvas.count) // TILE)
