"""The separate changes within an edit, token by token."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from infill.next_edit.edit import Edit
from infill.next_edit.tokens import TOKEN, WORD, imbalance, likeness, tokens
from infill.text.sequences import shared_ends

_MAX_CHARACTERS = 1200
_MAX_CHANGES = 5
"""More are a rewriting, which teaches nothing."""
_MAX_PAIRED_LINES = 60


@dataclass(frozen=True)
class Change:
    """Brackets change in pairs, so a change may have several parts. `d["k"]` to `d.get("k")` is:

    before `d`, removed `[` and `]`, inserted `.get(` and `)`, and kept `"k"` between them.
    """

    before: str
    removed: tuple[str, ...]
    inserted: tuple[str, ...]
    kept: tuple[str, ...]
    after: str
    new_offset: int
    """Where it starts in the edit's new text."""

    @cached_property
    def identity(self) -> tuple[tuple[str, ...], ...]:
        return tuple(map(tokens, self.removed + self.inserted))


def changes(edit: Edit) -> tuple[Change, ...]:
    old, new = "\n".join(edit.old), "\n".join(edit.new)
    fit = old.strip() and new.strip() and max(len(old), len(new)) <= _MAX_CHARACTERS
    return _changes(old, new) if fit else ()


@dataclass(frozen=True)
class Swap:
    """One word was put in another's place. It may be a rename, or the use of something else."""

    edit: Edit
    old: str
    new: str
    line: int
    column: int
    """Of the new word."""
    is_plain: bool
    """Whether its line changed only by swaps."""


@lru_cache(maxsize=1024)
def swaps(edit: Edit) -> tuple[Swap, ...]:
    found = []
    for line, old, new in paired_lines(edit):
        made = _changes(old, new) if max(len(old), len(new)) <= _MAX_CHARACTERS else ()
        words = [
            each for each in made if not each.kept and all(map(WORD.fullmatch, each.removed + each.inserted))
        ]
        for each in words:
            found.append(
                Swap(edit, each.removed[0], each.inserted[0], line, each.new_offset, len(words) == len(made))
            )
    return tuple(found)


def paired_lines(edit: Edit) -> Iterator[tuple[int, str, str]]:
    """New lines with their numbers, each with the old line that it was made from."""
    if len(edit.old) == len(edit.new):
        yield from zip(range(edit.line, edit.end), edit.old, edit.new, strict=True)
    elif edit.old and max(len(edit.old), len(edit.new)) <= _MAX_PAIRED_LINES:
        first = 0
        for line, new in enumerate(edit.new, edit.line):
            alike = [likeness(old, new) for old in edit.old[first:]]
            if alike and max(alike) >= 0.6:
                first += alike.index(max(alike)) + 1
                yield line, edit.old[first - 1], new


@lru_cache(maxsize=1024)
def _changes(old: str, new: str) -> tuple[Change, ...]:
    found: list[Change] = []
    group: list[tuple[int, int, int, int]] = []
    for span in _differences(old, new):
        group.append(span)
        removed, inserted = tuple(old[a:b] for a, b, _, _ in group), tuple(new[c:d] for _, _, c, d in group)
        if imbalance("".join(removed)) == imbalance("".join(inserted)):
            kept = tuple(old[group[at][1] : group[at + 1][0]] for at in range(len(group) - 1))
            found.append(Change(old[: group[0][0]], removed, inserted, kept, old[span[1] :], group[0][2]))
            group = []
    return tuple(found) if len(found) <= _MAX_CHANGES else ()


def _differences(old: str, new: str) -> Iterator[tuple[int, int, int, int]]:
    """Offsets in the old text and in the new, with the spacing that changed too."""
    ours, theirs = tokens(old), tokens(new)
    head, tail = shared_ends(ours, theirs)
    matcher = SequenceMatcher(None, ours[head : len(ours) - tail], theirs[head : len(theirs) - tail], False)
    old_spans, new_spans = ([(0, 0), *(t.span() for t in TOKEN.finditer(s)), (len(s), 0)] for s in (old, new))
    for tag, start, stop, first, last in matcher.get_opcodes():
        if tag != "equal":
            a, b = old_spans[head + start][1], old_spans[head + stop + 1][0]
            c, d = new_spans[head + first][1], new_spans[head + last + 1][0]
            while a < b and c < d and old[b - 1] == new[d - 1] and old[b - 1].isspace():
                b, d = b - 1, d - 1
            while a < b and c < d and old[a] == new[c] and old[a].isspace():
                a, c = a + 1, c + 1
            yield a, b, c, d
