"""From a head's probability to the chance that it is what the author typed: a logistic regression."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from benchmarks.fit.common import situate
from engine.steps import finish
from infill.models.interface import Control
from infill.models.local import fitted
from infill.models.local.model import LocalModel
from infill.suggesting.gate import trusted_heads
from midfill.evaluation.task import Task

HOLES = "automatic"


def observe(model: LocalModel, task: Task) -> Iterator[tuple[float, bool]]:
    context, selector = situate(task)
    control = Control(
        "balanced", None, None, 1, 0.35, selector.fault, selector.enough, bool, bool, automatic=True
    )
    for candidate in finish(model.propose(context, control)).candidates[:1]:
        for head, confidence in trusted_heads(candidate, 0.15):
            if head.strip() and confidence is not None:
                yield confidence, task.answer.startswith(head)


def fit(heads: Sequence[tuple[float, bool]]) -> list[float]:
    confidence, right = torch.tensor(heads, dtype=torch.float64).T
    slope, shift = fitted.calibration()
    odds = (confidence.logit() - shift) / slope
    weights = torch.tensor([1.0, 0.0], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = F.binary_cross_entropy_with_logits(weights[0] * odds + weights[1], right)
        value.backward()
        return value

    optimizer.step(loss)
    return [round(weight, 3) for weight in weights.tolist()]
