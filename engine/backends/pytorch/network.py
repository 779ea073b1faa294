"""Every bidirectional family in torch's operators: the reference, and what training and GPUs use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.interface import Hole, HoleRows, Probabilities
from engine.backends.pytorch.attention import KeysValues, View, as_bias, rotate, rotation
from engine.backends.pytorch.linear import Linear
from engine.checkpoints.architecture import Shape
from engine.steps import Steps

AttendPacked = Callable[[int, Tensor], Tensor]
"""A layer's number and its queries, keys and values [3, H, rows, D] -> [H, rows, D]"""


@dataclass(frozen=True)
class Layer:
    attention_norm: Tensor | None
    qkv: Linear
    head_norms: tuple[Tensor, ...]
    out: Linear
    mlp_norm: Tensor
    up: Linear
    down: Linear

    @property
    def products(self) -> tuple[Linear, ...]:
        return self.qkv, self.out, self.up, self.down


@dataclass(frozen=True)
class OutputHead:
    """What may be None is ModernBERT's alone."""

    final_norm: Tensor
    dense: Linear | None
    norm: Tensor | None
    vocabulary: Linear
    bias: Tensor | None


@dataclass(frozen=True)
class Network:
    shape: Shape
    embedding: Tensor
    embedding_norm: Tensor | None
    context_layers: Sequence[Layer]
    canvas_layers: Sequence[Layer]
    """The same as `context_layers`, unless there is an adapter: it acts on the canvas alone."""
    head: OutputHead

    @property
    def device(self) -> torch.device:
        return self.embedding.device

    @torch.no_grad()
    def encode(self, tokens: Sequence[int], start: int, stop: int) -> Steps[Hole]:
        context = self.room(len(tokens))
        # Nothing reads the last layer's output, so that is never computed.
        for _ in zip(self.context_layers, self.encoding(tokens, context), strict=False):
            yield
        return Hole(context, start, stop)

    @torch.inference_mode()
    def predict(
        self, canvases: Sequence[HoleRows], wanted: Sequence[list[int]]
    ) -> tuple[Probabilities, list[KeysValues]]:
        states, computed = self.run(canvases)
        return self.probabilities(states, wanted), computed

    def room(self, tokens: int) -> KeysValues:
        """Not filled yet. numpy asks for huge pages, which are far quicker to get and to read."""
        size = len(self.shape.local), 2, self.shape.heads, tokens, self.shape.head_width
        on_cpu = self.device.type == "cpu"
        return (
            torch.from_numpy(np.empty(size, np.float32)) if on_cpu else torch.empty(size, device=self.device)
        )

    def encoding(self, tokens: Sequence[int], context: KeysValues) -> Iterator[Tensor]:
        """The ordinary forward pass, with no adapter, a layer at a time.

        Yields the states [S, W] whenever a layer's keys and values are in `context`, and at the end.
        """
        x = self._embed(torch.tensor(tokens, device=self.device))
        positions = torch.arange(len(tokens), device=self.device)
        near = as_bias((positions[:, None] - positions).abs() <= self.shape.window)
        rotations = {local: rotation(self.shape, positions, local) for local in set(self.shape.local)}
        for depth, (layer, local) in enumerate(zip(self.context_layers, self.shape.local, strict=True)):
            q, k, v = self._project(layer, x)
            q, k, v = rotate(q, rotations[local]), rotate(k, rotations[local]), v.contiguous()
            context[depth, 0], context[depth, 1] = k, v
            yield x
            mixed = F.scaled_dot_product_attention(q[None], k[None], v[None], near if local else None)
            x = self._feed(layer, x, mixed[0])
        yield x

    def run(self, canvases: Sequence[HoleRows]) -> tuple[Tensor, list[KeysValues]]:
        """One pass. Returns the states [sum of T, W], and each canvas's keys and values (P + T rows)."""
        sizes = [len(canvas.tokens) for canvas in canvases]
        views = {
            local: [View(self.shape, canvas, local, self.device) for canvas in canvases]
            for local in set(self.shape.local)
        }
        rows = [self.room(len(canvas.offsets)) for canvas in canvases]

        def attend(depth: int, qkv: Tensor) -> Tensor:
            seen = views[self.shape.local[depth]]
            if len(canvases) == 1:
                return seen[0].attend(depth, qkv, rows[0])
            parts = zip(seen, qkv.split(sizes, 2), rows, strict=True)
            return torch.cat([view.attend(depth, part, kept) for view, part, kept in parts], 1)

        tokens = [token for canvas in canvases for token in canvas.tokens]
        return self.canvas_pass(torch.tensor(tokens, device=self.device), attend), rows

    def canvas_pass(self, tokens: Tensor, attend: AttendPacked) -> Tensor:
        x = self._embed(tokens)
        for depth, layer in enumerate(self.canvas_layers):
            x = self._feed(layer, x, attend(depth, self._project(layer, x)))
        return x

    def features(self, states: Tensor) -> Tensor:
        """What the output embedding is multiplied with: [rows, W]."""
        x = self._norm(states, self.head.final_norm)
        return self._norm(F.gelu(self.head.dense(x)), self.head.norm) if self.head.dense else x

    def logits(self, features: Tensor) -> Tensor:
        logits = self.head.vocabulary(features)
        return logits if self.head.bias is None else logits.add_(self.head.bias)

    def probabilities(self, states: Tensor, wanted: Sequence[list[int]]) -> Probabilities:
        """At several canvases' rows. Each by itself: an fp32 product rounds differently for more rows."""
        features = torch.cat([self.features(states[rows]) for rows in wanted])
        return self.logits(features).softmax(1).cpu().numpy()

    def _embed(self, tokens: Tensor) -> Tensor:
        return self._norm(self.embedding[tokens].float(), self.embedding_norm)

    def _norm(self, x: Tensor, weight: Tensor | None) -> Tensor:
        if weight is None:
            return x
        if self.shape.llama:
            return F.rms_norm(x, weight.shape, weight, self.shape.eps)
        return torch.layer_norm(x, weight.shape, weight, None, self.shape.eps)

    def _project(self, layer: Layer, x: Tensor) -> Tensor:
        shape = self.shape
        qkv = layer.qkv(self._norm(x, layer.attention_norm))
        if shape.key_heads != shape.heads:
            qkv = qkv.view(len(x), -1, shape.head_width).index_select(1, self._shared_heads)
        qkv = qkv.view(-1, 3, shape.heads, shape.head_width).permute(1, 2, 0, 3)
        if layer.head_norms:
            qkv = torch.stack([*map(self._norm, qkv, layer.head_norms), qkv[2]])
        return qkv

    @cached_property
    def _shared_heads(self) -> Tensor:
        """Gives each query head a copy of the key and the value that it shares with others."""
        heads, key_heads = torch.arange(self.shape.heads, device=self.device), self.shape.key_heads
        keys = len(heads) + heads // (len(heads) // key_heads)
        return torch.cat([heads, keys, keys + key_heads])

    def _feed(self, layer: Layer, x: Tensor, mixed: Tensor) -> Tensor:
        x = x + layer.out(mixed.transpose(0, 1).flatten(1))
        gate, value = layer.up(self._norm(x, layer.mlp_norm)).chunk(2, 1)
        return x + layer.down((F.silu(gate) if self.shape.llama else F.gelu(gate.contiguous())) * value)
