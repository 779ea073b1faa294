"""A definition, a parameter or an import was removed: the code that still uses it."""

import re
from collections.abc import Collection, Iterator, Sequence

from infill.languages import Occurrence
from infill.next_edit.arguments import Arguments
from infill.next_edit.code import Code
from infill.next_edit.codebase import MISSING, Codebase, Definition
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD
from infill.syntax.lexing import depth, unmatched

_LATEST = 6
"""In each file. Each costs a parse of the file as it was."""
_MOST_CHARACTERS = 400


def learn(edits: Sequence[Edit], codebase: Codebase, renamed: Collection[str]) -> Iterator[Rule]:
    documents = codebase.documents
    deleting = [edit for edit in edits if not edit.core[1] and documents[edit.key].holds(edit)]
    for key in dict.fromkeys(edit.key for edit in deleting):
        for edit in [edit for edit in deleting if edit.key == key][-_LATEST:]:
            was = documents[key].without(edit)
            first, stop = was.starts[edit.line], was.starts[edit.line + len(edit.old)]
            gone: dict[str, Definition] = {}
            for word in was.analysis.occurrences(first, min(stop, first + _MOST_CHARACTERS)):
                # The uses of what is local to a deleted function went with it.
                outlives = word.scope.start < first or word.scope.kind == "file" or bool(edit.new)
                is_gone = word.defines and word.name in edit.gone and word.name not in renamed
                if is_gone and outlives and (binding := was.analysis.binding(word)):
                    gone.setdefault(word.name, Definition(was, binding.definitions))
            # More than one statement is code on its way elsewhere.
            is_alone = len(gone) == 1 and _is_one_statement(edit.old)
            yield from (Removal(edit, definition, codebase, is_alone) for definition in gone.values())


def _is_one_statement(lines: Sequence[str]) -> bool:
    heads = [line for line in lines if WORD.match(line.lstrip())]
    return sum(depth(line) <= depth(heads[0]) for line in heads) <= 1


class Removal(Rule):
    reason = "removal"

    def __init__(self, edit: Edit, definition: Definition, codebase: Codebase, is_alone: bool) -> None:
        self.edits, self._definition, self._codebase = [edit], definition, codebase
        self._before = codebase.with_documents({edit.key: definition.code})
        self._kind, self._name = definition.first.defines, definition.first.name
        self._evidence = {"removal": 1, "broken": 1, "sure": is_alone and self._kind != "import"}
        self.words = () if definition.is_local or self._kind == "import" else (self._name,)

    def accounts_for(self, edit: Edit) -> bool:
        return self._name in edit.gone

    def places(self, code: Code, near: int) -> Iterator[Place]:
        if code.analysis.has_errors():
            return
        for word in code.named(self._name):
            is_use = word.role != "keyword" and self._was_its_use(code, word)
            if is_use and self._codebase.resolve(code, word) is MISSING:
                yield self._mending(code, word)

    def _was_its_use(self, code: Code, word: Occurrence) -> bool:
        edit, definition = self.edits[0], self._definition
        if code.key != edit.key:
            return self._before.resolve(code, word) == definition
        shift = len(definition.code.text) - len(code.text) if word.start >= code.starts[edit.line] else 0
        earlier = definition.code.analysis.at(word.start + shift)
        binding = definition.code.analysis.binding(earlier) if earlier and earlier.name == word.name else None
        if not earlier or not binding or binding.definitions != definition.words:
            return False
        return self._before.resolve(definition.code, earlier) is not MISSING

    def _mending(self, code: Code, word: Occurrence) -> Place:
        """Drops a keyword argument or a statement that is about nothing else. No value is ever guessed."""
        line, own = code.line_at(word.start), rf"(?:\w+\.)*{self._name}\b"
        # A variable's value is mostly still wanted, and an import has mostly moved.
        if self._kind not in ("variable", "import"):
            if call := code.analysis.call_at(word.start):
                there = Arguments(code, call)
                for index, argument in enumerate(call.arguments):
                    is_it = re.fullmatch(rf"\w+\s*[=:]\s*{own}", there.items[index])
                    if argument.keyword and is_it and argument.start <= word.start < argument.end:
                        return Place(code, self, *there.removing(index), self._evidence)
            text = code.lines[line]
            statement = re.match(
                rf"\s*(await |defer )?{own}|\s*\w+\.\w+ = {own};?$|.*\bimport {own};?$", text
            )
            stands_alone = not (pair := code.analysis.pair(word.start)) or code.text[pair.start - 1] == "{"
            if (
                statement
                and stands_alone
                and not text.endswith(",")
                and not unmatched(text, code.language).count
                and line + 1 < len(code.lines)
            ):
                return Place(code, self, code.starts[line], code.starts[line + 1], "", self._evidence)
        return Place(code, self, word.start, word.end, word.name, self._evidence)
