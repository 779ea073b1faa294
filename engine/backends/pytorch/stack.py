"""A transformer's weights in torch, and all that its layers compute but attention. Every family uses it.

Shapes: T rows, W the model's width, H key heads, G query heads to each, D a head's width.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import Role
from engine.backends.pytorch.attention import rotate, rotation
from engine.backends.pytorch.linear import Dense, Linear
from engine.checkpoints.architecture import EMBEDDING_NORM, HEAD_DENSE, HEAD_NORM, Shape, TensorNames
from engine.checkpoints.tensors import Weights

Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""A layer's number, its queries [H, G, T, D], and its keys and values [H, T, D] -> [H, G, T, D]."""


@dataclass
class Stack:
    """Norms, rotations and the residual stream are in fp32, whatever the products are in."""

    shape: Shape
    names: TensorNames
    embedding: Tensor
    norms: dict[str, Tensor]
    products: dict[str, Linear]
    """By their matrices' names, and "output"."""
    adapter: dict[str, Tensor]
    """Of a causal model. Empty if there is none."""

    @classmethod
    def load(
        cls,
        weights: Weights,
        device: torch.device,
        dtype: torch.dtype,
        products: dict[str, Linear] | None = None,
    ) -> "Stack":
        """Without `products`, they are the checkpoint's own, in `dtype`."""

        def tensor(name: str, dtype: torch.dtype = dtype) -> Tensor:
            return torch.from_numpy(weights.weight(name)).to(device, dtype)

        names, embedding = weights.names, tensor(weights.names.embedding)
        if not products:
            products = {name: Dense(tensor(name), weights.bias(name)) for name in weights.matrices}
            products["output"] = Dense(embedding if names.output == names.embedding else tensor(names.output))
        norms = {name: tensor(name, torch.float32) for name in weights.norms}
        return cls(weights.shape, names, embedding, norms, products, {})

    def embed(self, tokens: Tensor) -> Tensor:
        return self._norm(self.embedding[tokens].float(), EMBEDDING_NORM)

    def before_attention(self, depth: int, x: Tensor) -> list[Tensor]:
        """The queries [H * G, T, D], and the keys and values [H, T, D]. None is rotated yet."""
        shape, names = self.shape, self.names
        qkv = self.products[names.qkv.format(depth)](self._norm(x, names.attention_norm.format(depth)))
        heads = qkv.view(len(x), -1, shape.head_width).transpose(0, 1)
        parts = [*heads.split([shape.heads, shape.key_heads, shape.key_heads])]
        for at, name in enumerate(names.head_norms):
            parts[at] = self._norm(parts[at], name.format(depth))
        return parts

    def after_attention(self, depth: int, x: Tensor, attended: Tensor) -> Tensor:
        """The layer's output [T, W], from its input and what attention gave [H * G, T, D]."""
        names, products = self.names, self.products
        x = x + products[names.out.format(depth)](attended.transpose(0, 1).flatten(1))
        gate, value = products[names.up.format(depth)](self._norm(x, names.mlp_norm.format(depth))).chunk(
            2, 1
        )
        gate = F.silu(gate) if self.shape.llama else F.gelu(gate.contiguous())
        return x + products[names.down.format(depth)](gate * value)

    def features(self, states: Tensor) -> Tensor:
        """What the output embedding is multiplied with: [T, W]."""
        x = self._norm(states, self.names.final_norm)
        return x if self.shape.llama else self._norm(F.gelu(self.products[HEAD_DENSE](x)), HEAD_NORM)

    def logits(self, states: Tensor) -> Tensor:
        return self.products["output"](self.features(states))

    def states(self, tokens: Tensor, positions: Tensor, roles: Tensor, attend: Attend) -> Tensor:
        """A causal model's whole pass. Negative tokens are masks."""
        x, stack = self.embed(tokens.clamp_min(0)), self
        if self.adapter:
            x = torch.where(tokens[:, None] < 0, self.adapter["masks"][(-1 - tokens).clamp_min(0)], x)
            rank = len(self.adapter[f"{self.names.qkv.format(0)}.a"]) // 2
            gate = torch.stack([roles == Role.TEXT, roles == Role.MASK], 1).repeat_interleave(rank, 1).float()
            stack = replace(
                self, products={name: partial(self._adapted, name, gate) for name in self.products}
            )
        turn = rotation(self.shape, positions, local=False)
        for depth in range(len(self.shape.local)):
            q, k, v = stack.before_attention(depth, x)
            attended = attend(depth, rotate(q, turn).unflatten(0, (len(k), -1)), rotate(k, turn), v)
            x = stack.after_attention(depth, x, attended.flatten(0, 1))
        return x

    def _adapted(self, name: str, gate: Tensor, x: Tensor) -> Tensor:
        """`gate` [T, ranks] lets through the half of the low-rank update that is for each row's role."""
        low = F.linear(x, self.adapter[f"{name}.a"]) * gate
        return torch.addmm(self.products[name](x), low, self.adapter[f"{name}.b"].T)

    def _norm(self, x: Tensor, name: str) -> Tensor:
        """Not every family has every norm."""
        if (weight := self.norms.get(name)) is None:
            return x
        return (F.rms_norm if self.shape.llama else F.layer_norm)(x, weight.shape, weight, eps=self.shape.eps)
