"""Where a text is to be filled, what the model sees of the rest, and the text afterwards."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.errors import MidfillError
from midfill.cli.terminal import count

MARKER = "<FILL>"
# Not str.splitlines: editors do not end a line at a form feed or U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")


class MarkedGap(NamedTuple):
    start: int
    end: int
    """After the marker; equal to `start` where there is none."""
    line: int
    column: int


class GapFill(NamedTuple):
    gap: MarkedGap
    text: str


def marked_gaps(text: str) -> list[MarkedGap]:
    gaps = []
    line, line_start = 1, 0
    for match in re.finditer(f"{_LINE_END.pattern}|{MARKER}", text):
        if match[0] == MARKER:
            gaps.append(MarkedGap(match.start(), match.end(), line, match.start() - line_start + 1))
        else:
            line, line_start = line + 1, match.end()
    return gaps


def gap_at(text: str, line: int, column: int) -> MarkedGap:
    """Before the character at a position counted from 1, or the marker that stands there."""
    number, start, end = 1, 0, len(text)
    for match in _LINE_END.finditer(text):
        if number == line:
            end = match.start()
            break
        number, start = number + 1, match.end()
    if number < line:
        raise MidfillError(f"has no line {line}: it has {count(number - (start == end), 'line')}")
    offset = start + column - 1
    if offset > end:
        raise MidfillError(f"line {line} has no column {column}: it ends at column {end - start + 1}")
    marker = text.find(MARKER, max(start, offset - len(MARKER) + 1), offset + len(MARKER))
    if marker >= 0:
        return MarkedGap(marker, marker + len(MARKER), line, marker - start + 1)
    return MarkedGap(offset, offset, line, column)


def sides(text: str, gap: MarkedGap, earlier: Sequence[GapFill]) -> tuple[str, str]:
    """The prefix with the fills so far, and the suffix. The model would imitate a marker, so it sees none."""
    return filled(text[: gap.start], earlier).replace(MARKER, ""), text[gap.end :].replace(MARKER, "")


def filled(text: str, fills: Iterable[GapFill]) -> str:
    """`fills` are in the order of the text."""
    parts = []
    position = 0
    for gap, completion in fills:
        parts += [text[position : gap.start], completion]
        position = gap.end
    return "".join([*parts, text[position:]])
