"""Types the added lines of real commits again, key by key, and counts what the suggestions save."""

import random
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice, pairwise
from typing import Any

from infill.next_edit import History
from infill.project import Project
from infill.request import Request, Result, Suggestion
from midfill.evaluation import sketches
from midfill.evaluation.commits import Checkout, Commit, FileChange, Hunk, Repository

LINES = range(2, 9)
_LONGEST_LINE, _WHOLE_LINE = 140, 10
_LINE = re.compile(r"(?m)^(?P<first>[^\w\n]*\w* ?).*")
_FREE = re.compile(r"\n[ \t\n]*")
"""Line breaks and indents cost no key."""


@dataclass(frozen=True)
class Run:
    """Lines that one commit added in one place."""

    commit: Commit
    change: FileChange
    hunk: Hunk

    @property
    def text(self) -> str:
        return "\n".join(
            line.rstrip() for line in self.change.after[self.hunk.new.start : self.hunk.new.stop]
        ).rstrip()


@dataclass(frozen=True)
class Sighting:
    """A suggestion, when it was first shown."""

    typed: str
    """The line up to the cursor."""
    text: str
    """With `░` at a sketch's stops."""
    right: bool
    confidence: float | None


@dataclass
class Retyped:
    id: str
    language: str
    lines: int
    characters: int
    accepted: int = 0
    stops: int = 0
    """Those of accepted sketches. Leaving one costs a key."""
    offers: list[Sighting] = field(default_factory=list)
    ms: list[float] = field(default_factory=list)
    passes: int = 0
    long_lines: int = 0
    whole_lines: int = 0
    """Of the long ones: those of which one Tab wrote all that follows the first word."""

    @property
    def tabs(self) -> int:
        return sum(offer.right for offer in self.offers)

    def record(self) -> dict[str, object]:
        """One line of the results file."""
        return {**asdict(self), "ms": [round(each, 1) for each in self.ms]}


def keys(text: str) -> int:
    return len(_FREE.sub("", text))


def runs(repository: Repository, count: int, seed: int, skip: int = 0) -> list[Run]:
    """One from each of the last commits that have one."""

    def each() -> Iterator[Run]:
        for commit in repository.commits():
            found = [Run(commit, change, hunk) for change in commit.changes for hunk in change.hunks]
            if found := [run for run in found if _can_be_typed(run)]:
                yield random.Random(f"{seed} {commit.sha}").choice(found)

    return [*islice(each(), skip, skip + count)]


def _can_be_typed(run: Run) -> bool:
    if len(run.hunk.new) not in LINES:
        return False
    lines = [*filter(str.strip, run.text.split("\n"))]
    return len(lines) in LINES and max(map(len, lines)) <= _LONGEST_LINE


class Typist:
    """The editor at the start of a run: the repository as it stood, with the commit's earlier hunks made."""

    def __init__(
        self, run: Run, checkout: Checkout, options: Mapping[str, Any], *, project: bool = True
    ) -> None:
        change, hunk, changes = run.change, run.hunk, run.commit.changes
        self._project: Project | None = None
        if project:
            self._project = checkout.before(run.commit, changes[: changes.index(change)])
        self._path, self._language, self._options = str(checkout.root / change.path), change.language, options
        self.above = "".join(line + "\n" for line in change.after[: hunk.new.start])
        self._below = "".join("\n" + line for line in change.before[hunk.old.stop :])
        history, made = History(), [each for each in change.hunks if each.new.start <= hunk.new.start]
        for before, after in pairwise("\n".join(change.until(each)) for each in made):
            history.record(self._path, before, after)
        self._edits = history.recent().edits

    def request(self, typed: str, ahead: str = "") -> Request:
        """`ahead` is what a sketch has put after the cursor."""
        prefix, suffix = self.above + typed, ahead + self._below
        request = Request(
            prefix,
            suffix,
            language=self._language,
            path=self._path,
            automatic=True,
            may_cover=True,
            may_sketch=not ahead,
            **self._options,
        )
        if not self._project:
            return request
        related = self._project.related(self._path, prefix, suffix, self._language, self._edits)
        return replace(request, related=related)


def retype(
    run: Run,
    typist: Typist,
    complete: Callable[[Request], Result],
    prepare: Callable[[Request], None] | None = None,
) -> Retyped:
    """Tab takes a suggestion that is wholly right. The rest of one that is typed along is no new one.

    A sketch is right if the true text fits its stops. Those are then typed in the same way.
    `prepare` gets the one pause, before the first key, in which an editor has the context read ahead.
    """
    text = run.text
    at = len(text) - len(text.lstrip())
    name = f"{run.commit.sha[:10]}:{run.change.path}:{run.hunk.new.start + 1}"
    found = Retyped(name, run.change.language, len([*filter(str.strip, text.split("\n"))]), keys(text[at:]))
    long_lines = [each for each in _LINE.finditer(text) if len(each[0].strip()) >= _WHOLE_LINE]
    found.long_lines = len(long_lines)

    def suggestion_at(at: int, ahead: str) -> Suggestion | None:
        began = time.perf_counter()
        result = complete(typist.request(text[:at], ahead))
        found.ms.append((time.perf_counter() - began) * 1000)
        found.passes += result.passes
        return next(iter(result.suggestions), None)

    def type_out(at: int, end: int, ahead: str = "") -> None:
        on_screen = ""
        while True:
            shown, match = suggestion_at(at, ahead), None
            drawn = sketches.drawn(shown) if shown else ""
            if shown:
                match = sketches.match(shown, text[:end] + ahead[: shown.covers], at)
                if match or drawn != on_screen:
                    line = text[:at].rpartition("\n")[2]
                    found.offers.append(Sighting(line, drawn, bool(match), shown.confidence))
            if at >= end:
                return
            stroke = match or _FREE.match(text, at)
            step = min(stroke.end(), end) if stroke else at + 1
            if shown and match:
                found.whole_lines += sum(at <= line.end("first") < line.end() <= step for line in long_lines)
                found.accepted += keys(text[at:step]) - sum(map(len, match.groups()))
                found.stops += len(shown.stops)
                for number in range(1, len(shown.stops) + 1):
                    type_out(*match.span(number), sketches.after_stop(shown, match, number))
            typed = text[at:step]
            at, on_screen = step, drawn.removeprefix(typed) if drawn.startswith(typed) else ""

    if prepare:
        prepare(typist.request(text[:at]))
    type_out(at, len(text))
    return found
