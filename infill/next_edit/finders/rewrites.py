"""Some tokens of a line were changed: the same tokens elsewhere, among neighbours like theirs."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from infill.next_edit.changes import Change, changes
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.spelling import carry
from infill.next_edit.tokens import LITERAL, WORD, is_word, last_word, likeness, tokens
from infill.syntax.lexing import code_only, indentation, unmatched

_PLAIN = r"[^][(){}]"
_GROUP = rf"[(\[{{](?:{_PLAIN}|[(\[{{](?:{_PLAIN}|[(\[{{]{_PLAIN}*+[)\]}}])*+[)\]}}])*+[)\]}}]"
_BALANCED = rf"((?:[^][(){{}}\n]|{_GROUP})+?)"
_INNERMOST = re.compile(r"(?<=\()[^()]+(?=\))|(?<=\[)[^][]+(?=\])")
_NEIGHBOURS = 4
_EXAMPLES = 3
_MOST_FREE_PARTS = 3
"""The time that a failed match takes grows exponentially with the parts that may be any code."""


def learn(edits: Sequence[Edit], taken: Collection[tuple[tuple[str, ...], ...]]) -> list["Rewrite"]:
    found: dict[object, Rewrite] = {}
    for edit in edits:
        for change in changes(edit):
            if change.identity not in taken:
                found.setdefault(change.identity, Rewrite()).add(edit, change)
    return list(found.values())


@dataclass(frozen=True)
class _Setting:
    """What stands around a change on its line, the nearest token first."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    callee: str

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, before: str, after: str) -> "_Setting":
        left, right = (tokens(_INNERMOST.sub("", side)) for side in (before, after))
        return cls((*left[::-1], "\n"), (*right, "\n"), _callee(before))


def _callee(before: str) -> str:
    """The name before the bracket that is open at the end of a text."""
    opened = unmatched(before, None).openers
    return last_word(before[: opened[-1]]) if opened else ""


