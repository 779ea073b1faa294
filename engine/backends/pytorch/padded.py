"""The canvas pass for a GPU, where launching a kernel costs more than running it.

Canvases are padded to one size, so that one fused attention serves them all. A lone canvas is padded to one
of a few sizes, for each of which the whole pass is recorded as a CUDA graph.

Shapes as in backends/interface.py, and: B canvases, N columns for the context and then the settled rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.interface import HoleRows, Probabilities
from engine.backends.pytorch.attention import KeysValues, View, rotate
from engine.backends.pytorch.network import Network

Forward = Callable[[], tuple[Tensor, Tensor]]
"""Gives the states [B * T, W], and the new keys and values [L, 2, B, H, T, D]."""
GraphRecorder = Callable[[Forward], Forward]

_COLUMN_STEP = 256
_MOST_GRAPHS = 12


@dataclass(frozen=True)
class _Inputs:
    tokens: Tensor  # [B, T]
    past: Tensor  # [L, 2, B, H, N, D]
    suffix: Tensor  # [B, 1, N + T, 1]: 1 in the suffix's columns
    rotation: Tensor  # [global and local, cos and sin, 3, B, 1, T, D]
    bias: Tensor  # [global and local, B, 1, T, N + T]


class Padded:
    def __init__(self, network: Network, record: GraphRecorder | None = None) -> None:
        self._network, self._record = network, record
        self._graphs: dict[tuple[int, int], tuple[_Inputs, Forward]] = {}
        self.encode = network.encode

    @torch.inference_mode()
    def predict(
        self, canvases: Sequence[HoleRows], wanted: Sequence[list[int]]
    ) -> tuple[Probabilities, list[KeysValues]]:
        states, computed = self.run(canvases)
        return self._network.probabilities(states, wanted), computed

    def run(self, canvases: Sequence[HoleRows]) -> tuple[Tensor, list[KeysValues]]:
        """As `Network.run`."""
        sizes = [len(canvas.tokens) for canvas in canvases]
        longest = max(c.hole.context.shape[3] + len(c.offsets) - len(c.tokens) for c in canvases)
        size = rows, columns = max(8, 1 << (max(sizes) - 1).bit_length()), longest + -longest % _COLUMN_STEP
        lone = len(canvases) == 1
        inputs, replay = self._graphs[size] if lone and size in self._graphs else (None, None)
        inputs = inputs or self._allocate(len(canvases), rows, columns)
        self._fill(inputs, canvases)
        states, new = replay() if replay else self._forward(inputs)
        if lone and not replay and len(self._graphs) < _MOST_GRAPHS:
            self._try_recording(size, inputs, states)

        computed = []
        for number, (canvas, count) in enumerate(zip(canvases, sizes, strict=True)):
            length = canvas.hole.context.shape[3]
            settled = inputs.past[:, :, number, :, length : length + len(canvas.offsets) - count]
            computed.append(torch.cat([settled, new[:, :, number, :, :count]], 3))
        return torch.cat(
            [part[:count] for part, count in zip(states.split(rows), sizes, strict=True)]
        ), computed

    def _try_recording(self, size: tuple[int, int], inputs: _Inputs, expected: Tensor) -> None:
        """A graph is used only if it gives what the plain launches gave."""
        if self._record:
            try:
                replay = self._record(lambda: self._forward(inputs))
                if (replay()[0] - expected).norm() <= 0.01 * expected.norm():
                    self._graphs[size] = inputs, replay
                    return
            except RuntimeError:
                pass
            self._record = None

    def _allocate(self, count: int, rows: int, columns: int) -> _Inputs:
        shape, device = self._network.shape, self._network.device
        past = (len(shape.local), 2, count, shape.heads, columns, shape.head_width)
        shared = (inputs.past for inputs, _ in self._graphs.values() if inputs.past.shape == past)
        found = next(shared, None)
        return _Inputs(
            tokens=torch.zeros(count, rows, dtype=torch.long, device=device),
            past=torch.zeros(past, device=device) if found is None else found,
            suffix=torch.zeros(count, 1, columns + rows, 1, device=device),
            rotation=torch.zeros(2, 2, 3, count, 1, rows, shape.head_width, device=device),
            bias=torch.zeros(2, count, 1, rows, columns + rows, device=device),
        )

    def _fill(self, inputs: _Inputs, canvases: Sequence[HoleRows]) -> None:
        shape, columns, host = self._network.shape, inputs.past.shape[4], torch.device("cpu")
        bias = torch.full(inputs.bias.shape, -torch.inf)
        rotation, suffix = torch.zeros(inputs.rotation.shape), torch.zeros(inputs.suffix.shape)
        for number, canvas in enumerate(canvases):
            count, length = len(canvas.tokens), canvas.hole.context.shape[3]
            end = length + len(canvas.offsets) - count
            inputs.tokens[number, :count] = torch.tensor(canvas.tokens)
            for start, stop, source in ((0, length, canvas.hole.context), (length, end, canvas.settled)):
                if source is not None:
                    inputs.past[:, :, number, :, start:stop] = source
            suffix[number, :, canvas.hole.stop : length] = 1
            bias[:, number, :, count:, 0] = 0  # a row of padding has to see something
            for local in set(shape.local):
                view, own = View(shape, canvas, local, host), bias[int(local), number, 0, :count]
                rotation[int(local), :, :, number, :, :count] = torch.stack(view.rotation)
                own[:, view.before], inside, own[:, view.after] = view.bias.split_with_sizes(view.widths, 1)
                own[:, length:end], own[:, columns : columns + count] = inside[:, :-count], inside[:, -count:]
        for target, value in ((inputs.bias, bias), (inputs.rotation, rotation), (inputs.suffix, suffix)):
            target.copy_(value)

    def _forward(self, inputs: _Inputs) -> tuple[Tensor, Tensor]:
        new = []

        def attend(depth: int, qkv: Tensor) -> Tensor:
            kind = int(self._network.shape.local[depth])
            q, k, v = qkv.unflatten(2, inputs.tokens.shape).transpose(1, 2)  # [B, H, T, D] each
            cos, sin = inputs.rotation[kind]
            q, q_suffix, k = rotate(torch.stack([q, q, k]), (cos, sin))
            new.append(torch.stack([k, v]))
            keys, values = torch.cat([inputs.past[depth], new[-1]], 3)
            # Side by side, each of the two rotations of a query meets only the keys that it is meant for.
            keys = torch.cat([keys * (1 - inputs.suffix), keys * inputs.suffix], 3)
            queries = torch.cat([q, q_suffix], 3)
            mixed = F.scaled_dot_product_attention(queries, keys, values, inputs.bias[kind], scale=1.0)
            return mixed.transpose(0, 1).flatten(1, 2)

        return self._network.canvas_pass(inputs.tokens.flatten(), attend), torch.stack(new)


def for_gpu(network: Network) -> Padded:
    return Padded(network, partial(cuda_graph, network.device) if network.device.type == "cuda" else None)


def cuda_graph(device: torch.device, forward: Forward) -> Forward:
    with torch.cuda.device(device):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.Stream(), capture_error_mode="thread_local"):
            outputs = forward()

    def replay() -> tuple[Tensor, Tensor]:
        graph.replay()
        return outputs

    return replay
