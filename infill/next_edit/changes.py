"""The separate changes within an edit, token by token."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from infill.next_edit.edit import Edit
from infill.next_edit.tokens import TOKEN, shared_ends, tokens

_MAX_CHARACTERS = 1200
_MAX_CHANGES = 5
"""More are a rewriting, which teaches nothing."""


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

    @property
    def identity(self) -> tuple[tuple[str, ...], ...]:
        return tuple(map(tokens, self.removed + self.inserted))


def changes(edit: Edit) -> tuple[Change, ...]:
    old, new = "\n".join(edit.old), "\n".join(edit.new)
    fit = old.strip() and new.strip() and max(len(old), len(new)) <= _MAX_CHARACTERS
    return _changes(old, new) if fit else ()


@lru_cache(maxsize=128)
def _changes(old: str, new: str) -> tuple[Change, ...]:
    found: list[Change] = []
    group: list[tuple[int, int, int, int]] = []
    for span in _differences(old, new):
        group.append(span)
        removed, inserted = tuple(old[a:b] for a, b, _, _ in group), tuple(new[c:d] for _, _, c, d in group)
        if _imbalance("".join(removed)) == _imbalance("".join(inserted)):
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


def _imbalance(text: str) -> tuple[int, ...]:
    return (*(text.count(a) - text.count(b) for a, b in ("()", "[]", "{}")), text.count('"') % 2)
