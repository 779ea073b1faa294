"""One document as the finders read it. Its lines end in line feeds, and offsets count characters."""

import bisect
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from infill.next_edit.edit import Edit
from infill.next_edit.scopes import Scopes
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
    def scopes(self) -> Scopes:
        return Scopes(self)

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.starts, offset) - 1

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

    def without(self, edit: Edit) -> "Code":
        lines = [*self.lines[: edit.line], *edit.old, *self.lines[edit.end :]]
        return Code(self.key, "\n".join(lines), self.language)
