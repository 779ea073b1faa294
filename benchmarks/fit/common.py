"""What the three fits share: a task's context, its raw candidates, and an optimiser."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

import torch
from torch import Tensor

from engine.steps import finish
from infill.context import Context, gather
from infill.evaluation.holes import make_holes
from infill.evaluation.task import Task
from infill.local.model import LocalModel
from infill.model import Candidate, Control
from infill.request import Effort
from infill.selection import Selector
from infill.syntax import Parsers
from infill.vetting import Site


def holes(folders: Sequence[Path], kind: str, sample: int, python: int) -> list[Task]:
    tasks = make_holes(folders, kinds=[kind], sample=max(sample, python), seed=5)
    by_language = groupby(tasks, lambda task: task.language)
    return [task for name, own in by_language for task in islice(own, python if name == "python" else sample)]


def situate(task: Task) -> tuple[Context, Selector]:
    request = replace(task.request(), min_confidence=0.0)
    site = Site(Parsers(), task.prefix, task.suffix, task.language)
    context = gather(request, site, task.language)
    return context, Selector(request, context, site)


def sound_candidates(model: LocalModel, task: Task, effort: Effort, gate: float = 0.0) -> list[Candidate]:
    context, selector = situate(task)
    control = Control(effort, None, None, 1, gate, selector.fault, selector.enough, bool, bool)
    candidates = finish(model.propose(context, control)).candidates
    return [candidate for candidate in candidates if gate or selector.fault(candidate.text) is None]


def minimise(loss: Callable[[Tensor], Tensor], start: list[float]) -> list[float]:
    weights = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        value = loss(weights)
        value.backward()
        return value

    optimizer.step(closure)
    return [round(weight, 3) for weight in weights.tolist()]
