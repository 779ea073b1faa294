"""One call gained an argument: the calls of the same function that lack it, however they are laid out."""

from collections.abc import Iterator, Mapping, Sequence

from infill.next_edit.arguments import Arguments, counterparts
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.spelling import carry
from infill.next_edit.tokens import differing, likeness

_MAX_LINES = 8
_FEW_CALLS = 4


def learn(edits: Sequence[Edit], documents: Mapping[str, Code]) -> list[Rule]:
    found: dict[object, Rule] = {}
    for edit in edits:
        code = documents[edit.key]
        if max(len(edit.old), len(edit.new)) > _MAX_LINES or not code.holds(edit):
            continue
        if not edit.core[1] or (edit.core[0] and edit.core[0].count(",") >= edit.core[1].count(",")):
            continue
        head, _ = differing("\n".join(edit.old), "\n".join(edit.new))
        call = code.analysis.call_at(min(code.starts[edit.line] + head, len(code.text)))
        if not call:
            continue
        was = code.without(edit)
        if not (earlier := was.analysis.call_at(call.start)) or earlier.start != call.start:
            continue
        old, new = Arguments(was, earlier), Arguments(code, call)
        odd = (at for at in range(len(new.items)) if new.items[:at] + new.items[at + 1 :] == old.items)
        if (index := next(odd, None)) is not None:
            rule = AddedArgument(edit, old, new, index)
            identity = (rule.words, rule.keyword or rule.item)
            rule.edits[:0] = found[identity].edits if identity in found else []
            found[identity] = rule
    return list(found.values())


class AddedArgument(Rule):
    reason = "repeat"

    def __init__(self, edit: Edit, old: Arguments, new: Arguments, index: int) -> None:
        self.edits, self.words, self._old, self._index = [edit], (new.call.callee.name,), old, index
        self.item, self.keyword = new.items[index], new.keywords[index]

    def places(self, code: Code, near: int) -> Iterator[Place]:
        old = self._old
        nearest = code.nearest(code.find(self.words[0]), near, MOST_LINES)
        calls = [call for call in code.analysis.calls(self.words[0]) if call.callee.start in nearest]
        for call in calls:
            there = Arguments(code, call)
            if change := self._added(there):
                is_alike = there.keywords == old.keywords and there.receiver == old.receiver
                is_few = len(calls) <= _FEW_CALLS + len(self.edits)
                evidence = {
                    "argument": 1,
                    "sure": code.key == self.edits[-1].key and is_few and is_alike,
                    "same_keywords": there.keywords == old.keywords,
                    "arguments_alike": likeness(" ".join(old.items), " ".join(there.items)),
                }
                yield Place(code, self, *change, evidence)

    def _added(self, there: Arguments) -> tuple[int, int, str] | None:
        old, items, keyword = self._old.items, there.items, self.keyword
        if keyword in there.keywords if keyword else len(items) != len(old) or self.item in items:
            return None
        first = there.keywords.count("") if keyword else 0
        at = len(items) if self._index == len(old) else max(self._index, first)
        return there.inserting(at, self.item if keyword else carry(self.item, counterparts(old, items)))
