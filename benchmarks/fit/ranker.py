"""The ranker's weights: a softmax over each hole's candidates, in which the true line should win.

The true line is seldom among them, so the clues about faults also learn from every hole where it is not the
likeliest: its clues should beat those of the candidate that is. Other clues would only learn there that the
lines which the model misses are unusual ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from benchmarks.fit.common import minimise, situate, sound_candidates
from infill.evaluation.task import Task
from infill.local.canonical import canonical, canonical_context
from infill.local.clues import Clues
from infill.local.model import LocalModel
from infill.model import Candidate

HOLES = "line"
Features = Mapping[str, float]
_LIKELIHOOD = {"log probability": 1.0}
_FAULTS = (
    *("repeats the line above", "overwrites the line above", "loops with a name in use", "does nothing"),
    *("calls its own function", "uses an undefined name", "defines a needed name"),
    *("cuts off the next line", "is unreachable", "opens an empty block"),
)


class Rivals(NamedTuple):
    candidates: list[tuple[Features, bool]]
    true_clues: Features


def observe(model: LocalModel, task: Task) -> Iterator[Rivals]:
    yield judged(task, sound_candidates(model, task, "balanced", wanted=4))


def judged(task: Task, candidates: Sequence[Candidate]) -> Rivals:
    answer, clues = canonical(task.answer).rstrip(), Clues(canonical_context(situate(task)[0]))
    return Rivals([(c.features, c.text.rstrip() == answer) for c in candidates], clues.about(answer))


def fit(holes: Sequence[Rivals]) -> dict[str, float]:
    """Prints a five-fold cross-validation beside the raw likelihood."""
    holes = [rivals for rivals in holes if rivals.candidates]
    folds = [(_weights([r for n, r in enumerate(holes) if n % 5 != k]), holes[k::5]) for k in range(5)]
    ranked = sum(_best(weights, rivals)[1] for weights, unseen in folds for rivals in unseen)
    raw = sum(_best(_LIKELIHOOD, rivals)[1] for rivals in holes)
    print(f"of {len(holes)} holes, right first: {raw} by likelihood, {ranked} by the ranker")
    return _weights(holes)


def _best(weights: Features, rivals: Rivals) -> tuple[Features, bool]:
    return max(rivals.candidates, key=lambda c: sum(weights.get(name, 0) * x for name, x in c[0].items()))


def _weights(holes: Sequence[Rivals]) -> dict[str, float]:
    names = list({name: None for rivals in holes for features, _ in rivals.candidates for name in features})

    def row(features: Features) -> Tensor:
        return torch.tensor([float(features.get(name, 0)) for name in names], dtype=torch.float64)

    winnable = [rivals.candidates for rivals in holes if any(right for _, right in rivals.candidates)]
    x = torch.zeros(len(winnable), max(map(len, winnable)), len(names), dtype=torch.float64)
    present, right = torch.full((2, *x.shape[:2]), -1e9)
    for h, candidates in enumerate(winnable):
        for c, (features, exact) in enumerate(candidates):
            x[h, c], present[h, c], right[h, c] = row(features), 0, 0 if exact else -1e9
    lost = [(rivals.true_clues, top[0]) for rivals in holes if not (top := _best(_LIKELIHOOD, rivals))[1]]
    gaps = torch.stack(
        [row({n: true[n] - wrong.get(n, 0) for n in _FAULTS if n in true}) for true, wrong in lost]
    )

    def loss(w: Tensor) -> Tensor:
        surprise = torch.logsumexp(x @ w + present, 1) - torch.logsumexp(x @ w + right, 1)
        return surprise.sum() - F.logsigmoid(gaps @ w).sum() + 2 * (w - row(_LIKELIHOOD)).square().sum()

    return dict(zip(names, minimise(loss, [0.0] * len(names)), strict=True))
