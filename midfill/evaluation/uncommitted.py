"""What `midfill next` does with real commits, put back as uncommitted changes: finished, or half made."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from infill.next_edit import missed
from infill.next_edit.changes import swaps
from infill.next_edit.code import Code, is_prose
from infill.next_edit.codebase import Codebase
from infill.next_edit.edit import Edit, edits_between
from infill.next_edit.place import Place
from infill.next_edit.review import is_followed, searching
from midfill.evaluation.commits import Commit, Repository

COUNTS = (
    "finished",
    "finished_altered",
    "finished_listed",
    "half_made",
    "half_made_ended",
    "half_made_harmed",
)
_RENAMES_A_COMMIT = 3
"""So that no one sweeping commit decides the figure."""


@dataclass(frozen=True)
class Uncommitted:
    """A project's files by their keys, and the earlier text of those that differ. A new one has None."""

    files: Mapping[str, str]
    earlier: Mapping[str, str | None]

    @classmethod
    def of(cls, repository: Repository, commit: Commit) -> "Uncommitted":
        before, after = repository.texts(f"{commit.sha}^"), repository.texts(commit.sha)
        moved = repository.moved(commit)
        earlier = {
            key: before.get(moved.get(key, key)) for key, text in after.items() if before.get(key) != text
        }
        return cls(after, {key: text for key, text in earlier.items() if is_followed(key)})

    def edits(self) -> list[Edit]:
        return [
            edit for key, was in self.earlier.items() for edit in edits_between(key, was, self.files[key])
        ]

    def missed(self) -> list[Place]:
        return missed(
            self.edits(), Codebase(self.files.get, searching(list(self.files), self.files.__getitem__))
        )

    def written(self) -> dict[str, str]:
        """The files that `--write` changes, as it leaves them."""
        proven: defaultdict[Code, list[tuple[int, int, str]]] = defaultdict(list)
        for place in self.missed():
            if place.evidence.get("proven"):
                proven[place.code].append((place.start, place.end, place.text))
        return {code.key: code.with_changes(changes).text for code, changes in proven.items()}

    def without(self, edits: list[Edit]) -> "Uncommitted":
        keys = {edit.key for edit in edits}
        undone = {
            key: Code(key, self.files[key]).without(*(e for e in edits if e.key == key)).text for key in keys
        }
        return Uncommitted({**self.files, **undone}, self.earlier)


def replay(repository: Repository, commit: Commit, seed: int) -> Counter[str]:
    finished = Uncommitted.of(repository, commit)
    places = finished.missed()
    altered = any(place.evidence.get("proven") for place in places)
    counts = Counter(finished=1, finished_altered=altered, finished_listed=bool(places))
    for _, left_out in islice(half_made(finished, random.Random(f"{seed} {commit.sha}")), _RENAMES_A_COMMIT):
        half = finished.without(left_out)
        written = half.written()
        counts.update(
            half_made=1,
            half_made_ended={**half.files, **written} == finished.files,
            half_made_harmed=any(
                _strays(text, half.files[key], finished.files[key]) for key, text in written.items()
            ),
        )
    return counts


def half_made(change: Uncommitted, dice: random.Random) -> Iterator[tuple[tuple[str, str], list[Edit]]]:
    """For each of a commit's renames, its two names and some of the hunks that change nothing else."""
    hunks: defaultdict[tuple[str, str], list[Edit]] = defaultdict(list)
    for edit in change.edits():
        for names in sorted({(swap.old, swap.new) for swap in swaps(edit)}):
            hunks[names].append(edit)
    for names in dice.sample(list(hunks), len(hunks)):
        own = hunks[names]
        if len(own) > 1 and (scopes := _definitions(change, *names, own)):
            # Names in several scopes are several renames, and each must have begun.
            kept = {edit for edits in scopes.values() for edit in edits} if len(scopes) > 1 else set()
            pure = [edit for edit in own if edit not in kept and _only_renames(edit, *names, change)]
            if most := min(len(pure), len(own) - 1):
                yield names, dice.sample(pure, dice.randint(1, most))


def _definitions(change: Uncommitted, old: str, new: str, hunks: list[Edit]) -> dict[object, list[Edit]]:
    """The hunks that rename a definition, by its scope. None, unless `old` is gone and `new` is new."""
    files = {edit.key: Code(edit.key, change.files[edit.key]) for edit in hunks}
    found: defaultdict[object, list[Edit]] = defaultdict(list)
    if not any(
        code.named(old) or Code(key, change.earlier[key] or "").named(new) for key, code in files.items()
    ):
        for swap in (swap for edit in hunks for swap in swaps(edit) if (swap.old, swap.new) == (old, new)):
            code = files[swap.edit.key]
            word = code.analysis.at(code.offset(swap.line, swap.column))
            if word and word.defines not in (None, "import"):
                found[code.key, word.scope].append(swap.edit)
    return found


def _only_renames(edit: Edit, old: str, new: str, change: Uncommitted) -> bool:
    """In code: a comment or a string that keeps the old name breaks nothing that can be proven."""
    if tuple(re.sub(rf"\b{old}\b", new, line) for line in edit.old) != edit.new:
        return False
    code = Code(edit.key, change.files[edit.key])
    return not any(
        is_prose(word) and edit.line <= code.line_at(word.start) < edit.end
        for word in code.analysis.named(new)
    )


def _strays(written: str, half: str, finished: str) -> bool:
    """Whether a word was written that is neither as it was nor as the commit has it."""
    words = [re.findall(r"\w+", text) for text in (written, half, finished)]
    return len({*map(len, words)}) > 1 or any(
        word not in others for word, *others in zip(*words, strict=True)
    )
