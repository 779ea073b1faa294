"""Runs a training example's canvases, with a gradient for their own rows and none for the context."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from engine.backends.causal import BLOCK, PRODUCTS, SINK, CausalBackend, Role
from engine.backends.causal_loading import CausalWeights
from engine.backends.native import llama_weights
from engine.backends.native.llama import NativeCache, Product
from engine.backends.native.matrices import Floats
from engine.backends.pytorch.attention import as_bias
from engine.backends.pytorch.stack import Stack
from engine.decoding.causal.layout import segment_rows
from engine.training.trainer import Frozen


@dataclass(frozen=True)
class Placed:
    """Tokens, and the position of the first."""

    tokens: Sequence[int]
    position: int


@dataclass(frozen=True)
class TrainingGap:
    canvas: Placed
    """Each of its tokens but the first is to be predicted."""
    own: int
    """How many of those are the gap's. The others run into the code below."""
    below: Placed
    seen: int
    """How many tokens of the shared segments it sees, which ends its code above."""
    hunk: Placed = Placed((), 0)
    """More of the code above, which is its own. It goes on from all of the last shared segment."""


@dataclass(frozen=True)
class CausalExample:
    further: Placed
    shared: list[Placed]
    """Segments that all its gaps see. The last is the code above."""
    gaps: list[TrainingGap]
    is_edit: bool = False
    """An edit is mostly copied, so it has nothing to teach the masks."""


@dataclass(frozen=True)
class GapRows:
    """One gap's rows in a pass. Keys and values are [L, 2, H, tokens, D]."""

    tokens: list[int]
    positions: list[int]
    shared: Tensor
    """The keys and values that all rows see, as a view of the example's."""
    private: Tensor
    """Those that are this gap's alone."""
    visible: Tensor
    """[rows, private + rows]"""


def text_rows(reader: CausalBackend, example: CausalExample, *, below: bool = True) -> list[GapRows]:
    """Reads the example's context. Without `below`, no gap sees any code below it."""
    shared = [example.further, *example.shared]
    segments = [*shared, *(each for gap in example.gaps for each in (gap.hunk, gap.below))]
    slots = [*accumulate((len(each.tokens) for each in segments), initial=SINK + 1)]
    size = slots[-1] + -slots[-1] % BLOCK
    cache = reader.cache(size)
    rows = [
        segment_rows(cache, size, s.tokens, s.position, slot)
        for s, slot in zip(segments, slots, strict=False)
    ]
    for hunk in rows[len(shared) :: 2]:
        hunk.visible[:, slots[len(shared) - 1] : slots[len(shared)]] = True
    reader.run([each for each in rows if len(each.tokens)])
    context, found = _keys_and_values(cache), []
    for gap, slot in zip(example.gaps, slots[len(shared) :: 2], strict=False):
        private = [SINK, *range(slot, slot + len(gap.hunk.tokens) + len(gap.below.tokens) * below)]
        count, first = len(gap.canvas.tokens) - 1, gap.canvas.position
        found.append(
            GapRows(
                [*gap.canvas.tokens[:-1]],
                [*range(first, first + count)],
                context[:, :, :, slots[0 if below and gap.below.tokens else 1] : slots[1] + gap.seen],
                context[:, :, :, private],
                torch.ones(count, len(private) + count, dtype=torch.bool).tril(len(private)),
            )
        )
    return found


