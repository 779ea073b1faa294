"""Changes to learn edits from, and those of a repository's commits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from engine.errors import MidfillError
from infill.models.passage import Lines
from infill.project import Exclusions
from infill.text import languages
from midfill.git import Git, GitFailed

_MOST_COMMITS = 3000
_MOST_EDITS = 60
"""A commit with more was not typed."""
_CONTEXT_LINES = 25


@dataclass(frozen=True)
class Patch:
    """Some code from the top down, as pairs of old and new lines. A line that stays is a pair of its own."""

    pairs: list[tuple[Lines, Lines]]
    hint: str = ""
    """What a language server might say of a line that has still to change."""

    @property
    def changed(self) -> list[int]:
        return [at for at, (old, new) in enumerate(self.pairs) if old != new]


def split(folders: Sequence[Path]) -> tuple[list[Patch], list[Patch]]:
    """Commits to train on, and each repository's newest twentieth, to hold out."""
    found = [(patches, len(patches) // 20) for patches in map(commits, folders)]
    return [p for each, cut in found for p in each[cut:]], [p for each, cut in found for p in each[:cut]]


def commits(folder: Path) -> list[Patch]:
    """The newest first. Of each, its changes to source files that completion could read too."""
    try:
        log = Git(folder).run(
            *("log", f"-{_MOST_COMMITS}", "--no-merges", "--format=%x00", "--diff-filter=M", "--relative"),
            *(
                f"-U{_CONTEXT_LINES}",
                "--histogram",
                "--no-prefix",
                "--no-color",
                "--no-ext-diff",
                "--no-textconv",
            ),
        )
    except GitFailed as error:
        raise MidfillError(f"cannot read the commits of {folder}: {error}") from None
    root, patches = folder.resolve(), []
    exclusions = Exclusions([root])
    for commit in log.decode(errors="replace").replace("\r\n", "\n").split("\n\0\n"):
        pairs: list[tuple[Lines, Lines]] = []
        for file in commit.split("\ndiff --git ")[1:]:
            found = re.search(r"\n\+\+\+ (.*?)\t?\n", file)
            if found and languages.is_source(found[1]) and not exclusions.reason(root / found[1], file):
                pairs += _pairs(file[found.end() :].split("\n"))
        if 2 <= len((patch := Patch(pairs)).changed) <= _MOST_EDITS:
            patches.append(patch)
    return patches


def _pairs(diff: list[str]) -> Iterator[tuple[Lines, Lines]]:
    """Lines that changed one for one are a pair each. A blank line stands between hunks."""
    rows = (" " if line[0] == "@" else line for line in diff if line[:1] in ("@", " ", "-", "+"))
    for stays, group in groupby(rows, lambda line: line[0] == " "):
        lines = [*group]
        old, new = (tuple(line[1:] for line in lines if stays or line[0] == sign) for sign in "-+")
        yield from (
            (((a,), (b,)) for a, b in zip(old, new, strict=True)) if len(old) == len(new) else [(old, new)]
        )
