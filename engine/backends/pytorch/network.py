"""Attention for the bidirectional families: a context is encoded once, and canvases attend to it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.interface import Hole, HoleRows, Probabilities
from engine.backends.pytorch.attention import KeysValues, View, as_bias, rotate, rotation
from engine.backends.pytorch.stack import Stack
from engine.steps import Steps

AttendPacked = Callable[[int, Tensor], Tensor]
"""A layer's number and its queries, keys and values [3, H, rows, D] -> [H, rows, D]"""


class Network:
    """A `Backend`. Shapes are named as in backends/interface.py."""

    def __init__(self, context: Stack, canvas: Stack) -> None:
        """The two are the same, unless there is an adapter: it acts on the canvas alone."""
        self.context, self.canvas = context, canvas
        self.shape, self.device = context.shape, context.embedding.device

    @torch.no_grad()
    def encode(self, tokens: Sequence[int], start: int, stop: int) -> Steps[Hole]:
        context = self.room(len(tokens))
        # Nothing reads the last layer's output, so that is never computed.
        for _ in zip(self.shape.local, self.encoding(tokens, context), strict=False):
            yield
        return Hole(context, start, stop)

    @torch.inference_mode()
    def predict(
        self, canvases: Sequence[HoleRows], wanted: Sequence[list[int]]
    ) -> tuple[Probabilities, list[KeysValues]]:
        states, computed = self.run(canvases)
        # Each canvas by itself, since an fp32 product rounds differently for more rows.
        features = torch.cat([self.canvas.features(states[rows]) for rows in wanted])
        return self.canvas.products["output"](features).softmax(1).cpu().numpy(), computed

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
        x = self.context.embed(torch.tensor(tokens, device=self.device))
        positions = torch.arange(len(tokens), device=self.device)
        near = as_bias((positions[:, None] - positions).abs() <= self.shape.window)
        rotations = {local: rotation(self.shape, positions, local) for local in set(self.shape.local)}
        for depth, local in enumerate(self.shape.local):
            q, k, v = _queries_keys_values(self.context, depth, x)
            q, k = rotate(q, rotations[local]), rotate(k, rotations[local])
            context[depth, 0], context[depth, 1] = k, v
            yield x
            attended = F.scaled_dot_product_attention(q[None], k[None], v[None], near if local else None)
            x = self.context.after_attention(depth, x, attended[0])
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
            parts = zip(seen, qkv.split(sizes, 2), rows, strict=True)
            return torch.cat([view.attend(depth, part, kept) for view, part, kept in parts], 1)

        tokens = [token for canvas in canvases for token in canvas.tokens]
        return self.canvas_pass(torch.tensor(tokens, device=self.device), attend), rows

    def canvas_pass(self, tokens: Tensor, attend: AttendPacked) -> Tensor:
        x = self.canvas.embed(tokens)
        for depth in range(len(self.shape.local)):
            x = self.canvas.after_attention(
                depth, x, attend(depth, _queries_keys_values(self.canvas, depth, x))
            )
        return x


def _queries_keys_values(stack: Stack, depth: int, x: Tensor) -> Tensor:
    """[3, H, T, D]: each query head gets a copy of the key and the value that it shares with others."""
    q, k, v = stack.before_attention(depth, x)
    grouped = torch.broadcast_tensors(q.unflatten(0, (len(k), -1)), k[:, None], v[:, None])
    return torch.stack(grouped).flatten(1, 2)
