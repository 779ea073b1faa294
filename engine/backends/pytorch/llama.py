"""Attention for causal models in torch: the kernel's reference, and what GPUs and training use.

Shapes: L layers, T rows, S slots of a cache, H key heads, G query heads to each, D a head's width.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import SINK, CausalCanvas, Outputs, Role, outputs_of
from engine.backends.pytorch.graphs import GraphRecorder, Graphs, padded_rows
from engine.backends.pytorch.stack import Stack as Stack
from engine.checkpoints.adapter import Adapter

_GRAPH_ROWS = 64
_MOST_GRAPHS = 24


class TorchLlama:
    """A `CausalBackend`. A cache is [L, 2, H, S + 1, D]: rows of padding write to its last slot."""

    def __init__(
        self,
        stack: Stack,
        adapter: Adapter | None,
        first_token: int,
        description: str,
        record: GraphRecorder | None = None,
    ) -> None:
        self.description, self.stack, self._first_token = description, stack, first_token
        self._device = device = stack.embedding.device
        if adapter:
            stack.adapter = {
                n: torch.from_numpy(t).to(device, torch.float32) for n, t in adapter.tensors.items()
            }
        self._graphs = Graphs(device, _MOST_GRAPHS, record)

    @cached_property
    def embedding(self) -> NDArray[np.float16]:
        return self.stack.embedding.to("cpu", torch.float16).numpy()

    @torch.inference_mode()
    def cache(self, slots: int) -> Tensor:
        shape = self.stack.shape
        size = len(shape.local), 2, shape.key_heads, slots + 1, shape.head_width
        cache = self.stack.embedding.new_zeros(size)
        rows = torch.tensor([[self._first_token], [SINK], [SINK], [Role.PLAIN]], device=self._device)
        self._states(rows, [(cache, torch.arange(slots, device=self._device)[None] == SINK)])
        return cache

    @torch.inference_mode()
    def run(self, canvases: Sequence[CausalCanvas]) -> list[Outputs]:
        fields = [np.stack([each.tokens, each.positions, each.slots, each.roles]) for each in canvases]
        rows = torch.from_numpy(np.concatenate(fields, 1)).to(self._device, torch.long)
        seen = [(each.cache, torch.from_numpy(each.visible).to(self._device)) for each in canvases]
        if self._graphs.record and len(canvases) == 1 and rows.shape[1] <= _GRAPH_ROWS:
            states = self._replayed(rows, *seen[0])
        else:
            states = self._states(rows, seen)
        firsts = np.cumsum([0, *(len(each.tokens) for each in canvases)]).tolist()
        wanted = [first + row for each, first in zip(canvases, firsts, strict=False) for row in each.wanted]
        features = self.stack.features(states[wanted])
        probabilities = self.stack.products["output"](features).softmax(1)
        return outputs_of(canvases, Outputs(probabilities.cpu().numpy(), features.cpu().numpy()))

    def _states(self, rows: Tensor, seen: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        """`rows` [4, T]: tokens, positions, slots and roles. `seen`: each canvas's cache and `visible`."""
        tokens, positions, slots, roles = rows
        sizes = [len(visible) for _, visible in seen]

        def attend(depth: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            mixed = []
            parts = zip(
                seen, q.split(sizes, 2), torch.stack([k, v]).split(sizes, 2), slots.split(sizes), strict=True
            )
            for (cache, visible), queries, own, places in parts:
                cache[depth].index_copy_(2, places, own.to(cache.dtype))
                keys, values = cache[depth, :, :, None, :-1].expand(-1, -1, q.shape[1], -1, -1)
                mixed.append(F.scaled_dot_product_attention(queries.to(cache.dtype), keys, values, visible))
            return torch.cat(mixed, 2).float()

        return self.stack.states(tokens, positions, roles, attend)

    def _replayed(self, rows: Tensor, cache: Tensor, visible: Tensor) -> Tensor:
        count, slots = visible.shape
        padding = padded_rows(count) - count
        rows, visible = F.pad(rows, (0, padding)), F.pad(visible, (0, 0, 0, padding))
        rows[2, count:], visible[count:, SINK] = slots, True

        def forward(rows: Tensor, visible: Tensor) -> tuple[Tensor]:
            return (self._states(rows, [(cache, visible)]),)

        return self._graphs.run(id(cache), forward, rows, visible)[0][:count]