def run(stack: Stack, gaps: Sequence[GapRows], role: Role) -> tuple[Tensor, list[GapRows]]:
    """The rows' last states; and each gap again, with its rows' keys and values among the private ones."""
    device = stack.embedding.device
    sizes, kept = [len(each.tokens) for each in gaps], []
    biases = [
        as_bias(each.visible.to(device)).repeat(stack.shape.heads // stack.shape.key_heads, 1)
        for each in gaps
    ]

    apply: Callable[..., Tensor] = _Attention.apply

    def attend(depth: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        kept.append(torch.stack([k, v]).detach())
        mixed, scaled = [], q * q.shape[3] ** -0.5
        parts = zip(gaps, biases, scaled.split(sizes, 2), k.split(sizes, 1), v.split(sizes, 1), strict=True)
        for gap, bias, queries, keys, values in parts:
            keys, values = (
                torch.cat([gap.private[depth, at], new], 1) for at, new in enumerate((keys, values))
            )
            found = apply(queries.flatten(1, 2), keys, values, bias, *gap.shared[depth])
            mixed.append(found.view(queries.shape))
        return torch.cat(mixed, 2)

    tokens = torch.tensor([token for each in gaps for token in each.tokens], device=device)
    positions = torch.tensor([at for each in gaps for at in each.positions], device=device)
    states = stack.states(tokens, positions, torch.full_like(tokens, role), attend)
    own = zip(gaps, torch.stack(kept).split(sizes, 3), strict=True)
    return states, [replace(gap, private=torch.cat([gap.private, new], 3)) for gap, new in own]


class _Attention(torch.autograd.Function):
    """Over a few keys that take a gradient, and many that take none. Autograd would copy the scores often."""

    @staticmethod
    def forward(ctx: torch.autograd.function.FunctionCtx, *inputs: Tensor) -> Tensor:
        q, keys, values, bias, fixed_keys, fixed_values = inputs
        weights = torch.cat([torch.baddbmm(bias, q, keys.mT), q @ fixed_keys.mT], 2).softmax(2)
        own, fixed = weights.split([keys.shape[1], fixed_keys.shape[1]], 2)
        out: Tensor = (own @ values).baddbmm_(fixed, fixed_values)
        ctx.save_for_backward(q, keys, values, fixed_keys, fixed_values, own, fixed, out)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        q, keys, values, fixed_keys, fixed_values, own, fixed, out = ctx.saved_tensors
        gradient = gradients[0]
        mean = (gradient * out).sum(2, keepdim=True)
        of_own = (gradient @ values.mT).sub_(mean).mul_(own)
        of_fixed = (gradient @ fixed_values.mT).sub_(mean).mul_(fixed)
        return (
            (of_own @ keys).baddbmm_(of_fixed, fixed_keys),
            of_own.mT @ q,
            own.mT @ gradient,
            None,
            None,
            None,
        )


def _keys_and_values(cache: NativeCache | Tensor) -> Tensor:
    if isinstance(cache, Tensor):
        return cache.to(torch.float32, copy=True)  # it was made in inference mode
    keys, values = torch.from_numpy(cache.keys).mT.flatten(2, 3), torch.from_numpy(cache.values)
    return torch.stack([keys, values], 1).float()


def in_int8(source: CausalWeights) -> Stack:
    """With the very products that the kernel will use, and int8 for the way back too."""
    names, converted = source.names, source.converted

    def frozen(key: str, weight: Floats) -> Callable[[Tensor], Tensor]:
        forth = Product(converted, f"{key}.")
        padding = -len(weight) % llama_weights.GROUP
        back = Product(llama_weights.projection(np.pad(weight, ((0, padding), (0, 0))).T), "")
        apply: Callable[..., Tensor] = Frozen.apply
        return lambda x: apply(
            x,
            lambda x: torch.from_numpy(forth(x.detach().numpy())),
            lambda x: torch.from_numpy(back((F.pad(x, (0, padding)) if padding else x).numpy())),
        )

    def named(*keys: str) -> dict[str, str]:
        depths = range(len(source.shape.local))
        return {getattr(names, key).format(depth): f"{depth}.{key}" for depth in depths for key in keys}

    products = {name: frozen(key, source.weight(name)) for name, key in named(*PRODUCTS).items()}
    products["output"] = frozen("vocabulary", source.weight(names.output) - converted["centre"])
    keys = {**named("attention_norm", "mlp_norm"), names.final_norm: "final_norm"}
    norms = {name: torch.tensor(converted[key]) for name, key in keys.items()}
    return Stack(source.shape, names, torch.tensor(converted["embedding"]), norms, products, {})
