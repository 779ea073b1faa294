"""Attention for causal models in torch: the kernel's reference, and what GPUs and training use.

Shapes: L layers, T rows, S slots of a cache, H key heads, G query heads to each, D a head's width.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import SINK, CausalCanvas, Outputs, Role, outputs_of
from engine.backends.pytorch.attention import as_bias
from engine.backends.pytorch.graphs import GraphRecorder, Graphs, padded_rows
from engine.backends.pytorch.stack import Stack as Stack
from engine.checkpoints.adapter import Adapter

_GRAPH_ROWS = 128
_MOST_GRAPHS = 24


class _Part(NamedTuple):
    """What a pass computes against one cache."""

    rows: Tensor
    """[4, T]: tokens, positions, slots and roles."""
    visible: Tensor
    cache: Tensor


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
        self._states([_Part(rows, torch.arange(slots, device=self._device)[None] == SINK, cache)])
        return cache

    @torch.inference_mode()
    def run(self, canvases: Sequence[CausalCanvas]) -> list[Outputs]:
        # Neighbours with one cache count as one: a row sees what `visible` says, whichever canvas wrote it.
        parts = [self._part([*same]) for _, same in groupby(canvases, lambda each: id(each.cache))]
        if self._graphs.record and all(len(each.visible) <= _GRAPH_ROWS for each in parts):
            states = torch.cat([self._replayed(each) for each in parts])
        else:
            states = self._states(parts)
        firsts = np.cumsum([0, *(len(each.tokens) for each in canvases)]).tolist()
        wanted = [first + row for each, first in zip(canvases, firsts, strict=False) for row in each.wanted]
        features = self.stack.features(states[wanted])
        probabilities = self.stack.products["output"](features).softmax(1)
        return outputs_of(canvases, Outputs(probabilities.cpu().numpy(), features.cpu().numpy()))

    def _part(self, canvases: Sequence[CausalCanvas]) -> _Part:
        fields = [np.stack([each.tokens, each.positions, each.slots, each.roles]) for each in canvases]
        visible = np.vstack([each.visible for each in canvases])
        return _Part(
            torch.from_numpy(np.concatenate(fields, 1)).to(self._device, torch.long),
            torch.from_numpy(visible).to(self._device),
            canvases[0].cache,
        )

    def _states(self, parts: Sequence[_Part]) -> Tensor:
        tokens, positions, _, roles = torch.cat([each.rows for each in parts], 1)
        sizes = [len(each.visible) for each in parts]
        group = self.stack.shape.heads // self.stack.shape.key_heads
        biases = [as_bias(each.visible).to(each.cache.dtype).repeat(group, 1) for each in parts]

        def attend(depth: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            mixed, dtype = [], parts[0].cache.dtype
            own = torch.stack([k, v]).to(dtype).split(sizes, 2)
            for part, bias, queries, new in zip(parts, biases, q.to(dtype).split(sizes, 2), own, strict=True):
                part.cache[depth].index_copy_(2, part.rows[2], new)
                keys, values = part.cache[depth, :, None, :, :-1]
                # The query heads that share a key head are taken as more rows, so that no key is copied.
                found = F.scaled_dot_product_attention(queries.flatten(1, 2)[None], keys, values, bias)
                mixed.append(found[0].unflatten(1, (group, -1)))
            return torch.cat(mixed, 2).float()

        return self.stack.states(tokens, positions, roles, attend)

    def _replayed(self, part: _Part) -> Tensor:
        """A graph works on a copy of the cache, so one graph serves every context of a size."""
        (count, size), slots = part.visible.shape, part.rows[2]
        padding = padded_rows(count) - count
        rows, visible = F.pad(part.rows, (0, padding)), F.pad(part.visible, (0, 0, 0, padding))
        rows[2, count:], visible[count:, SINK] = size, True
        states, cache = self._graphs.run(self._forward, rows, visible, part.cache)
        part.cache[:, :, :, slots] = cache[:, :, :, slots]
        return states[:count].clone()

    def _forward(self, rows: Tensor, visible: Tensor, cache: Tensor) -> tuple[Tensor, Tensor]:
        return self._states([_Part(rows, visible, cache)]), cache
