"""Fits a `FittedModel` to choices among rows. A row's share is its prior times exp(its score)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from infill.models.local.fitted import BIAS, OUTPUT, Features, Numbers, table

Weights = dict[str, list[float]]


@dataclass(frozen=True)
class Choice:
    features: Features
    priors: Numbers
    right: NDArray[np.bool_]
    otherwise: float = 0.0
    """The prior of an outcome that has no row. It is the right one if no row is."""


def yes_or_no(features: Features, right: Sequence[bool]) -> list[Choice]:
    """A logistic regression is a choice between a row and nothing."""
    names = list(features)
    rows = zip(table(features, names, len(right)), right, strict=True)
    return [
        Choice(dict(zip(names, row, strict=True)), np.ones(1), np.array([each]), 1.0) for row, each in rows
    ]


def fit(
    choices: Sequence[Choice],
    *,
    hidden: int = 0,
    start: Mapping[str, list[float]] | None = None,
    pull: float = 1.0,
) -> Weights:
    """Weights are pulled towards `start`, or 0. Prints the last fifth's loss, for a fit to the rest."""
    names, split = [*choices[0].features, BIAS], len(choices) * 4 // 5
    origin = torch.zeros(len(names), 1 + hidden, dtype=torch.double)
    for name, given in (start or {}).items():
        origin[names.index(name), 0] = given[0]
    unseen = _Loss(choices[split:], names)
    before = unseen(origin, torch.zeros(hidden, dtype=torch.double))
    after = unseen(*_minimise(_Loss(choices[:split], names), origin, pull))
    print(f"{len(choices)} choices; unseen loss {before / unseen.count:.3f} -> {after / unseen.count:.3f}")
    weights, output = (each.round(decimals=3) for each in _minimise(_Loss(choices, names), origin, pull))
    named: Weights = dict(zip(names, weights.tolist(), strict=True))
    return named | ({OUTPUT: output.tolist()} if hidden else {})


class _Loss:
    def __init__(self, choices: Sequence[Choice], names: list[str]) -> None:
        self.count = len(choices)
        self._table = torch.from_numpy(
            np.concatenate([table(each.features, names, len(each.priors)) for each in choices])
        )
        self._owner = torch.from_numpy(np.repeat(range(len(choices)), [len(each.priors) for each in choices]))
        self._priors, self._right = (
            torch.from_numpy(np.concatenate([getattr(each, name) for each in choices]))
            for name in ("priors", "right")
        )
        self._otherwise = torch.tensor([each.otherwise for each in choices], dtype=torch.double)
        self._none = torch.tensor([not each.right.any() for each in choices])

    def __call__(self, weights: torch.Tensor, output: torch.Tensor) -> torch.Tensor:
        sums = self._table @ weights
        shares = self._priors * (sums[:, 0] + sums[:, 1:].tanh() @ output).clamp(-600, 600).exp()
        right = (self._otherwise * self._none).index_add(0, self._owner, shares * self._right)
        return (self._otherwise.index_add(0, self._owner, shares).log() - (right + 1e-300).log()).sum()


def _minimise(loss: _Loss, origin: torch.Tensor, pull: float) -> tuple[torch.Tensor, torch.Tensor]:
    torch.manual_seed(0)
    weights, output = origin.clone(), torch.randn(origin.shape[1] - 1, dtype=torch.double) * 0.1
    weights[:, 1:] += torch.randn_like(weights[:, 1:]) * 0.3
    optimizer = torch.optim.LBFGS(
        [weights.requires_grad_(), output.requires_grad_()], max_iter=120, line_search_fn="strong_wolfe"
    )

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        value = (
            loss(weights, output) + pull * ((weights - origin).square().sum() + output.square().sum())
        ) / loss.count
        value.backward()
        return value

    optimizer.step(objective)
    return weights.detach(), output.detach()
