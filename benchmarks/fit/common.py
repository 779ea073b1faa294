"""What the three fits share: a task's context, its raw candidates, and an optimiser."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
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

_ALONE_LINES = 36


def holes(folders: Sequence[Path], kind: str, sample: int, alone: int) -> list[Task]:
    """`sample` holes a language in their projects, and some in a function alone, as in a new file."""
    many = make_holes(folders, kinds=[kind], languages=["python"], sample=12 * alone, seed=6, project=False)
    return [
        *make_holes(folders, kinds=[kind], sample=sample, seed=5),
        *islice(filter(None, map(_alone, many)), alone),
    ]


def _alone(task: Task) -> Task | None:
    above, below = task.prefix.split("\n"), task.suffix.split("\n")
    for node in ast.parse(task.prefix + task.answer + task.suffix).body:
        first, last = node.lineno, node.end_lineno or 0
        if isinstance(node, ast.FunctionDef) and first < len(above) <= last < first + _ALONE_LINES:
            suffix = "\n".join(below[: last - len(above) + 1]) + "\n"
            return replace(task, prefix="\n".join(above[first - 1 :]), suffix=suffix)
    return None


def situate(task: Task) -> tuple[Context, Selector]:
    request = replace(task.request(), min_confidence=0.0)
    site = Site(Parsers(), task.prefix, task.suffix, task.language)
    context = gather(request, site, task.language)
    return context, Selector(request, context, site)


def sound_candidates(
    model: LocalModel, task: Task, effort: Effort, gate: float = 0.0, wanted: int = 1
) -> list[Candidate]:
    context, selector = situate(task)
    control = Control(effort, None, None, wanted, gate, selector.fault, selector.enough, bool, bool)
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
