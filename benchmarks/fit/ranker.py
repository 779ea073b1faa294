"""The ranker's weights: a softmax over each hole's candidates, in which the true line should win."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor

from benchmarks.fit.common import minimise, sound_candidates
from infill.evaluation.task import Task
from infill.local.canonical import canonical
from infill.local.model import LocalModel

HOLES = "line"
Rivals = list[tuple[Mapping[str, float], bool]]


def observe(model: LocalModel, task: Task) -> Iterator[Rivals]:
    yield [
        (c.features, c.text.rstrip() == canonical(task.answer).rstrip())
        for c in sound_candidates(model, task, "balanced")
    ]


def fit(holes: Sequence[Rivals]) -> dict[str, float]:
    """Prints a five-fold cross-validation beside the raw likelihood."""
    winnable = [rivals for rivals in holes if any(right for _, right in rivals)]
    folds = [(_weights([r for n, r in enumerate(winnable) if n % 5 != k]), winnable[k::5]) for k in range(5)]
    ranked = sum(_wins(weights, rivals) for weights, unseen in folds for rivals in unseen)
    raw = sum(_wins({"log probability": 1}, rivals) for rivals in winnable)
    print(f"of {len(holes)}: {len(winnable)} found, {raw} first by likelihood, {ranked} by ranker")
    return _weights(winnable)


def _wins(weights: Mapping[str, float], rivals: Rivals) -> bool:
    return max(rivals, key=lambda rival: sum(weights.get(name, 0) * x for name, x in rival[0].items()))[1]


def _weights(holes: Sequence[Rivals]) -> dict[str, float]:
    names = list({name: None for rivals in holes for features, _ in rivals for name in features})
    x = torch.zeros(len(holes), max(map(len, holes)), len(names), dtype=torch.float64)
    present, right = torch.full((2, *x.shape[:2]), -1e9)
    for h, rivals in enumerate(holes):
        for c, (features, exact) in enumerate(rivals):
            x[h, c] = torch.tensor([float(features.get(name, 0)) for name in names])
            present[h, c], right[h, c] = 0, 0 if exact else -1e9

    def loss(w: Tensor) -> Tensor:
        surprise = torch.logsumexp(x @ w + present, 1) - torch.logsumexp(x @ w + right, 1)
        return surprise.sum() + 0.3 * w.square().sum()

    return dict(zip(names, minimise(loss, [0.0] * len(names)), strict=True))
