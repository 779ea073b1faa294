"""Llama and Qwen2 layers in torch: the kernel's reference, and what GPUs and training use.

Shapes: L layers, T rows, S slots of a cache, H key heads, G query heads to each, D a head's width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import PRODUCTS, SINK, CausalCanvas, Outputs, Role, Weights, outputs_of
from engine.backends.pytorch.attention import rotate, rotation
from engine.backends.pytorch.linear import Dense
from engine.backends.pytorch.padded import Forward, GraphRecorder, cuda_graph
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.architecture import Shape, TensorNames

Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""A layer's number, its queries [H, G, T, D], and its keys and values [H, T, D] -> [H, G, T, D]."""
_GRAPH_ROWS = 64
_MOST_GRAPHS = 24


@dataclass
class Stack:
    """The layers. Norms, rotations and the residual stream are in fp32, whatever the products are in."""

    shape: Shape
    names: TensorNames
    embedding: Tensor
    norms: dict[str, Tensor]
    products: dict[str, Callable[[Tensor], Tensor]]
    adapter: dict[str, Tensor]
    """Empty if there is none."""

    @classmethod
    def load(cls, weights: Weights, device: torch.device, dtype: torch.dtype) -> "Stack":
        names = weights.names

        def each(*keys: str) -> list[str]:
            return [
                getattr(names, key).format(depth) for depth in range(len(weights.shape.local)) for key in keys
            ]

        def tensor(name: str, dtype: torch.dtype = dtype) -> Tensor:
            return torch.from_numpy(weights.weight(name)).to(device, dtype)

        def product(weight: Tensor, bias: NDArray[np.float32] | None = None) -> Callable[[Tensor], Tensor]:
            return Dense(weight, None if bias is None else torch.from_numpy(bias))

        embedding = tensor(names.embedding)
        products = {name: product(tensor(name), weights.bias(name)) for name in each(*PRODUCTS)}
        products["output"] = product(embedding if names.output == names.embedding else tensor(names.output))
        norms = {n: tensor(n, torch.float32) for n in (*each("attention_norm", "mlp_norm"), names.final_norm)}
        return cls(weights.shape, names, embedding, norms, products, {})

    def states(self, tokens: Tensor, positions: Tensor, roles: Tensor, attend: Attend) -> Tensor:
        shape, names = self.shape, self.names
        x = self.embedding[tokens.clamp_min(0)].float()
        gate = None
        if self.adapter:
            x = torch.where(tokens[:, None] < 0, self.adapter["masks"][(-1 - tokens).clamp_min(0)], x)
            rank = len(self.adapter[f"{names.qkv.format(0)}.a"]) // 2
            gate = torch.stack([roles == Role.TEXT, roles == Role.MASK], 1).repeat_interleave(rank, 1).float()

        def product(name: str, x: Tensor) -> Tensor:
            y = self.products[name](x)
            if gate is None:
                return y
            return torch.addmm(y, F.linear(x, self.adapter[f"{name}.a"]) * gate, self.adapter[f"{name}.b"].T)

        turn = rotation(shape, positions, local=False)
        for depth in range(len(shape.local)):
            qkv = product(names.qkv.format(depth), self._norm(x, names.attention_norm.format(depth)))
            heads = qkv.view(len(x), -1, shape.head_width).transpose(0, 1)
            qk, v = heads.split([shape.heads + shape.key_heads, shape.key_heads])
            q, k = rotate(qk, turn).split([shape.heads, shape.key_heads])
            mixed = attend(depth, q.unflatten(0, (shape.key_heads, -1)), k, v)
            x = x + product(names.out.format(depth), mixed.permute(2, 0, 1, 3).flatten(1))
            inner = product(names.up.format(depth), self._norm(x, names.mlp_norm.format(depth)))
            opening, value = inner.chunk(2, 1)
            x = x + product(names.down.format(depth), F.silu(opening) * value)
        return x

    def features(self, states: Tensor) -> Tensor:
        return self._norm(states, self.names.final_norm)

    def logits(self, states: Tensor) -> Tensor:
        return self.products["output"](self.features(states))

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return F.rms_norm(x, x.shape[1:], self.norms[name], self.shape.eps)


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
        """`record` makes a graph of a pass. On CUDA that is the default: launches are most of its time."""
        self.description, self.stack, self._first_token = description, stack, first_token
        self._device = device = stack.embedding.device
        if adapter:
            stack.adapter = {
                n: torch.from_numpy(t).to(device, torch.float32) for n, t in adapter.tensors.items()
            }
        self._record = record or (partial(cuda_graph, device) if device.type == "cuda" else None)
        self._graphs: dict[tuple[int, int], tuple[Tensor, Tensor, Tensor, Forward]] = {}
        """By the cache's id and the rows: the cache, which the graph keeps alive, its inputs, and itself."""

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
        if self._record and len(canvases) == 1 and rows.shape[1] <= _GRAPH_ROWS:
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
        """Pads the rows to one of a few sizes. A graph is kept only if it gives what plain launches gave."""
        count, slots = visible.shape
        size = max(8, 1 << (count - 1).bit_length())
        kept = self._graphs.get((id(cache), size))
        padded, flags = kept[1:3] if kept else (rows.new_empty(4, size), visible.new_empty(size, slots))
        padded[:, count:], flags[count:] = 0, False
        padded[2, count:], flags[count:, SINK] = slots, True
        padded[:, :count], flags[:count] = rows, visible
        if kept:
            return kept[3]()[0][:count]

        def forward() -> tuple[Tensor, Tensor]:
            return self._states(padded, [(cache, flags)]), cache

        states = forward()[0]
        record, self._record = self._record, None
        try:
            replay = record(forward) if record else forward
            if (replay()[0] - states).norm() <= 0.01 * states.norm():
                self._record, self._graphs[id(cache), size] = record, (cache, padded, flags, replay)
        except RuntimeError:
            pass
        if len(self._graphs) > _MOST_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        return states[:count]
