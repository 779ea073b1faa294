"""What training is for every model: the optimiser, the running average, and saving so as to resume."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

from engine.checkpoints.adapter import Adapter
from engine.checkpoints.atomic import atomic_write
from engine.checkpoints.download import Checkpoint

E = TypeVar("E")
_WARM_UP = 30
_AVERAGE = 0.999


@dataclass(frozen=True)
class Score:
    """Of the next token."""

    loss: float
    accuracy: float
    tokens: int
    agreement: tuple[float, ...] = ()
    """For each mask after that: how often it foresees the model's own choice, if those before it did."""
    loss_without_below: float | None = None
    """With the code below out of view."""
    edit_loss: float | None = None
    """For a whole place that changes or stays."""


class Frozen(torch.autograd.Function):
    """A product with fixed weights, both ways through whichever kernel the device has."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, product: Callable[[Tensor], Tensor], transposed: Callable[[Tensor], Tensor]
    ) -> Tensor:
        ctx.transposed = transposed
        return product(x)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed(gradients[0].contiguous()), None, None


class Trainer(ABC, Generic[E]):
    """AdamW at a constant rate. What it hands out is a running average of the weights, which does the work
    of a decaying rate without having to know when training will end."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device,
        start: Adapter | None,
        version: int,
        rate: float,
        seed: int,
    ) -> None:
        self.steps, self._checkpoint, self._device = 0, checkpoint, device
        self._start, self._version, self._rate = start, version, rate
        self._generator = torch.Generator().manual_seed(seed)
        self._weights: dict[str, Tensor] = {}
        self._paces: dict[str, Tensor] = {}
        self._constants: dict[str, Tensor] = {}
        """For the adapter's file, beside what is learnt."""

    @abstractmethod
    def _learn(self, example: E, rng: random.Random) -> None:
        """Leaves the gradients in the weights."""

    @abstractmethod
    def _score(self, examples: Sequence[E]) -> Score: ...

    def step(self, example: E, rng: random.Random) -> None:
        self.steps += 1
        self._optimizer.param_groups[0]["lr"] = self._rate * min(1, self.steps / _WARM_UP)
        self._learn(example, rng)
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        share = max(1 - _AVERAGE, 8 / (self.steps + 7))
        for name, weight in self._weights.items():
            self._average[name].lerp_(weight.detach(), share)

    @torch.no_grad()
    def score(self, examples: Sequence[E]) -> Score:
        with self._averaged():
            return self._score(examples)

    def adapter(self, notes: dict[str, Any]) -> Adapter:
        found = self._paced(self._average) | self._constants
        tensors = {name: weight.cpu().numpy() for name, weight in found.items()}
        fitted = self._start.fitted if self._start else {}
        return Adapter(
            tensors, self._checkpoint.name, self._checkpoint.revision, notes, self._version, fitted
        )

    def save(self, path: Path, notes: dict[str, Any]) -> None:
        state = {
            "version": self._version,
            "steps": self.steps,
            "notes": notes,
            "weights": self._weights,
            "average": self._average,
            "optimizer": self._optimizer.state_dict(),
        }
        with atomic_write(path) as draft, draft.open("wb") as file:
            torch.save(state, file)

    @torch.no_grad()
    def restore(self, path: Path) -> dict[str, Any]:
        """Go on from `save`, and return its notes."""
        state = torch.load(path, self._device, weights_only=True)
        for name, weight in self._weights.items():
            weight.copy_(state["weights"][name])
        self.steps, self._average = state["steps"], state["average"]
        self._optimizer.load_state_dict(state["optimizer"])
        return dict(state["notes"])

    def _parameter(
        self, name: str, fresh: Tensor, pace: Tensor | None = None, *, inherit: bool = True
    ) -> Tensor:
        """With a `pace`, it is kept divided by that, and so learns that many times as fast."""
        inherited = self._start.tensors.get(name) if self._start and inherit else None
        value = fresh if inherited is None else torch.from_numpy(inherited)
        value = value.to(self._device, torch.float32, copy=True)
        if pace is not None:
            self._paces[name] = pace.to(self._device)
            value /= self._paces[name]
        self._weights[name] = value.requires_grad_()
        return value

    def _paced(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        return {
            name: each * self._paces[name] if name in self._paces else each for name, each in weights.items()
        }

    def _begin(self) -> None:
        """Once all parameters are there."""
        self._average = {name: weight.detach().clone() for name, weight in self._weights.items()}
        self._optimizer = torch.optim.AdamW(
            self._weights.values(),
            self._rate,
            betas=(0.9, 0.99),
            weight_decay=0.05,
            fused=self._device.type != "mps",
        )

    @contextmanager
    def _averaged(self) -> Iterator[None]:
        current = {name: weight.detach().clone() for name, weight in self._weights.items()}
        for name, weight in self._weights.items():
            weight.copy_(self._average[name])
        try:
            yield
        finally:
            for name, weight in self._weights.items():
                weight.copy_(current[name])


def saved_layout(path: Path) -> tuple[int, int]:
    """The version of what `Trainer.save` wrote, and the rank of its LoRA."""
    state = torch.load(path, "cpu", weights_only=True)
    rank = next(len(weight) for name, weight in state["weights"].items() if name.endswith(".a"))
    return int(state.get("version", 1)), rank