class Rewrite(Rule):
    reason = "repeat"
    is_piece = True

    def __init__(self) -> None:
        self.edits = []
        self._changes: list[Change] = []

    def add(self, edit: Edit, change: Change) -> None:
        if edit not in self.edits:
            self.edits.append(edit)
        self._changes.append(change)
        self.words = tuple(WORD.findall(" ".join(change.removed))) if len(self.edits) > 1 else ()

    def places(self, code: Code, near: int) -> Iterator[Place]:
        examples, seen = self._changes[-_EXAMPLES:], set()
        for change in reversed(examples):
            tall = "".join(change.removed + change.kept).count("\n")
            for line in self._lines(change, code, near):
                first, last = max(0, line - tall), min(len(code.lines), line + tall + 1)
                for pattern in _patterns(change):
                    for found in pattern.finditer(code.text, code.starts[first], code.starts[last] - 1):
                        if (span := found.span("all")) not in seen:
                            seen.add(span)
                            yield from self._place(code, found, change, examples)

    def _lines(self, change: Change, code: Code, near: int) -> list[int]:
        if removed := [token for part in change.removed for token in tokens(part) if is_word(token)]:
            return code.lines_with([max(removed, key=len)], near, MOST_LINES)
        setting = _setting(change)
        cues = [*[*filter(is_word, setting.left)][:2], *[*filter(is_word, setting.right)][:1], setting.callee]
        cues += WORD.findall(" ".join(change.kept))[:1]
        return sorted({*code.lines_with(filter(None, cues), near, MOST_LINES // 2), *code.around(near, 4)})

    def _place(
        self, code: Code, found: re.Match[str], change: Change, examples: list[Change]
    ) -> Iterator[Place]:
        start, end = found.span("all")
        line = code.line_at(start)
        before, after = (
            code.text[code.starts[line] : start],
            code.text[end : code.starts[code.line_at(end) + 1] - 1],
        )
        whole, kept = before + found["all"] + after, found.groups()[1:]
        here = _Setting.of(before, after)
        if (not any(change.removed) and self.taught_at(code, line)) or not _fits(change, here):
            return
        names = _counterparts(_setting(change), here)
        for ours, theirs in zip(change.kept, kept, strict=True):
            names |= _paired(tokens(ours), tokens(theirs))
        names = {old: new for old, new in names.items() if old not in tokens(" ".join(change.removed))}
        inserted = [carry(part, names) for part in change.inserted]
        brought = set(WORD.findall(" ".join(inserted))) - set(tokens(_line(change)))
        if (
            brought and brought <= set(tokens(whole)) and not WORD.search("".join(change.removed))
        ) or _is_made(before, found["all"], after, inserted):
            return
        old_indent = indentation(change.before.rpartition("\n")[2])
        inserted = [part.replace("\n" + old_indent, "\n" + indentation(before)) for part in inserted]
        text = "".join(part + between for part, between in zip(inserted, (*kept, ""), strict=True))
        settings = [_setting(example) for example in examples]
        left, right = (
            max(_run(s.left, here.left) for s in settings),
            max(_run(s.right, here.right) for s in settings),
        )
        alike = max(likeness(_line(example), whole) for example in examples)
        removed = "".join(WORD.findall(" ".join(change.removed)))
        evidence = {
            "rewrite": 1,
            "left": math.log1p(left),
            "right": math.log1p(right),
            "word_left": any(_first_word(s.left) == _first_word(here.left) != "" for s in settings),
            "word_right": any(_first_word(s.right) == _first_word(here.right) != "" for s in settings),
            "same_callee": any(s.callee == here.callee != "" for s in settings),
            "other_callee": all(s.callee != here.callee for s in settings),
            "lines_alike": alike,
            "same_line": alike == 1,
            "removed_words": math.log1p(min(len(removed), 30)),
            "only_inserts": not any(change.removed),
            "only_deletes": not any(change.inserted),
            "wraps": bool(kept),
            "other_contents": kept != change.kept,
            "carried": inserted != list(change.inserted),
            "breaks_pattern": len(settings) > 1 and _breaks_pattern(settings, here),
            "in_prose": code_only(before + "x", code.language)[-1] != "x",
        }
        yield Place(code, self, start, end, text, evidence)


@lru_cache(maxsize=256)
def _patterns(change: Change) -> list[re.Pattern[str]]:
    """Each has the group `all`, and then one for each kept part, which may be any balanced code."""
    left, right = tokens(change.before.rpartition("\n")[2])[-1:], tokens(change.after.partition("\n")[0])[:1]
    gap = " *" if change.before[-1:] == " " else ""
    opening = _literal(left[0]) + (" " if gap else "") if left else r"^[ \t]*+"
    closing = (
        rf"(?={' *' if change.after[:1] == ' ' else ''}{_literal(right[0])})" if right else r"(?=[ \t]*$)"
    )
    removed = [_literal(part) for part in change.removed]
    if not change.kept:
        bare = [f"{opening}(?P<all>)", rf"{'(?<! )' * (not gap)}(?P<all>){closing}"]
        sources = [f"(?P<all>{removed[0]})"] if change.removed[0].strip() else bare
    else:
        same = "".join(f"{part}({_literal(kept)})" for part, kept in zip(removed, change.kept, strict=False))
        any_code = f"(?P<all>{_BALANCED.join(removed)})"
        sources = [
            f"(?P<all>{same}{removed[-1]})",
            ("" if removed[0] else opening) + any_code + ("" if removed[-1] else closing),
        ][: 2 if len(change.kept) <= _MOST_FREE_PARTS else 1]
    return [re.compile(source, re.MULTILINE) for source in sources]


def _literal(text: str) -> str:
    pieces = re.findall(r"\w+|\s+|.", text)
    return "".join(
        (r"\s+" if "\n" in piece else r"[ \t]+")
        if piece.isspace()
        else rf"\b{piece}\b"
        if is_word(piece)
        else re.escape(piece)
        for piece in pieces
    )


def _setting(change: Change) -> _Setting:
    return _Setting.of(change.before.rpartition("\n")[2], change.after.partition("\n")[0])


def _line(change: Change) -> str:
    middle = "".join(part + kept for part, kept in zip(change.removed, (*change.kept, ""), strict=True))
    return change.before.rpartition("\n")[2] + middle + change.after.partition("\n")[0]


def _fits(change: Change, here: _Setting) -> bool:
    """A value changes only under the same name, and an item of a list comes or goes whole."""
    there = _setting(change)
    if LITERAL.fullmatch(change.removed[0]) and _first_word(there.left) != _first_word(here.left):
        return False
    text = (change.removed[0] or change.inserted[0]).strip()
    cut_after = text.startswith(",") and there.right[0] in ",)]}>\n" and here.right[0] not in ",)]}>\n"
    cut_before = text.endswith(",") and there.left[0] in ",([{<\n" and here.left[0] not in ",([{<\n"
    return not (cut_after or cut_before)


def _is_made(before: str, there: str, after: str, inserted: list[str]) -> bool:
    """Whether what the change brings is there already."""
    first = inserted[0].strip()
    if there and first:
        return len(first) > len(there) and first in before[-len(first) :] + there + after[: len(first)]
    return bool(first) and (before.rstrip().endswith(first) or after.lstrip().startswith(first))


def _run(ours: tuple[str, ...], theirs: tuple[str, ...]) -> int:
    """How many neighbours are the same, up to the first that is not. All of a short side count in full."""
    pairs = zip(ours[:_NEIGHBOURS], theirs, strict=False)
    return next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(ours), _NEIGHBOURS))


def _first_word(side: tuple[str, ...]) -> str:
    return next(filter(is_word, side), "")


def _breaks_pattern(settings: list[_Setting], here: _Setting) -> bool:
    """Whether all examples have a neighbour in common that this place lacks."""
    first = settings[0]
    return min(_run(first.left, other.left) for other in settings[1:]) > _run(first.left, here.left) or min(
        _run(first.right, other.right) for other in settings[1:]
    ) > _run(first.right, here.right)


def _counterparts(ours: _Setting, theirs: _Setting) -> dict[str, str]:
    return _paired(ours.left, theirs.left) | _paired(ours.right, theirs.right)


def _paired(ours: tuple[str, ...], theirs: tuple[str, ...]) -> dict[str, str]:
    """The words that stand in each other's places, as far as the marks between them agree."""
    names: dict[str, str] = {}
    for one, other in zip(ours, theirs, strict=False):
        if one != other:
            if not (WORD.fullmatch(one) and WORD.fullmatch(other)):
                break
            names.setdefault(one, other)
    return names
