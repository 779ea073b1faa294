"""Tasks from files in HumanEval-Infilling's format."""

import json
import random
from pathlib import Path

from engine.errors import MidfillError
from infill.request import Span
from midfill.batch.lines import Line, read_lines
from midfill.evaluation.task import Task

# By the start of the task's id. A multi-line task says "block" even where one line is missing.
_KINDS: dict[str, tuple[str, Span]] = {
    "SingleLineInfilling": ("single-line", "line"),
    "MultiLineInfilling": ("multi-line", "block"),
    "RandomSpanInfilling": ("random-span", "auto"),
    "RandomSpanInfillingLight": ("random-span-light", "auto"),
}


def read_tasks(
    path: Path, *, sample: int | None = None, seed: int = 0, lines: range | None = None
) -> list[Task]:
    """The tasks whose answer has a number of `lines`, in a seeded order: a sample starts every larger one."""
    with path.open("rb") as file:
        tasks = [_task(line, path) for line in read_lines(file, str(path))]
    if not tasks:
        raise MidfillError(f"{path}: holds no tasks")
    if lines is not None:
        tasks = [task for task in tasks if task.answer.count("\n") + 1 in lines]
        if not tasks:
            raise MidfillError(f"{path}: no task's answer has {lines[0]} to {lines[-1]} lines")
    # Shuffled even when all are run, so that one task's context is not still cached for its neighbour.
    random.Random(seed).shuffle(tasks)
    return tasks[:sample]


def _task(line: Line, path: Path) -> Task:
    try:
        fields = json.loads(line.text or "")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise MidfillError(
            f"{path}:{line.number}: is not a JSON object; give a HumanEval-Infilling file or a folder"
        )

    def text(name: str) -> str:
        value = fields.get(name)
        if not isinstance(value, str):
            raise MidfillError(f'{path}:{line.number}: has no text in "{name}"')
        return value

    name, prefix, suffix, answer = map(text, ("task_id", "prompt", "suffix", "canonical_solution"))
    kind, span = _KINDS.get(name.partition("/")[0], (path.name.partition(".")[0], "auto"))
    if span != "auto" and answer.endswith("\n"):
        answer, suffix = answer[:-1], "\n" + suffix
    test = f"{text('test')}\ncheck({text('entry_point')})\n" if "test" in fields else None
    return Task(name, kind, prefix, answer, suffix, language="python", span=span, test=test)
