"""How much to raise a token that has followed the same tokens before: by the likelihood of true lines."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from benchmarks.fit.common import minimise, situate
from engine.attention import Hole
from engine.layout import PLACEHOLDERS, Rows
from infill.evaluation.task import Task
from infill.local.canonical import canonical, canonical_context
from infill.local.drafts import Drafts, Recall
from infill.local.effort import BUDGETS
from infill.local.model import LocalModel
from infill.local.window import fit as fit_window

HOLES = "line"


class Step(NamedTuple):
    truth: float
    """The model's probability for the true token."""
    precedents: Tensor
    """[4, tokens]: whether it is the true one, the model's probability, the share, the match length."""


@torch.no_grad()
def observe(model: LocalModel, task: Task) -> Iterator[Step]:
    vocabulary, network, recall = model.vocabulary, model.network, Recall(model.vocabulary)
    context = canonical_context(situate(task)[0])
    window = fit_window(context, BUDGETS["balanced"].context_tokens, vocabulary)
    left = vocabulary.spell([*window.lead, *(token for token, _ in window.typed)]).decode()
    line = [*vocabulary.encode(canonical(left + task.answer)), recall.newline][:30]
    rows = Rows(Hole(network.encode(window.tokens), window.hole, window.hole + PLACEHOLDERS))
    masks = [rows.block(line[:at], [vocabulary.mask])[0] for at in range(1, len(line))]
    predicted = (
        network.logits(network.features(network.run([rows.canvas()])[0][masks])).softmax(1).cpu().numpy()
    )
    predicted[:, recall.newline] += predicted[:, vocabulary.end]
    drafts = Drafts(recall, context, window.tokens[: window.hole])
    for at, p in enumerate(predicted, 1):
        if len(recall.plain([line[at]])) and (found := drafts.precedents(line[:at])):
            columns = [found.tokens == line[at], p[found.tokens], found.shares, found.lengths]
            yield Step(float(p[line[at]]), torch.tensor(np.array(columns, dtype=float)))


def fit(steps: Sequence[Step]) -> tuple[float, ...]:
    owner = torch.tensor([n for n, step in enumerate(steps) for _ in range(step.precedents.shape[1])])
    true, belief, share, length = torch.cat([step.precedents for step in steps], 1)
    truth = torch.tensor([step.truth for step in steps], dtype=torch.float64)

    def loss(w: Tensor) -> Tensor:
        gain = (w[0] + w[1] * length.log() + w[2] * share.log() + w[3] * (belief + 1e-12).log()).exp()
        return (
            (torch.ones_like(truth).index_add(0, owner, gain) / truth.index_add(0, owner, gain * true))
            .log()
            .mean()
        )

    scale, *powers = best = minimise(loss, [-2.0, 1.0, 1.0, 0.5])
    print(
        f"loss a token: {-truth.log().mean():.3f} without, {loss(torch.tensor(best)):.3f} with ({len(steps)})"
    )
    return (round(math.exp(scale), 3), *powers)
