"""Tasks made by cutting seeded holes in projects' own files."""

import bisect
import itertools
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from engine.errors import MidfillError
from infill.project import Exclusions, Project, real_path
from infill.project.walk import read_code, source_files
from infill.request import Span
from infill.text.languages import from_path
from midfill.evaluation.code_lines import CodeLines
from midfill.evaluation.task import Task

SPANS: dict[str, Span] = {"line": "line", "rest": "line", "block": "block", "automatic": "auto"}
KINDS = tuple(SPANS)
DEFAULT_SAMPLE = 100
BLOCK_LINES = range(2, 6)
MIN_LANGUAGE_SHARE = 0.02
"""A stray script or two says little about a project, and would take as long to measure as the rest."""
_DRAWS_PER_HOLE = 1000


@dataclass(frozen=True)
class _File:
    root: Path
    path: Path
    language: str
    lines: int


def make_holes(
    folders: Sequence[Path],
    *,
    kinds: Sequence[str] = KINDS,
    languages: Collection[str] = (),
    sample: int = DEFAULT_SAMPLE,
    seed: int = 0,
    lines: range = BLOCK_LINES,
    project: bool = True,
) -> list[Task]:
    """Up to `sample` holes of each kind in each language. Each folder is a project of its own.

    Every line is as likely as any other, and a sample starts every larger one.
    """
    files = defaultdict(list)
    for root in sorted(set(map(real_path, folders))):
        for file in _files(root):
            files[file.language].append(file)
    sizes = {language: sum(file.lines for file in group) for language, group in files.items()}
    wanted = languages or [name for name in sizes if sizes[name] >= MIN_LANGUAGE_SHARE * sum(sizes.values())]
    holes = [
        hole
        for kind in dict.fromkeys(kinds)
        for language in sorted(files.keys() & set(wanted))
        for hole in itertools.islice(_holes(files[language], kind, seed, sample, lines), sample)
    ]
    if not holes:
        names = ", ".join(map(str, folders))
        raise MidfillError(
            f"{names}: no {' or '.join(sorted(languages)) or 'source'} code to make such holes in"
        )
    return _with_context(holes) if project else [task for _, task in holes]


def _files(root: Path) -> list[_File]:
    paths = list(source_files(root, Exclusions([root])))
    endings = {path.suffix.lower() for path in paths}
    plain_c = ".c" in endings and endings.isdisjoint({".cc", ".cpp", ".cxx"})
    return [
        _File(root, path, "c" if plain_c and path.suffix == ".h" else language, text.count("\n") + 1)
        for path in paths
        if (language := from_path(path.name)) and (text := read_code(path))
    ]


def _holes(
    files: list[_File], kind: str, seed: int, sample: int, lines: range
) -> Iterator[tuple[_File, Task]]:
    @lru_cache(maxsize=256)
    def code_in(file: _File) -> CodeLines:
        return CodeLines(read_code(file.path) or "", file.language)

    # "rest" and "automatic" get the same cursors, so that their figures can be compared.
    random_source = random.Random(f"{seed} {'rest' if kind == 'automatic' else kind} {files[0].language}")
    starts = [0, *itertools.accumulate(file.lines for file in files)]
    for drawn in itertools.islice(_shuffled(starts[-1], random_source), sample * _DRAWS_PER_HOLE):
        position = bisect.bisect_right(starts, drawn) - 1
        file, row = files[position], drawn - starts[position]
        code = code_in(file)
        if row >= len(code.lines) or not code.is_code(row):
            continue
        line, rows, column = code.lines[row], range(row, row + 1), 0
        if kind == "block":
            if not (body := code.body(row)) or len(body) not in lines:
                continue
            rows = body
        elif kind != "line":
            column = random_source.randrange(len(line) - len(line.lstrip()), len(line.rstrip()))
        yield file, _cut(file, code.lines, rows, column, kind)


def _shuffled(count: int, random_source: random.Random) -> Iterator[int]:
    """Fisher and Yates's shuffle of range(count), which stores only what it has drawn."""
    moved: dict[int, int] = {}
    for position in range(count):
        other = random_source.randrange(position, count)
        yield moved.get(other, other)
        moved[other] = moved.get(position, position)


def _cut(file: _File, lines: list[str], rows: range, column: int, kind: str) -> Task:
    return Task(
        f"{file.root.name}/{file.path.relative_to(file.root).as_posix()}:{rows.start + 1}:{column + 1}",
        kind,
        prefix="\n".join([*lines[: rows.start], lines[rows.start][:column]]),
        answer="\n".join(lines[rows.start : rows.stop])[column:],
        suffix="\n".join(["", *lines[rows.stop :]]),
        language=file.language,
        span=SPANS[kind],
        path=str(file.path),
        automatic=kind == "automatic",
    )


def _with_context(holes: list[tuple[_File, Task]]) -> list[Task]:
    tasks = [task for _, task in holes]
    for root in dict.fromkeys(file.root for file, _ in holes):
        project = Project([root])
        project.index()
        for position, (file, task) in enumerate(holes):
            if file.root == root:
                # A project never quotes its own copy of the request's file, which still holds the answer.
                related = project.related(task.path, task.prefix, task.suffix, task.language)
                tasks[position] = replace(task, related=related)
    return tasks
