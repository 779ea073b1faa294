"""What a canvas sees of its context. Shapes are named as in backends/interface.py."""

import torch
from torch import Tensor

from engine.backends.interface import HoleRows
from engine.checkpoints.architecture import Shape

KeysValues = Tensor
"""[L, 2, H, tokens, D]: each layer's rotated keys, and its values."""
Rotation = tuple[Tensor, Tensor]


class View:
    """One canvas in the layers of one kind, local or global."""

    def __init__(self, shape: Shape, canvas: HoleRows, local: bool, device: torch.device) -> None:
        hole, count = canvas.hole, len(canvas.tokens)
        length = hole.context.shape[3]
        window = shape.window if local else length + max(canvas.offsets) + max(canvas.reach)
        self.canvas = canvas
        self.before = slice(max(0, hole.start - window), hole.start)
        self.after = slice(hole.stop, min(length, hole.stop + window))

        every = hole.start + torch.tensor(canvas.offsets, device=device)
        own = every[-count:]
        # Rotary attention depends on distance alone: to move the suffix, rotate the queries a second time.
        moved = hole.stop - torch.tensor(canvas.reach, device=device)
        cos, sin = rotation(shape, torch.stack([own, moved, own])[:, None], local)  # [3, 1, T, D]
        scale = torch.tensor([shape.head_width**-0.5] * 2 + [1.0], device=device)[:, None, None, None]
        self.rotation = cos * scale, sin * scale
        """For the queries, the queries towards the suffix, and the keys."""

        seen = [
            own[:, None] - torch.arange(self.before.start, self.before.stop, device=device) <= window,
            torch.from_numpy(canvas.visible).to(device) & ((own[:, None] - every).abs() <= window),
            torch.arange(self.after.start, self.after.stop, device=device) - moved[:, None] <= window,
        ]
        self.widths = [part.shape[1] for part in seen]
        self.bias = as_bias(torch.cat(seen, 1))

    def attend(self, depth: int, qkv: Tensor, kept: KeysValues) -> Tensor:
        """Also puts the canvas's own keys and values into `kept`."""
        q, k, v = qkv  # [H, T, D] each
        q, q_suffix, k = rotate(torch.stack([q, q, k]), self.rotation)
        if self.canvas.settled is not None:
            old_keys, old_values = self.canvas.settled[depth]
            k, v = torch.cat([old_keys, k], 1), torch.cat([old_values, v], 1)
        kept[depth, 0], kept[depth, 1] = k.detach(), v.detach()
        keys, values = self.canvas.hole.context[depth]
        scores = [q.bmm(keys[:, self.before].mT), q.bmm(k.mT), q_suffix.bmm(keys[:, self.after].mT)]
        before, inside, after = (torch.cat(scores, 2) + self.bias).softmax(2).split_with_sizes(self.widths, 2)
        return inside.bmm(v).baddbmm(before, values[:, self.before]).baddbmm(after, values[:, self.after])


def rotation(shape: Shape, positions: Tensor, local: bool) -> Rotation:
    width = shape.head_width
    rates = shape.thetas[local] ** -(torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[..., None] * rates
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1)


def rotate(x: Tensor, by: Rotation) -> Tensor:
    cos, sin = by
    return torch.addcmul(x * cos, x.roll(x.shape[-1] // 2, -1), sin)


def as_bias(allowed: Tensor) -> Tensor:
    return torch.zeros(allowed.shape, device=allowed.device).masked_fill_(~allowed, -torch.inf)
