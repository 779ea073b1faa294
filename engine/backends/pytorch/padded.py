"""A bidirectional model's pass on a GPU: canvases are padded to one size, so that one attention serves all.

Shapes as in backends/interface.py, and: B canvases, N columns for the context and then the settled rows.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.interface import HoleRows
from engine.backends.pytorch.attention import KeysValues, View, rotate
from engine.backends.pytorch.graphs import GraphRecorder, Graphs, padded_rows
from engine.backends.pytorch.network import Network

_COLUMN_STEP = 256
_MOST_GRAPHS = 12


class Padded(Network):
    def __init__(self, network: Network, record: GraphRecorder | None = None) -> None:
        super().__init__(network.context, network.canvas)
        self._graphs = Graphs(self.device, _MOST_GRAPHS, record)

    def run(self, canvases: Sequence[HoleRows]) -> tuple[Tensor, list[KeysValues]]:
        inputs = self._inputs(canvases)
        states, new = self._forward(*inputs) if canvases[1:] else self._graphs.run(self._forward, *inputs)
        own_states, computed = [], []
        for number, canvas in enumerate(canvases):
            count, settled = len(canvas.tokens), [] if canvas.settled is None else [canvas.settled]
            own_states.append(states[number, :count])
            computed.append(torch.cat([*settled, new[:, :, number, :, :count]], 3))
        return torch.cat(own_states), computed

    def _inputs(self, canvases: Sequence[HoleRows]) -> list[Tensor]:
        """The arguments of `_forward`."""
        shape, batch = self.shape, len(canvases)
        rows = padded_rows(max(len(canvas.tokens) for canvas in canvases))
        ends = [each.hole.context.shape[3] + len(each.offsets) - len(each.tokens) for each in canvases]
        columns = max(ends) + -max(ends) % _COLUMN_STEP
        tokens = torch.zeros(batch, rows, dtype=torch.long)
        past = torch.zeros(
            len(shape.local), 2, batch, shape.heads, columns, shape.head_width, device=self.device
        )
        in_suffix = torch.zeros(batch, 1, columns + rows, 1)
        # The first axis of these two is for global and local layers.
        rotation = torch.zeros(2, 2, 3, batch, 1, rows, shape.head_width)
        bias = torch.full((2, batch, 1, rows, columns + rows), -torch.inf)
        for number, (canvas, end) in enumerate(zip(canvases, ends, strict=True)):
            count, length = len(canvas.tokens), canvas.hole.context.shape[3]
            tokens[number, :count] = torch.tensor(canvas.tokens)
            past[:, :, number, :, :length] = canvas.hole.context
            if canvas.settled is not None:
                past[:, :, number, :, length:end] = canvas.settled
            in_suffix[number, :, canvas.hole.stop : length] = 1
            bias[:, number, :, count:, 0] = 0  # softmax gives NaN for a row that sees nothing
            for local in set(shape.local):
                view, own = View(shape, canvas, local, bias.device), bias[int(local), number, 0, :count]
                rotation[int(local), :, :, number, :, :count] = torch.stack(view.rotation)
                own[:, view.before], inside, own[:, view.after] = view.bias.split_with_sizes(view.widths, 1)
                own[:, length:end], own[:, columns : columns + count] = inside[:, :-count], inside[:, -count:]
        return [each.to(self.device) for each in (tokens, past, in_suffix, rotation, bias)]

    def _forward(
        self, tokens: Tensor, past: Tensor, in_suffix: Tensor, rotation: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The states [B, T, W], and the new keys and values [L, 2, B, H, T, D]."""
        new = []

        def attend(depth: int, qkv: Tensor) -> Tensor:
            kind = int(self.shape.local[depth])
            q, k, v = qkv.unflatten(2, tokens.shape).transpose(1, 2)  # [B, H, T, D] each
            cos, sin = rotation[kind]
            q, q_suffix, k = rotate(torch.stack([q, q, k]), (cos, sin))
            new.append(torch.stack([k, v]))
            keys, values = torch.cat([past[depth], new[-1]], 3)
            # Side by side, each of the two rotations of a query meets only the keys that it is meant for.
            keys = torch.cat([keys * (1 - in_suffix), keys * in_suffix], 3)
            queries = torch.cat([q, q_suffix], 3)
            attended = F.scaled_dot_product_attention(queries, keys, values, bias[kind], scale=1.0)
            return attended.transpose(0, 1).flatten(1, 2)

        return self.canvas_pass(tokens.flatten(), attend).unflatten(0, tokens.shape), torch.stack(new)
