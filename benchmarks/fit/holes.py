"""The holes that the ranking is fitted on."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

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
