"""An argument list was changed, in a function's signature or in one call of it: its other calls."""

import re
from collections.abc import Iterator, Mapping, Sequence

from infill.next_edit.brackets import Listing, name_before, opener
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.spelling import carry
from infill.next_edit.tokens import WORD, differing, likeness

_KEYWORD = re.compile(r"(\w+)\s*(?:=(?![=>])|:(?!:))")
_RECEIVER = re.compile(r"(&('\w+ )?)?(mut )?(self|cls)\b|[*/]\Z")
_CONSTRUCTORS = ("__init__", "constructor", "__construct")
_MAX_LINES = 8
_FEW_CALLS = 4


def learn(edits: Sequence[Edit], documents: Mapping[str, Code]) -> list[Rule]:
    found: dict[object, Rule] = {}
    for edit in edits:
        code = documents[edit.key]
        if max(len(edit.old), len(edit.new)) > _MAX_LINES or not code.holds(edit):
            continue
        # Only the lines around it, so that a long file costs no more.
        first = max(0, edit.line - 20)
        above, below = code.lines[first : edit.line], code.lines[edit.end : edit.end + 20]
        before, after = ("\n".join([*above, *lines, *below]) for lines in (edit.old, edit.new))
        bracket = opener(after, differing(before, after)[0])
        if bracket is None or after[bracket] != "(" or not (name := name_before(after, bracket)):
            continue
        old, new = (Listing.at(text, bracket, code.language) for text in (before, after))
        if not old or not new:
            continue
        offset = code.starts[first] + after.rindex(name, 0, bracket)
        if code.scopes.use(offset).binding == "definition":
            if name in _CONSTRUCTORS:
                name = "".join(re.findall(r"\bclass (\w+)", code.text[:offset])[-1:]) or name
            found[name] = Signature(edit, name, old.items, new.items, code.language)
        elif difference := _one_item(old.items, new.items):
            rule = Argument(edit, name, old.items, new.items, difference[0])
            identity = (name, len(new.items) > len(old.items), _keyword(difference[1]) or difference[1])
            rule.edits[:0] = found[identity].edits if identity in found else []
            found[identity] = rule
    return list(found.values())


class Signature(Rule):
    """The calls that no longer fit. A new parameter with a default breaks none."""

    reason = "signature"

    def __init__(self, edit: Edit, name: str, old: list[str], new: list[str], language: str | None) -> None:
        self.edits, self.words, self._name = [edit], (name,), name
        old, new = ([item for item in items if not _RECEIVER.match(item)] for items in (old, new))
        self._old, self._new = ([_parameter(item, language) for item in items] for items in (old, new))
        self._optional = {
            _parameter(item, language) for item in old + new if re.search(r"=|\?:|^\*|\.\.\.", item)
        }

    def places(self, code: Code, near: int) -> Iterator[Place]:
        old, new = self._old, self._new
        for call in _calls(self._name, code, near):
            items = call.items
            named = [_keyword(item) for item in items]
            positional = named.count("")
            if any(item.startswith(("*", "...")) for item in items):
                continue
            change, mask = None, None
            if sorted(old) == sorted(new) and old != new and positional == len(items) == len(old):
                # Nothing but the arguments' names tells a call that is done from one that is not.
                done = sum(map(likeness, items, new)) > sum(map(likeness, items, old))
                change = None if done else call.reordering([old.index(name) for name in new])
            elif not (difference := _one_item(old, new)):
                return
            elif len(new) < len(old):
                index, name = difference
                needed = sum(each not in self._optional for each in new)
                only_before = (
                    len(items) > len(new) or positional == needed + (name not in self._optional) > needed
                )
                if name in named:
                    change = call.removing(named.index(name))
                elif index < positional and only_before:
                    change = call.removing(index)
            elif (name := difference[1]) not in self._optional and name not in named:
                required = [each for each in new if each not in self._optional and each not in named]
                if positional == len(required) - 1:
                    by_name = difference[0] > positional
                    start, end, text = call.inserting(
                        len(items) if by_name else difference[0], f"{name}=\0" if by_name else "\0"
                    )
                    change, mask = (start, end, text.replace("\0", "")), text.index("\0")
            if change:
                yield Place(code, self, *change, {"signature": 1, "sure": 1}, mask)


class Argument(Rule):
    """One call gained or lost an argument: the calls of the same function that are as it was."""

    reason = "repeat"

    def __init__(self, edit: Edit, name: str, old: list[str], new: list[str], index: int) -> None:
        self.edits, self.words = [edit], (name,)
        self._name, self._old, self._new, self._index = name, old, new, index

    def places(self, code: Code, near: int) -> Iterator[Place]:
        old, index, adds = self._old, self._index, len(self._new) > len(self._old)
        item = (self._new if adds else old)[index]
        keyword = _keyword(item)
        calls = list(_calls(self._name, code, near))
        for call in calls:
            items = call.items
            named = [_keyword(each) for each in items]
            if adds and (keyword in named if keyword else len(items) != len(old) or item in items):
                continue
            if adds:
                names = {
                    a: b
                    for a, b in zip(old, items, strict=False)
                    if a != b and WORD.fullmatch(a) and WORD.fullmatch(b)
                }
                at = len(items) if index == len(old) else max(index, named.count("") if keyword else 0)
                change = call.inserting(at, item if keyword else carry(item, names))
            elif item in items or (keyword and keyword in named):
                change = call.removing(items.index(item) if item in items else named.index(keyword))
            elif not keyword and len(items) == len(old) and len(self.edits) > 1:
                change = call.removing(index)
            else:
                continue
            evidence = {
                "argument": 1,
                "sure": code.key == self.edits[-1].key
                and len(calls) <= _FEW_CALLS + len(self.edits)
                and named == [_keyword(each) for each in old],
                "same_keywords": named == [_keyword(each) for each in old],
                "arguments_alike": likeness(" ".join(old), " ".join(items)),
            }
            yield Place(code, self, *change, evidence)


def _calls(name: str, code: Code, near: int) -> Iterator[Listing]:
    for start in code.nearest(code.find(name), near, MOST_LINES):
        end, use = start + len(name), code.scopes.use(start)
        is_call = code.text[end : end + 1] == "(" and not use.binding and use.role != "prose"
        if is_call and (listing := Listing.at(code.text, end, code.language)):
            yield listing


def _one_item(old: list[str], new: list[str]) -> tuple[int, str] | None:
    """The only item that one list has and the other lacks, and its index."""
    short, long = sorted((old, new), key=len)
    return next(((at, long[at]) for at in range(len(long)) if long[:at] + long[at + 1 :] == short), None)


def _keyword(argument: str) -> str:
    return found[1] if (found := _KEYWORD.match(argument)) else ""


def _parameter(item: str, language: str | None) -> str:
    words = WORD.findall(re.split(r"=|(?<!:):(?!:)", item)[0]) or [item]
    return str(words[0] if language == "go" else words[-1])
