"""Source files to learn from, and seeded excerpts drawn from them."""

import random
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from engine.errors import MidfillError
from infill.models.local.canonical import canonical
from infill.models.local.vocabulary import Vocabulary
from infill.project import Exclusions, Project
from infill.project.search import LINES_ABOVE, LINES_BELOW
from infill.project.walk import read_code, source_files
from infill.request import Snippet
from infill.syntax.outline import outline
from infill.text.languages import from_path
from midfill.evaluation.code_lines import CodeLines
from midfill.training.standalone import standalone_functions

_WORD = re.compile(r"\w{3,}")
_MIN_LINES = 12
_FUNCTION_TOKENS = 400
_HELD_OUT_SHARE = 0.1
_ALONE_REPEAT = 4000
"""A standalone function comes up no more than once in so many windows, or a few would be learnt by heart."""


@dataclass(frozen=True)
class Source:
    root: Path
    path: Path
    size: int


@dataclass(frozen=True)
class TrainingWindow:
    """Whole lines of a file, and what a request would know of the rest."""

    lines: list[str]
    code: list[bool]
    """For each line: whether it is code, rather than prose or a bare bracket."""
    focus: int
    """The line that the snippets were retrieved for."""
    related: Sequence[Snippet] = ()
    outline: Sequence[str] = ()
    following: str = ""
    edits: Sequence[Snippet] = ()
    alone: bool = False
    """One whole definition, as in a new file. Only then does the excerpt's end say that the code ends."""


def find(folders: Sequence[Path]) -> list[Source]:
    """The files that completion could read too: none that is ignored, excluded or secret."""
    sources = []
    for folder in folders:
        if not folder.is_dir():
            raise MidfillError(f"no such folder: {folder}")
        root = folder.resolve()
        exclusions = Exclusions([root])
        for path in sorted(source_files(root, exclusions)):
            text = read_code(path)
            if text and text.count("\n") >= _MIN_LINES and not exclusions.reason(path, text):
                sources.append(Source(root, path, len(text)))
    if not sources:
        raise MidfillError(f"no source file of {_MIN_LINES} lines or more in {', '.join(map(str, folders))}")
    return sources


def split(sources: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    """Files to train on, and files to hold out. The choice goes by name, so that it outlasts edits."""
    if len(sources) < 2:
        raise MidfillError("training needs at least two source files, so that one can be held out")
    ranked = sorted(sources, key=lambda s: zlib.crc32(bytes(s.path.relative_to(s.root))))
    count = max(1, round(len(ranked) * _HELD_OUT_SHARE))
    return ranked[count:], ranked[:count]


def functions_in(sources: Sequence[Source]) -> list[str]:
    """Those that can stand alone. Only Python's, where no closing brace says that a function has ended."""
    python = (source.path for source in sources if from_path(source.path.name) == "python")
    return sorted(
        {each for path in python for each in standalone_functions(canonical(read_code(path) or ""))}
    )


class Corpus:
    def __init__(self, sources: Sequence[Source], vocabulary: Vocabulary) -> None:
        self._sources, self._vocabulary = sources, vocabulary
        # Capped, or a few huge files would be most of what the model sees.
        self._weights = list(accumulate(min(source.size, 20_000) for source in sources))
        functions = functions_in(sources)
        self._functions = [each for each in functions if len(vocabulary.encode(each)) <= _FUNCTION_TOKENS]

    def alone_next(self, share: float, rng: random.Random) -> bool:
        return rng.random() < min(share, len(self._functions) / _ALONE_REPEAT)

    def lines(self, count: int, rng: random.Random) -> list[str]:
        """From one place, as they are saved, and without their ends."""
        source = rng.choices(self._sources, cum_weights=self._weights)[0]
        lines = (read_code(source.path) or "").split("\n")
        return lines[rng.randrange(max(1, len(lines) - count)) :][:count]

    def function(self, rng: random.Random) -> TrainingWindow:
        function = rng.choice(self._functions)
        lines, kinds = [line + "\n" for line in function.split("\n")], CodeLines(function, "python")
        return TrainingWindow(lines, [kinds.is_code(row) for row in range(len(lines))], 0, alone=True)

    def excerpt(self, tokens: tuple[int, int], rng: random.Random) -> TrainingWindow | None:
        """Of a size between those two. None if the place that was drawn has too little code."""
        source = rng.choices(self._sources, cum_weights=self._weights)[0]
        text, language = canonical(read_code(source.path) or "").rstrip(), from_path(source.path.name)
        lines = [line + "\n" for line in text.split("\n")]
        first = last = max(0, rng.randrange(-4, max(1, len(lines) - _MIN_LINES)))
        room = rng.randint(*tokens)
        while last < len(lines) and (room := room - len(self._vocabulary.encode(lines[last]))) > 0:
            last += 1
        if last - first < _MIN_LINES or language is None:
            return None
        kinds = CodeLines(text, language)
        code = [kinds.is_code(row) for row in range(first, last)]
        if sum(code) < _MIN_LINES // 2:
            return None

        focus = rng.choice([row for row in range(first, last) if code[row - first]])
        above, below = "".join(lines[:first]), "".join(lines[last:])
        related: list[Snippet] = []
        if rng.random() < 0.4:
            # Of the window, the search gets only lines that it never quotes, or a hole could be read there.
            prefix = above + "".join(lines[max(first, focus - LINES_ABOVE) : focus])
            suffix = "\n" + "".join(lines[focus + 1 : min(last, focus + 1 + LINES_BELOW)]) + below
            found_elsewhere = self._project(source.root).related(str(source.path), prefix, suffix)
            related = [replace(snippet, text=canonical(snippet.text)) for snippet in found_elsewhere]
        found = (
            outline(above + lines[first], "".join(lines[first + 1 :]), language) if rng.random() < 0.6 else []
        )
        shown = [line for row, line in found if row < first]
        elsewhere = lines[:first] + lines[last:]
        edits = _made_up_edits(elsewhere, lines[focus], rng) if elsewhere and rng.random() < 0.25 else []
        return TrainingWindow(lines[first:last], code, focus - first, related, shown, below[:3000], edits)

    @cache  # noqa: B019 (a corpus lives as long as the process)
    def _project(self, root: Path) -> Project:
        project = Project([root])
        project.index()
        return project


def _made_up_edits(lines: Sequence[str], coming: str, rng: random.Random) -> list[Snippet]:
    """Other lines of the file, as if they had just been written. Like real edits, they tend to share names
    with the line that comes next."""
    words, edits = set(_WORD.findall(coming)), []
    for _ in range(rng.randint(1, 2)):
        rows = rng.choices(range(len(lines)), k=12)
        row = max(rows, key=lambda row: len(words.intersection(_WORD.findall(lines[row]))))
        new = lines[row : row + rng.randint(1, 4)]
        old = [_WORD.sub(rng.choice([*sorted(words), "old"]), new[0], 1)] * (rng.random() < 0.4)
        edits.append(
            Snippet("", "".join([*(f"-{each}" for each in old), *(f"+{each}" for each in new)]), "edit")
        )
    return edits
