"""One document as the finders read it. Its lines end in line feeds, and offsets count characters."""

import bisect
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from infill.languages import Analysis, Occurrence, analyse
from infill.next_edit.edit import Edit
from infill.next_edit.tokens import is_word
from infill.text.languages import detect
from infill.text.plain import BOM, plain

MAX_LINE = 500
"""Longer lines are data or generated."""


class Code:
    def __init__(self, key: str, text: str, language: str | None = None) -> None:
        self.key = key
        self.text = plain(text)
        self.language = detect(language, key, self.text[:200])
        self.lines = self.text.split("\n")
        self.bom = text.startswith(BOM)
        self.line_end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
        self._found: dict[str, list[int]] = {}

    @cached_property
    def starts(self) -> list[int]:
        """Each line's offset, and one more as if another followed."""
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.text, self.language)

    def named(self, name: str) -> list[Occurrence]:
        """Where a name stands in the code, and not in a string or a comment."""
        return [each for each in self.analysis.named(name) if not is_prose(each)] if self.find(name) else []

    def is_defined(self, name: str, offset: int, namespace: str | None = None) -> bool:
        """Whether a name has a value there. A variable that is only assigned further down has none."""
        if not (binding := self.analysis.lookup(name, offset, namespace)):
            return self.analysis.is_built_in(name)
        first = binding.definitions[0]
        is_own = first.defines == "variable" and first.scope == self.analysis.scope_at(offset)
        return not is_own or first.scope.kind == "block" or first.start < offset

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.starts, offset) - 1

    def offset(self, line: int, index: int) -> int:
        return min(self.starts[min(line, len(self.lines))] + index, len(self.text))

    def point(self, offset: int) -> tuple[int, int]:
        line = self.line_at(offset)
        return line, offset - self.starts[line]

    def find(self, word: str) -> list[int]:
        """The offsets at which a whole word stands."""
        if word not in self._found:
            starts = (found.start() for found in re.finditer(rf"{re.escape(word)}(?!\w)", self.text))
            self._found[word] = [at for at in starts if not is_word(self.text[max(0, at - 1) : at])]
        return self._found[word]

    def lines_with(self, words: Iterable[str], near: int, most: int) -> list[int]:
        """Lines that hold one of the words. For each word the nearest, so a long file costs no more."""
        lines = {self.line_at(at) for word in words for at in self.nearest(self.find(word), near, most)}
        return sorted(line for line in lines if len(self.lines[line]) <= MAX_LINE)

    def nearest(self, offsets: list[int], line: int, most: int) -> list[int]:
        middle = bisect.bisect(offsets, self.starts[min(line, len(self.lines))])
        first = max(0, min(middle - most // 3, len(offsets) - most))
        return offsets[first : first + most]

    def around(self, line: int, reach: int) -> Iterator[int]:
        near = range(max(0, line - reach), min(len(self.lines), line + reach + 1))
        return (each for each in near if 0 < len(self.lines[each].strip()) <= MAX_LINE)

    def holds(self, edit: Edit) -> bool:
        """Whether an edit's lines are still as it left them."""
        return edit.line < len(self.lines) and tuple(self.lines[edit.line : edit.end]) == edit.new

    def without(self, *edits: Edit) -> "Code":
        """As it would be if these edits had not been made. It has to hold them."""
        lines = list(self.lines)
        for edit in sorted(edits, key=lambda edit: (edit.line, edit.end), reverse=True):
            lines[edit.line : edit.end] = edit.old
        return Code(self.key, "\n".join(lines), self.language)

    def with_changes(self, changes: Iterable[tuple[int, int, str]]) -> "Code":
        """Each is a span and its new text. None may overlap another."""
        parts, at = [], 0
        for start, end, text in sorted(changes):
            parts += [self.text[at:start], text]
            at = end
        return Code(self.key, "".join([*parts, self.text[at:]]), self.language)


def is_prose(word: Occurrence) -> bool:
    return word.role in ("string", "comment")
