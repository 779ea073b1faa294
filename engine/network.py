"""ModernBERT's forward pass in two halves: encode a context once, then run small canvases against it.

Shapes: S context tokens, T canvas rows, P settled rows, H heads, D a head's width, W = H * D.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from engine.errors import Stopped
from engine.linear import Linear

KeysValues = list[tuple[Tensor, Tensor]]
"""For each layer: rotated keys and values, [H, tokens, D] each."""


@dataclass(frozen=True)
class Shape:
    heads: int
    width: int
    window: int
    """How far a local layer sees to either side."""
    local: tuple[bool, ...]
    thetas: dict[bool, float]
    """The rotary base of local (True) and global layers."""
    eps: float


@dataclass(frozen=True)
class Layer:
    attention_norm: Tensor | None
    qkv: Linear
    out: Linear
    mlp_norm: Tensor
    up: Linear
    down: Linear


@dataclass(frozen=True)
class Head:
    final_norm: Tensor
    dense: Linear
    norm: Tensor
    vocabulary: Linear
    bias: Tensor


@dataclass(frozen=True)
class Hole:
    """An encoded context, in which the placeholder tokens [start, stop) stand for the missing span."""

    context: KeysValues
    start: int
    stop: int


@dataclass(frozen=True)
class Canvas:
    """Rows to compute inside a hole."""

    hole: Hole
    tokens: Sequence[int]
    offsets: Sequence[int]
    """The distance from the hole's start, of the P settled rows and then of the T new ones."""
    reach: Sequence[int]
    """How far off each new row sees the suffix. This is how a hole can be of unknown length."""
    visible: Tensor
    """[T, P + T]: which rows each new row attends to, besides the context."""
    settled: KeysValues | None = None


@dataclass(frozen=True)
class Network:
    shape: Shape
    embedding: Tensor
    embedding_norm: Tensor
    context_layers: Sequence[Layer]
    canvas_layers: Sequence[Layer]
    """The same as `context_layers`, unless there is an adapter: it acts on the canvas alone."""
    head: Head

    @property
    def device(self) -> torch.device:
        return self.embedding.device

    def encode(self, tokens: Sequence[int], stop: Callable[[], bool] = lambda: False) -> KeysValues:
        """Every layer's keys and values for a whole sequence."""
        context: KeysValues = []
        with torch.no_grad():
            for _ in self._sweep(tokens, context):
                if stop():
                    raise Stopped
                if len(context) == len(self.context_layers):  # nothing reads the last layer's output
                    break
        return context

    def whole(self, tokens: Sequence[int]) -> tuple[Tensor, KeysValues]:
        """The ordinary forward pass, with no adapter: the last states [S, W], and what `encode` gives."""
        context: KeysValues = []
        return [*self._sweep(tokens, context)][-1], context

    def _sweep(self, tokens: Sequence[int], context: KeysValues) -> Iterator[Tensor]:
        """Yields the states whenever a layer's keys and values have joined `context`, and at the end."""
        x = self._embed(tokens)  # [S, W]
        positions = torch.arange(len(tokens), device=self.device)
        near = _bias((positions[:, None] - positions).abs() <= self.shape.window)
        rotations = {local: self._rotation(positions, local) for local in (False, True)}
        for layer, local in zip(self.context_layers, self.shape.local, strict=True):
            q, k, v = self._project(layer, x)
            q, k = _rotate(q, rotations[local]), _rotate(k, rotations[local])
            context.append((k, v.contiguous()))
            yield x
            mixed = F.scaled_dot_product_attention(q[None], k[None], v[None], near if local else None)
            x = self._feed(layer, x, mixed[0])
        yield x

    def run(self, canvases: Sequence[Canvas]) -> tuple[Tensor, list[KeysValues]]:
        """One pass. Returns the states [sum of T, W], and each canvas's keys and values (P + T rows)."""
        x = self._embed([token for canvas in canvases for token in canvas.tokens])
        sizes = [len(canvas.tokens) for canvas in canvases]
        views = {local: [_View(self, canvas, local) for canvas in canvases] for local in (False, True)}
        rows: list[KeysValues] = [[] for _ in canvases]
        for depth, (layer, local) in enumerate(zip(self.canvas_layers, self.shape.local, strict=True)):
            mixed = []
            for view, qkv, kept in zip(
                views[local], self._project(layer, x).split(sizes, 2), rows, strict=True
            ):
                attended, keys, values = view.attend(depth, qkv)
                mixed.append(attended)
                kept.append((keys, values))
            x = self._feed(layer, x, mixed[0] if len(mixed) == 1 else torch.cat(mixed, 1))
        return x, rows

    def features(self, states: Tensor) -> Tensor:
        """What the output embedding is multiplied with: [rows, W]."""
        return self._norm(F.gelu(self.head.dense(self._norm(states, self.head.final_norm))), self.head.norm)

    def logits(self, states: Tensor) -> Tensor:
        return self.head.vocabulary(self.features(states)) + self.head.bias

    def _embed(self, tokens: Sequence[int]) -> Tensor:
        return self._norm(
            self.embedding[torch.tensor(tokens, device=self.device)].float(), self.embedding_norm
        )

    def _norm(self, x: Tensor, weight: Tensor | None) -> Tensor:
        return x if weight is None else torch.layer_norm(x, (self.shape.width,), weight, None, self.shape.eps)

    def _project(self, layer: Layer, x: Tensor) -> Tensor:
        qkv = layer.qkv(self._norm(x, layer.attention_norm))
        return qkv.view(len(x), 3, self.shape.heads, -1).permute(1, 2, 0, 3)  # [3, H, rows, D]

    def _feed(self, layer: Layer, x: Tensor, mixed: Tensor) -> Tensor:
        x = x + layer.out(mixed.transpose(0, 1).reshape(x.shape))
        value, gate = layer.up(self._norm(x, layer.mlp_norm)).chunk(2, 1)
        return x + layer.down(F.gelu(value.contiguous()) * gate)

    def _rotation(self, positions: Tensor, local: bool) -> tuple[Tensor, Tensor]:
        width = self.shape.width // self.shape.heads
        rates = self.shape.thetas[local] ** -(torch.arange(0, width, 2, device=self.device) / width)
        angles = positions[..., None] * rates
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1)


