"""One edit, made again on other code: a three-way merge of tokens, in which names may differ.

old    name = data["name"]        there    age = data["age"]
new    name = data.get("name")    draft    age = data.get("age")
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache

from infill.next_edit.changes import Change
from infill.next_edit.spelling import carry
from infill.next_edit.tokens import LITERAL, TOKEN, WORD, is_word, last_word, likeness, tokens

_NEIGHBOURS = 4
Splice = tuple[int, int, str]
"""A span of characters, and its new text."""


class Alignment:
    """Which token of `theirs` stands for each of `ours`. Both have an empty token at each end."""

    def __init__(self, ours: str, theirs: str) -> None:
        self.ours, self.theirs = ours, theirs
        self.our_spans, self.their_spans = (
            [(0, 0), *(each.span() for each in TOKEN.finditer(text)), (len(text), len(text))]
            for text in (ours, theirs)
        )
        one, other = ("", *tokens(ours), ""), ("", *tokens(theirs), "")
        self.same = {0: 0, len(one) - 1: len(other) - 1}
        self.names: dict[str, str] = {}
        """Our words, and what stands in their places."""
        self._swapped: dict[int, int] = {}
        for tag, a, b, c, d in SequenceMatcher(None, _keys(ours), _keys(theirs), False).get_opcodes():
            if tag == "equal":
                self.same.update(zip(range(a + 1, b + 1), range(c + 1, d + 1), strict=True))
            elif b - a == 1 < d - c and one[a] in ('"', "'") and one[a] == one[b + 1] and is_word(one[b]):
                self.names.setdefault(one[b], theirs[self.their_spans[c + 1][0] : self.their_spans[d][1]])
            else:
                self._pair(one, other, range(b, a, -1), range(d, c, -1))
                self._pair(one, other, range(a + 1, b + 1), range(c + 1, d + 1))

    def run(self, first: int, step: int) -> int:
        """How many tokens from this one on are the same, and in a row on both sides."""
        at = self.same.get(first, -9)
        sizes = range(_NEIGHBOURS)
        return next((n for n in sizes if self.same.get(first + n * step) != at + n * step), _NEIGHBOURS)

    def counterpart(self, token: int) -> int | None:
        return self.same.get(token, self._swapped.get(token))

    def _pair(self, one: Sequence[str], other: Sequence[str], ours: range, theirs: range) -> None:
        """Within a stretch that differs, as far from its one end as the marks agree."""
        for a, c in zip(ours, theirs, strict=False):
            if self.counterpart(a) is not None or c in (*self.same.values(), *self._swapped.values()):
                return
            if one[a] == other[c]:
                self.same[a] = c
            elif is_word(one[a]) and is_word(other[c]):
                self._swapped[a] = c
                self.names.setdefault(one[a], other[c])
            else:
                return


aligned = lru_cache(maxsize=4096)(Alignment)


def _keys(text: str) -> list[str]:
    """Its tokens. A closing bracket is known by the word before its opener, so calls end with their like."""
    keys, callees = list(tokens(text)), []
    for at, token in enumerate(keys):
        if token in "([{":
            callees.append(keys[at - 1] if at else "")
        elif token in ")]}" and callees:
            keys[at] += callees.pop()
    return keys


@dataclass(frozen=True)
class Transfer:
    """One change, at its place in other code."""

    splices: tuple[Splice, ...]
    left: int
    right: int
    """How many tokens on each side of it are as in the example."""
    is_literal: bool
    """Whether it removes and brings the very tokens that the example did."""


@lru_cache(maxsize=8192)
def transfer(change: Change, old: str, there: str) -> Transfer | None:
    """None if `there` has no place for a change that was made to `old`, or has that change already."""
    literal, removed = _literal(change, there), WORD.findall(" ".join(change.removed))
    neighbours = {last_word(change.before), *WORD.findall(" ".join([*change.kept, change.after]))[:1]}
    has_a_hold = not set(removed or neighbours).isdisjoint(tokens(there)) or not (removed or change.after)
    if not has_a_hold and likeness(old, there) < (0.5 if removed else 0.3):
        return None
    found = _by_alignment(change, aligned(old, there))
    is_everywhere = change.removed[0] not in change.before + change.after
    if found and literal and found.splices[0][:2] in [splice[:2] for splice in literal.splices]:
        return replace(found, splices=literal.splices) if found.is_literal and is_everywhere else found
    return literal or found


def _by_alignment(change: Change, alignment: Alignment) -> Transfer | None:
    went, came, there = " ".join(change.removed), " ".join(change.inserted), alignment.theirs
    others = [word for word in tokens(went) if word in alignment.names]
    # A word that was replaced is what the change is about, unless the new text is made of it.
    if came.strip() and any(carry(came, {word: "other"}) == came and word not in came for word in others):
        return None
    start, splices, runs = len(change.before), [], []
    for removed, inserted, kept in zip(change.removed, change.inserted, (*change.kept, ""), strict=True):
        first = sum(end <= start for _, end in alignment.our_spans[:-1])
        stop = first + len(tokens(removed))
        if not (span := _span(alignment, start, removed, inserted, first, stop)):
            return None
        splices.append((*span, carry(inserted, alignment.names)))
        runs += [alignment.run(first - 1, -1), alignment.run(stop, 1)]
        start += len(removed) + len(kept)
    is_other_value = LITERAL.fullmatch(went) and runs[0] < 2
    if is_other_value or splices != sorted(splices) or _is_made(splices[0], there):
        return None
    is_literal = not others and [text for _, _, text in splices] == list(change.inserted)
    return Transfer(tuple(splices), runs[0], runs[-1], is_literal)


def _span(
    alignment: Alignment, start: int, removed: str, inserted: str, first: int, stop: int
) -> tuple[int, int] | None:
    """What stands for `removed`, which is our tokens from `first` to `stop`, with the blanks at its ends."""
    ours, theirs, there = alignment.our_spans, alignment.their_spans, alignment.theirs
    if first < stop:
        a, b = alignment.counterpart(first), alignment.counterpart(stop - 1)
        is_whole = all(alignment.counterpart(each) is not None for each in range(first, stop))
        if a is None or b is None or a > b or not ((is_whole and b - a == stop - 1 - first) or not inserted):
            return None
        return theirs[a - 1][1] if removed[0].isspace() else theirs[a][0], (
            theirs[b + 1][0] if removed[-1].isspace() else theirs[b][1]
        )
    # New tokens keep to the neighbour that is more alike. A suffix follows its word, and an item ends a list.
    left = alignment.run(first - 1, -1) + 2.5 * (inserted[:1] in ".([<:")
    right = alignment.run(first, 1) + 4.5 * (inserted[:1] == ",") + 0.1
    anchor = alignment.counterpart(first - 1 if left > right else first)
    if anchor is None or not 0 < (after := anchor + (left > right)) < len(theirs):
        return None
    gap = theirs[after - 1][1], theirs[after][0]
    if removed:
        return gap
    at = gap[0] if start == ours[first - 1][1] and (first > 1 or not there) else gap[1]
    return at, at


def _literal(change: Change, there: str) -> Transfer | None:
    """The words that a change replaced, wherever they stand."""
    removed = change.removed[0]
    if change.kept or not WORD.search(removed) or LITERAL.fullmatch(removed):
        return None
    pattern = r"\b" * is_word(removed) + re.escape(removed) + r"\b" * is_word(removed[-1])
    splices = [(*found.span(), change.inserted[0]) for found in re.finditer(pattern, there)]
    wanted = tuple(each for each in splices if not _is_made(each, there))
    return Transfer(wanted, 0, 0, True) if wanted else None


def _is_made(splice: Splice, there: str) -> bool:
    start, end, text = splice
    text = text.strip()
    return len(text) > end - start and text in there[max(0, start - len(text) - 1) : end + len(text) + 1]


def spliced(text: str, splices: Sequence[Splice]) -> str:
    """One that overlaps an earlier one is left out."""
    parts: list[str] = []
    at, last = 0, -1
    for start, end, new in sorted(splices):
        if start >= at and start > last:
            parts, at, last = [*parts, text[at:start], new], end, start
    return "".join([*parts, text[at:]])
