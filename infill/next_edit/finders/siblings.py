"""A new name was put beside its siblings: the other lists that have those siblings, and lack it.

A list is the items between two brackets, or lines of one depth, each with its block. So a parameter reaches
the docstring and the body, a field its constructor, and a variant its `match`.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from infill.languages import Occurrence, Offsets, Scope
from infill.next_edit.analogy import aligned
from infill.next_edit.code import Code, is_prose
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.spelling import carry
from infill.next_edit.tokens import WORD, imbalance, tokens
from infill.syntax.lexing import depth, indentation

_LATEST = 4
_MOST_LINES = 8
"""Of one item."""
_REACH = 3
"""Items on each side of one that count as beside it."""
_DOC_COMMENT = 1500
"""Characters above a function in which its parameters may be described."""
_SEPARATOR = re.compile(r"[\"'`]?(:| =>?| ->| --?|)( +|(?=\n))")


def learn(edits: Sequence[Edit], documents: Mapping[str, Code]) -> list[Rule]:
    found: dict[tuple[str, bool], NewSibling] = {}
    for edit in [edit for edit in edits if edit.came and not edit.gone][-_LATEST:]:
        code = documents[edit.key]
        if code.holds(edit) and len(edit.new) <= _MOST_LINES and (rule := _taught_by(edit, code)):
            found.setdefault((rule.name, rule.is_parameter), rule)
    return [*found.values()]


def _taught_by(edit: Edit, code: Code) -> "NewSibling | None":
    new = _declared(code, (code.starts[edit.line], code.starts[edit.end] - 1), edit.came)
    if not new:
        return None
    before, own, after = _list_around(code, new.start)
    named = ((_declared(code, item), code.text[slice(*item)]) for item in [*before[::-1], *after])
    siblings = {
        word.name: item
        for word, item in named
        if word
        and word.defines == new.defines
        and word.name not in (*edit.came, *code.analysis.language.self_words)
    }
    return (
        NewSibling(edit, new, code.text[slice(*own)], siblings, goes_first=not before) if siblings else None
    )


def _declared(code: Code, span: Offsets, among: Collection[str] | None = None) -> Occurrence | None:
    """The first name defined there, if it is a parameter, a field, a variant or a constant of the file."""
    words = (word for word in code.analysis.occurrences(*span) if among is None or word.name in among)
    word = next((word for word in words if word.defines), None)
    is_constant = word and word.defines == "variable" and word.scope.kind == "file"
    return word if word and (is_constant or word.defines in ("parameter", "field")) else None


class NewSibling(Rule):
    reason = "sibling"

    def __init__(
        self, edit: Edit, new: Occurrence, item: str, siblings: dict[str, str], *, goes_first: bool
    ) -> None:
        """`siblings` has each one's name and item, the nearest first."""
        self.edits, self.name, self.is_parameter = [edit], new.name, new.defines == "parameter"
        self._scope, self._item, self._siblings, self._goes_first = new.scope, item, siblings, goes_first
        self.words = () if self.is_parameter or len(siblings) < 2 else tuple(siblings)[:2]

    def accounts_for(self, edit: Edit) -> bool:
        return self.name in edit.came

    def places(self, code: Code, near: int) -> Iterator[Place]:
        scope, seen = self._scope, set()
        for offset in code.nearest(code.find(next(iter(self._siblings))), near, MOST_LINES // 2):
            if self.is_parameter and not scope.start - _DOC_COMMENT <= offset <= scope.end:
                continue
            word = code.analysis.at(offset)
            if word and self._is_about_a_sibling(code, word):
                before, own, after = _list_around(code, offset)
                item, *others = (code.text[slice(*each)] for each in (own, *before, *after))
                if own not in seen and self.name not in tokens(" ".join([item, *others])):
                    seen.add(own)
                    yield from self._beside(code, word, own, others)

    def _is_about_a_sibling(self, code: Code, word: Occurrence) -> bool:
        """Another function's parameter, or another type's field, only has the same name."""
        if self.is_parameter:
            return word.start >= self._scope.start or _leads_to(code, word, self._scope)
        return word.defines != "field" or word.scope == self._scope

    def _beside(self, code: Code, word: Occurrence, own: Offsets, others: list[str]) -> Iterator[Place]:
        """A copy of the item about `word`, if the items about the other siblings are made like it."""
        item, (start, end), line = code.text[slice(*own)], own, code.line_at(own[0])
        draft, left = self._copy(item, word.name), code.text[code.starts[line] : start]
        head = draft[: draft.find(self.name) + len(self.name)]
        about = {name: other for other in others for name in self._siblings if name in tokens(other)}
        copies = [self._copy(other, name) for name, other in about.items() if name != word.name]
        listed = [each for each in copies if tokens(each)[: len(tokens(head))] == tokens(head)]
        is_patterned = any(_bare(each) == _bare(draft) for each in listed)
        is_assigned = self.is_parameter and re.fullmatch(rf"\W?\w+\W+{word.name} = \$?{word.name};?", item)
        separator = _SEPARATOR.match(code.text, word.end)
        is_entry = separator and (is_prose(word) if self.is_parameter else separator[1]) and "\n" not in head
        if not (is_assigned or is_patterned or (listed and is_entry and not left.strip())):
            return
        is_complete = len(listed) >= min(len(self._siblings) - 1, _REACH)
        if self.is_parameter:
            uses = sum(self._scope.start <= each.start <= self._scope.end for each in code.named(self.name))
            is_due = uses == 1 or is_prose(word)
        else:
            is_due = not left.strip() or bool(code.analysis.signature_at(start))
        evidence = {
            "sibling": 1,
            "all_siblings": is_complete,
            "patterned": is_patterned,
            "in_brackets": bool(left.strip()),
            "sure": is_due and bool(is_assigned or is_complete),
        }
        at = line if self._goes_first else code.line_at(end) + 1
        if left.strip():
            offset, text = (start, f"{draft}, ") if self._goes_first else (end, f", {draft}")
            yield Place(code, self, offset, offset, text, evidence)
        elif is_patterned or is_assigned:
            yield Place.of_lines(code, self, at, at, (left + draft).split("\n"), evidence)
        elif separator and (opening := left + head + separator[0]).isascii():
            # Only the start is known. The model writes the rest, or else the user does.
            place = Place.of_lines(code, self, at, at, [opening], evidence)
            yield replace(place, cursor=place.text.index(opening) + len(opening), opening=opening.rstrip())

    def _copy(self, item: str, sibling: str) -> str:
        """With the new name for the sibling's, and its type for the sibling's type."""
        names = aligned(self._siblings[sibling], self._item).names
        return carry(item, {sibling: self.name} | {old: new for old, new in names.items() if old != sibling})


def _leads_to(code: Code, word: Occurrence, function: Scope) -> bool:
    """Whether a word is in the comment that stands right above a function."""
    between = code.lines[code.line_at(word.start) : code.line_at(function.start)]
    return is_prose(word) and all(map(str.strip, between))


def _bare(item: str) -> tuple[str, ...]:
    return tokens(item.rstrip(","))


def _list_around(code: Code, offset: int) -> tuple[list[Offsets], Offsets, list[Offsets]]:
    """The item that holds an offset, and the items before it and after it."""
    line, pair = code.line_at(offset), code.analysis.pair(offset)
    items = list(pair.items) if pair else []
    at = next((at for at, (start, end) in enumerate(items) if start <= offset < end), None)
    if at is not None and len(items) > 1 and sum(code.line_at(start) == line for start, _ in items) > 1:
        return items[max(0, at - _REACH) : at], items[at], items[at + 1 : at + 1 + _REACH]
    heads = [_heads(code, line, step)[:_REACH] for step in (-1, 1)]
    before, after = ([_with_block(code, head) for head in side] for side in heads)
    return before[::-1], _with_block(code, line), after


def _heads(code: Code, line: int, step: int) -> list[int]:
    """The lines on one side of a line that are as deep as it, and in the same block."""
    found, own = [], depth(code.lines[line])
    for at in range(line + step, line + step * _REACH * _MOST_LINES, step):
        if not 0 <= at < len(code.lines) or (code.lines[at].strip() and depth(code.lines[at]) < own):
            break
        if depth(code.lines[at]) == own and WORD.search(code.lines[at]):
            found.append(at)
    is_comment = _is_comment(code, line)
    return [at for at in found if _is_comment(code, at) == is_comment]


def _is_comment(code: Code, line: int) -> bool:
    first = WORD.search(code.lines[line])
    word = first and code.analysis.at(code.starts[line] + first.start())
    return bool(word and word.role == "comment")


def _with_block(code: Code, line: int) -> Offsets:
    """A line from its first token on, with the deeper lines below it and the bracket that closes them."""
    last, own = line, depth(code.lines[line])
    while last + 1 < len(code.lines) and depth(code.lines[last + 1]) > own and code.lines[last + 1].strip():
        last += 1
    last += last + 1 < len(code.lines) and any(imbalance("".join(code.lines[line : last + 1]))[:3])
    return code.starts[line] + len(indentation(code.lines[line])), code.starts[last + 1] - 1