class _View:
    """What one canvas sees in the layers of one kind, local or global."""

    def __init__(self, network: Network, canvas: Canvas, local: bool) -> None:
        hole, device, count = canvas.hole, network.device, len(canvas.tokens)
        length = hole.context[0][0].shape[1]
        window = network.shape.window if local else length + max(canvas.offsets) + max(canvas.reach)
        self.canvas = canvas
        self.before = slice(max(0, hole.start - window), hole.start)
        self.after = slice(hole.stop, min(length, hole.stop + window))

        every = hole.start + torch.tensor(canvas.offsets, device=device)
        own = every[-count:]
        # Rotary attention depends on distance alone: to move the suffix, rotate the queries a second time.
        moved = hole.stop - torch.tensor(canvas.reach, device=device)
        cos, sin = network._rotation(torch.stack([own, moved, own])[:, None], local)  # [3, 1, T, D]
        scale = torch.tensor([cos.shape[-1] ** -0.5] * 2 + [1.0], device=device)[:, None, None, None]
        self.rotation = cos * scale, sin * scale
        self.picks = torch.tensor([0, 0, 1], device=device)

        seen = [
            own[:, None] - torch.arange(self.before.start, self.before.stop, device=device) <= window,
            canvas.visible.to(device) & ((own[:, None] - every).abs() <= window),
            torch.arange(self.after.start, self.after.stop, device=device) - moved[:, None] <= window,
        ]
        self.widths = [part.shape[1] for part in seen]
        self.bias = _bias(torch.cat(seen, 1))

    def attend(self, depth: int, qkv: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        q, q_suffix, k = _rotate(qkv.index_select(0, self.picks), self.rotation)  # [H, T, D] each
        v = qkv[2]
        if self.canvas.settled is not None:
            old_keys, old_values = self.canvas.settled[depth]
            k, v = torch.cat([old_keys, k], 1), torch.cat([old_values, v], 1)
        keys, values = self.canvas.hole.context[depth]
        scores = [q.bmm(keys[:, self.before].mT), q.bmm(k.mT), q_suffix.bmm(keys[:, self.after].mT)]
        before, inside, after = (torch.cat(scores, 2) + self.bias).softmax(2).split(self.widths, 2)
        mixed = inside.bmm(v).baddbmm(before, values[:, self.before]).baddbmm(after, values[:, self.after])
        return mixed, k, v


def _rotate(x: Tensor, rotation: tuple[Tensor, Tensor]) -> Tensor:
    cos, sin = rotation
    return torch.addcmul(x * cos, x.roll(x.shape[-1] // 2, -1), sin)


def _bias(allowed: Tensor) -> Tensor:
    return torch.zeros(allowed.shape, device=allowed.device).masked_fill_(~allowed, -torch.inf)
