"""From a head's probability to the chance that it is what the author typed: a logistic regression."""

from collections.abc import Iterator, Sequence

import torch
from torch.nn import functional as F

from benchmarks.fit.common import minimise, sound_candidates
from infill.evaluation.task import Task
from infill.gate import trusted_heads
from infill.local import fitted
from infill.local.model import LocalModel

HOLES = "automatic"


def observe(model: LocalModel, task: Task) -> Iterator[tuple[float, bool]]:
    for candidate in sound_candidates(model, task, "balanced", gate=0.35)[:1]:
        for head, confidence in trusted_heads(candidate, 0.15):
            if head.strip() and confidence is not None:
                yield confidence, task.answer.startswith(head)


def fit(heads: Sequence[tuple[float, bool]]) -> tuple[float, ...]:
    confidence, right = torch.tensor(heads, dtype=torch.float64).T
    slope, shift = fitted.calibration()
    odds = (confidence.logit() - shift) / slope
    return tuple(
        minimise(lambda w: F.binary_cross_entropy_with_logits(w[0] * odds + w[1], right), [1.0, 0.0])
    )
