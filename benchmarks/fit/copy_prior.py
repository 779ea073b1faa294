"""How much to raise a token that has followed the same tokens before: by the likelihood of true lines."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from benchmarks.fit.common import situate
from engine.decoding.denoiser import EXPECTED
from engine.decoding.layout import Rows
from engine.decoding.passes import Encoding
from engine.steps import finish
from infill.models.local.canonical import canonical, canonical_context
from infill.models.local.copying.hints import hints_in
from infill.models.local.copying.prior import CopyPrior
from infill.models.local.effort import BUDGETS
from infill.models.local.model import LocalModel
from infill.models.local.window import fit as fit_window
from midfill.evaluation.task import Task

HOLES = "line"
_HIDDEN = 24
_BATCHES, _EPOCHS = 40, 15


class Step(NamedTuple):
    unseen: int
    truth: float
    """The model's probability for the true token."""
    true: Tensor
    beliefs: Tensor
    features: Tensor


@torch.no_grad()
def observe(model: LocalModel, task: Task) -> Iterator[list[Step]]:
    vocabulary, layout, matching = model.vocabulary, model.layout, model.matching
    context = canonical_context(situate(task)[0])
    window = fit_window(context, BUDGETS["balanced"].context_tokens, vocabulary, layout)
    left = vocabulary.spell([*window.lead, *(token for token, _ in window.typed)]).decode()
    line = [*vocabulary.encode(canonical(left + task.answer)), matching.newline][:30]
    rows = Rows(Encoding(model.passes, window.tokens, *window.hole).finish(), layout)
    blocks = {at: rows.block(line[:at], [vocabulary.mask] * layout.masks) for at in range(1, len(line))}
    masks = [
        (at + n, n, row) for at, block in blocks.items() for n, row in enumerate(block[: len(line) - at])
    ]
    predicted = finish(model.passes.predict(rows, [row for _, _, row in masks]))
    prior, steps = CopyPrior(matching, context, hints_in(context), window.tokens[: window.hole[0]]), []
    followed = True
    for (at, unseen, _), p in zip(masks, predicted, strict=True):
        # Decoding reads a later mask only after the likeliest tokens of those before it.
        wanted = followed or not unseen
        followed = wanted and p[line[at]] > p.max() * EXPECTED
        if wanted and line[at] not in matching.spaces:
            tokens, features = prior.features(line[:at], p, unseen)
            p[matching.newline] = p[matching.line_ends].sum()
            p /= max(1 - p[matching.spaces].sum(), 1e-6)
            evidence = map(torch.tensor, (tokens == line[at], p[tokens], features))
            steps.append(Step(unseen, float(p[line[at]]), *evidence))
    yield steps


def fit(lines: Sequence[list[Step]]) -> list[Any]:
    """Prints the loss on a fifth of the lines, for weights fitted to the rest."""
    unseen = _Loss([[step for step in line if not step.unseen] for line in lines[::5]])
    trial = _weights([line for number, line in enumerate(lines) if number % 5])
    print(f"loss a token on unseen lines: {unseen.plain:.3f} without, {unseen(trial):.3f} with")
    return [part.double().round(decimals=3).tolist() for part in _weights(lines)]


class _Loss:
    def __init__(self, lines: Sequence[list[Step]]) -> None:
        steps = [step for line in lines for step in line]
        self._owner = torch.tensor([number for number, step in enumerate(steps) for _ in step.true])
        self._truth = torch.tensor([step.truth for step in steps]) + 1e-12
        self._true = torch.cat([step.true for step in steps])
        self._beliefs = torch.cat([step.beliefs for step in steps])
        self._others = torch.tensor([max(1 - float(step.beliefs.sum()), 1e-4) for step in steps])
        self.features = torch.cat([step.features for step in steps]).float()
        self.plain = -self._truth.log().mean()

    def __call__(self, weights: Sequence[Tensor]) -> Tensor:
        hidden, bias, output, direct = weights
        gain = ((self.features @ hidden + bias).tanh() @ output + self.features @ direct).clamp_max(25)
        total = self._others.index_add(0, self._owner, self._beliefs * gain.exp())
        return self.plain + total.log().mean() - gain[self._true].sum() / len(total)


def _weights(lines: Sequence[list[Step]]) -> list[Tensor]:
    torch.manual_seed(0)
    batches = [_Loss(lines[first::_BATCHES]) for first in range(min(_BATCHES, len(lines)))]
    inputs = batches[0].features.shape[1]
    weights = [torch.randn(inputs, _HIDDEN) * 0.3, *map(torch.zeros, (_HIDDEN, _HIDDEN, inputs))]
    optimizer = torch.optim.Adam([part.requires_grad_() for part in weights], weight_decay=5e-4)
    for epoch in range(_EPOCHS):
        optimizer.param_groups[0]["lr"] = 0.02 * (1 - epoch / _EPOCHS)
        for loss in batches:
            optimizer.zero_grad()
            loss(weights).backward()
            optimizer.step()
    return [part.detach() for part in weights]
