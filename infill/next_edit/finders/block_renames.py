"""Without scopes, only this rename is plain: a block first assigns a name, and then reads it."""

import re
from collections.abc import Iterator

from infill.next_edit.changes import Swap
from infill.next_edit.code import Code
from infill.next_edit.place import Place, Renaming
from infill.next_edit.tokens import ASSIGNS
from infill.syntax.lexing import depth


def learn(swap: Swap, code: Code, start: int) -> Iterator[Renaming]:
    indent, end = depth(code.lines[swap.line]), start + len(swap.new)

    def is_outside(line: int) -> bool:
        return bool(code.lines[line].strip()) and depth(code.lines[line]) < indent

    first = next(filter(is_outside, range(swap.line, -1, -1)), 0)
    stop = next(filter(is_outside, range(swap.line, len(code.lines))), len(code.lines))
    above = [word for name in (swap.old, swap.new) for word in code.named(name) if word.start < start]
    is_first = all(word.start < code.starts[first] for word in above)
    if indent and swap.is_plain and is_first and ASSIGNS.match(code.text, end):
        yield _BlockRename(swap, code, range(code.starts[swap.line + 1], code.starts[stop]))


class _BlockRename(Renaming):
    def __init__(self, swap: Swap, code: Code, block: range) -> None:
        self.edits, self.old, self.new, self._block = [swap.edit], swap.old, swap.new, block
        others = [word for word in code.named(swap.new) if word.start in block]
        self._is_taken = any(ASSIGNS.match(code.text, word.end) for word in others)

    def places(self, code: Code, near: int) -> Iterator[Place]:
        for word in () if self._is_taken else code.named(self.old):
            is_label = re.match(r"\s*(\(|:|=(?!=))", code.text[word.end : word.end + 8])
            pair = code.analysis.pair(word.start)
            may_be_key = pair and code.text[pair.start - 1] == "{" and (word.start, word.end) in pair.items
            if word.start in self._block and word.role == "name" and not is_label and not may_be_key:
                yield Place(code, self, word.start, word.end, self.new, {"rename": 1, "local": 1, "sure": 1})
