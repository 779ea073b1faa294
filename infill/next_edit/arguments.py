"""Changes to a call's arguments that keep their layout. Each is a span and its new text."""

from collections.abc import Sequence

from infill.languages import Call
from infill.next_edit.code import Code
from infill.next_edit.tokens import WORD
from infill.syntax.lexing import indentation


class Arguments:
    def __init__(self, code: Code, call: Call) -> None:
        self.code, self.call = code, call
        self._spans = [(each.start, each.end) for each in call.arguments]
        self.items = [code.text[start:end] for start, end in self._spans]
        self.keywords = [each.keyword for each in call.arguments]
        """Empty for one that goes by its position."""
        self.receiver = code.text[slice(*call.callee.receiver)] if call.callee.receiver else ""

    def inserting(self, index: int, item: str) -> tuple[int, int, str]:
        if not self._spans:
            return self.call.start, self.call.start, item
        start, end = self._spans[min(index, len(self._spans) - 1)]
        left = self.code.text[self.code.starts[self.code.line_at(start)] : start]
        separator = ", " if left.strip() else ",\n" + indentation(left)
        return (start, start, item + separator) if index < len(self._spans) else (end, end, separator + item)

    def removing(self, index: int) -> tuple[int, int, str]:
        spans = self._spans
        if index + 1 < len(spans):
            return spans[index][0], spans[index + 1][0], ""
        return (spans[index - 1][1], spans[index][1], "") if index else (self.call.start, self.call.end, "")

    def keeping(self, order: Sequence[int]) -> tuple[int, int, str]:
        """Only the arguments at these indexes, in this order."""
        spans, text = self._spans, self.code.text
        if not order:
            return self.call.start, self.call.end, ""
        gaps = [text[spans[at][1] : spans[at + 1][0]] for at in sorted(order)[:-1]]
        kept = "".join(self.items[at] + gap for at, gap in zip(order, [*gaps, ""], strict=True))
        return spans[0][0], spans[-1][1], kept


def counterparts(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """The names in which two calls' arguments differ: `a.x, 1` and `b.x, 2` give `a` for `b`."""
    names = {}
    for one, other in zip(ours, theirs, strict=False):
        first, second = WORD.match(one), WORD.match(other)
        if first and second and first[0] != second[0] and one[first.end() :] == other[second.end() :]:
            names[first[0]] = second[0]
    return names
