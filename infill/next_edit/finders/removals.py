"""A definition, a parameter or an import was removed: the code that still uses it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from infill.next_edit.brackets import Listing, opener
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.scopes import Use
from infill.next_edit.tokens import WORD
from infill.syntax.lexing import depth, unmatched

_LATEST = 6
"""Each costs a parse of the file as it was."""


def learn(edits: Sequence[Edit], documents: Mapping[str, Code], renamed: Collection[str]) -> list[Rule]:
    rules: list[Rule] = []
    deleting = [edit for edit in edits if not edit.core[1] and documents[edit.key].holds(edit)]
    for edit in [edit for key in documents for edit in [e for e in deleting if e.key == key][-_LATEST:]]:
        code = documents[edit.key]
        gone = set(WORD.findall(edit.core[0])) - set(WORD.findall(" ".join(edit.new))) - set(renamed)
        was = code.without(edit)
        first, stop = was.starts[edit.line], was.starts[edit.line + len(edit.old)]
        uses: dict[str, Use] = {}
        for word in WORD.finditer(was.text, first, min(stop, first + 400)):
            if word[0] in gone and (use := was.scopes.use(word.start())).binding:
                begun_here = bool(use.functions) and use.functions[0][0] >= edit.line
                if not begun_here or (edit.new and use.binding == "parameter"):  # else its uses went too
                    uses.setdefault(word[0], use)
        # More than one statement is code on its way elsewhere, as an import that goes mostly is.
        alone = len(uses) == 1 and _is_one_statement(edit.old)
        rules += [Removal(edit, name, use, alone and use.binding != "import") for name, use in uses.items()]
    return rules


def _is_one_statement(lines: Sequence[str]) -> bool:
    heads = [line for line in lines if WORD.match(line.lstrip())]
    return sum(depth(line) <= depth(heads[0]) for line in heads) <= 1


class Removal(Rule):
    reason = "removal"

    def __init__(self, edit: Edit, name: str, use: Use, plain: bool) -> None:
        self.edits, self._name, self._use = [edit], name, use
        self._evidence = {"removal": 1, "broken": 1, "sure": plain}
        self._local = use.functions[0][0] if use.functions and use.role == "variable" else None
        self.words = (name,) if use.binding == "definition" and self._local is None else ()

    def places(self, code: Code, near: int) -> Iterator[Place]:
        name, own_file = self._name, code.key == self.edits[0].key
        bindings = code.scopes.bindings([name], near)
        for start in code.nearest(code.find(name), near, MOST_LINES):
            use = code.scopes.use(start)
            around = [first for first, _ in use.functions]
            if use.role in ("prose", "keyword") or (self._local is not None and self._local not in around):
                continue
            if use.role != self._use.role and (self._local is not None or self._use.binding == "import"):
                continue
            others = [
                each
                for each in bindings
                if each.role == self._use.role and (own_file or each.binding != "import")
            ]
            if code.scopes.home(use, others) or any(not b.functions or b.role == "member" for b in others):
                continue  # it is still defined
            yield from self._mendings(code, start)

    def _mendings(self, code: Code, start: int) -> Iterator[Place]:
        """Drops the item or the statement that is about nothing else. Anywhere else, the model decides."""
        line, end = code.line_at(start), start + len(self._name)
        text, own = code.lines[line], rf"(?:\w+\.)*{self._name}\b"
        imported = self._use.binding == "import"
        bracket = opener(code.text, start)
        listing = Listing.at(code.text, bracket, code.language) if bracket is not None else None
        if listing and len(listing.spans) > 1 and not imported:
            for index, (first, last) in enumerate(listing.spans):
                if first <= start < last and re.fullmatch(rf"(\w+\s*[=:]\s*)?{own}", code.text[first:last]):
                    # An item without a name holds a position, which may want another value.
                    spare = first < start or self._use.binding == "parameter" or self._use.role == "member"
                    evidence = {**self._evidence, "sure": self._evidence["sure"] and spare}
                    yield Place(code, self, *listing.removing(index), evidence)
                    return
        statement = re.match(rf"\s*(await |defer )?{own}|\s*[\w.]+ = {own};?$|.*\bimport {own};?$", text)
        if statement and not unmatched(text, code.language).count and line + 1 < len(code.lines):
            yield Place(code, self, code.starts[line], code.starts[line + 1], "", self._evidence)
        elif not imported and code.text[end : end + 1] != "(":
            yield Place(code, self, start, end, "", self._evidence, mask=0)
