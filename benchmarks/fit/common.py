"""What the fits share: holes, and a task's context."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from infill.cleanup.vetting import Site
from infill.models.context import Context, gather
from infill.suggesting.selection import Selector
from infill.syntax import Parsers
from midfill.evaluation.holes import make_holes
from midfill.evaluation.task import Task
from midfill.training.corpus import find, functions_in


def holes(folders: Sequence[Path], kind: str, sample: int, alone: int) -> list[Task]:
    """`sample` holes a language in their projects, and some in a function that stands alone."""
    with TemporaryDirectory() as folder:
        for number, function in enumerate(functions_in(find(folders))):
            Path(folder, f"{number}.py").write_text(function + "\n", "utf-8")
        lone = make_holes([Path(folder)], kinds=[kind], sample=alone, seed=6, project=False)
    return [*make_holes(folders, kinds=[kind], sample=sample, seed=5), *lone]


def situate(task: Task) -> tuple[Context, Selector]:
    request = replace(task.request(), min_confidence=0.0)
    site = Site(Parsers(), task.prefix, task.suffix, task.language)
    context = gather(request, site, task.language)
    return context, Selector(request, context, site)
