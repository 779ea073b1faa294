"""What a fill still has to write before the code below can follow it.

    for row in rows:
        ‸                       the next line is a level deeper, so the fill has to open a block,
            total += cell       such as `for cell in row:`

A model that was pretrained left to right would rather end the function, and start another. The beam search
is told this cost, so that it spends its beams on fills that can join up.
"""

import math
import re

from infill.models.context import Context
from infill.syntax.blocks import CONTROL, is_header
from infill.syntax.lexing import CLOSING_LINE, depth, unmatched, written_lines

_LEVEL = 4
"""Columns. Where a file indents by fewer, a fill is charged too little, which does no harm."""
_HEADER = 3.0
"""In nats: about what a header costs beyond another line."""
_MOST_LEVELS = 4
_LEAVING = 6.0
"""For a line at the left margin, in a gap between indented code."""
_NEARBY = 600
"""Characters."""
_STATEMENT = re.compile(r"\s*[\w@$]")
"""Other lines may go on with the one before, as `.sorted()` does, at any depth."""
_GOES_ON = tuple(",=+&|\\")


class Nesting:
    def __init__(self, context: Context) -> None:
        before, _, self._own_line = context.before[-_NEARBY:].rpartition("\n")
        rest_of_line, _, after = context.after[:_NEARBY].partition("\n")
        self._previous, following = "".join(_written(before)[-1:]), "".join(_written(after)[:1])
        self._language = context.language
        self._needed = 0
        """The depth at which the code below goes on. 0 if that says nothing of the fill."""
        if CLOSING_LINE.match(following) and not rest_of_line.strip():
            self._needed = depth(following) + 1
        elif _STATEMENT.match(following) and not rest_of_line.strip():
            self._needed = depth(following)

    def cost(self, fill: str) -> float:
        """In nats."""
        if not self._needed:
            return 0.0
        lines = _written(self._own_line + fill)
        missing = math.ceil(max(0, self._needed - self._reach([self._previous, *lines][-1])) / _LEVEL)
        leaves = self._reach(self._previous) > 1 and any(line[0].isalpha() for line in lines)
        return _HEADER * min(missing, _MOST_LEVELS) + _LEAVING * leaves

    def _reach(self, line: str) -> float:
        """How deep the line after this one can be."""
        if CONTROL.match(line) or is_header(line, self._language):
            return depth(line) + _LEVEL
        goes_on = line.rstrip().endswith(_GOES_ON) or unmatched(line, self._language).openers
        return math.inf if goes_on else depth(line)


def _written(text: str) -> list[str]:
    return [line[0] for line in written_lines(text)]
