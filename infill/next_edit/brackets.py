"""Argument lists, read without a grammar, so that one in a half-edited file is read too."""

import re
from dataclasses import dataclass

from infill.syntax.lexing import code_only, indentation

_REACH = 1500
_NAME = re.compile(r"(\w+)!?(?:<[^()\n]*>)? ?\Z")
_MARK = re.compile(r"[][(){},]|(?<=\w)<(?=[\w?&'(\[])|(?<![-=\s])>")


def opener(text: str, offset: int) -> int | None:
    """The bracket that is open at an offset."""
    depth, first = 0, max(0, offset - _REACH // 3)
    for found in reversed([*re.finditer(r"[][(){}]", text[first:offset])]):
        depth += 1 if found[0] in ")]}" else -1
        if depth < 0:
            return first + found.start()
    return None


def name_before(text: str, bracket: int | None) -> str:
    found = bracket is not None and _NAME.search(text[max(0, bracket - 80) : bracket])
    return found[1] if found else ""


@dataclass(frozen=True)
class Listing:
    """The items between two brackets."""

    text: str
    start: int
    """After the opening bracket."""
    end: int
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def at(cls, text: str, bracket: int, language: str | None) -> "Listing | None":
        start = bracket + 1
        plain = code_only(text[start : start + _REACH], language)
        spans, first, depth, angles = [], 0, 0, 0
        for found in _MARK.finditer(plain):
            mark = found[0]
            depth += (mark in "([{") - (mark in ")]}")
            angles = max(0, angles + (mark == "<") - (mark == ">"))
            if depth < 0 or (mark == "," and not depth and not angles):
                item = plain[first : found.start()]
                if item.strip():
                    lead = len(item) - len(item.lstrip())
                    spans.append((start + first + lead, start + first + len(item.rstrip())))
                first = found.end()
            if depth < 0:
                return cls(text, start, start + found.start(), tuple(spans))
        return None

    @property
    def items(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def inserting(self, index: int, item: str) -> tuple[int, int, str]:
        """The span to replace and its text, laid out as the other items are."""
        if not self.spans:
            return self.start, self.start, item
        start, end = self.spans[min(index, len(self.spans) - 1)]
        left = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        separator = ", " if left.strip() else ",\n" + indentation(left)
        return (start, start, item + separator) if index < len(self.spans) else (end, end, separator + item)

    def removing(self, index: int) -> tuple[int, int, str]:
        if index + 1 < len(self.spans):
            return self.spans[index][0], self.spans[index + 1][0], ""
        return (self.spans[index - 1][1], self.spans[index][1], "") if index else (self.start, self.end, "")

    def reordering(self, order: list[int]) -> tuple[int, int, str]:
        items, spans = self.items, self.spans
        gaps = [self.text[spans[at][1] : spans[at + 1][0]] for at in range(len(spans) - 1)]
        text = "".join(items[old] + gap for old, gap in zip(order, [*gaps, ""], strict=True))
        return spans[0][0], spans[-1][1], text
