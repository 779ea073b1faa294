"""Where a fill that does not parse can be cut so that something useful is left."""

import re
from collections.abc import Iterator

from infill.syntax.cursor import Cursor
from infill.syntax.lexing import code_only, unmatched

MAX_CUTS = 3


def whole_lines(fill: str, error_at: int) -> str:
    """The lines before the one with the error."""
    return fill[:error_at].rpartition("\n")[0].rstrip()


def finished_phrases(cursor: Cursor, fill: str, error_at: int) -> Iterator[str]:
    """Heads of the fill that stop in the line of the error, with their brackets closed; the longest first."""
    code = code_only(cursor.before + fill[:error_at], cursor.language)[len(cursor.before) :]
    line_start = code.rfind("\n") + 1
    ends = [found.end() for found in re.finditer(r"""[)\]};]|"+|\w(?=\s*\Z)|:(?=\s*\Z)""", code)]
    heads = (fill[:end] for end in reversed(ends[-2 * MAX_CUTS :]) if end > line_start)
    closed = [head for head in heads if not unmatched(head, cursor.language).openers]
    for head in closed[:MAX_CUTS]:
        # A lone word parses in many languages, and helps nobody.
        if not re.fullmatch(r"\s*\w+", (cursor.before + head).rpartition("\n")[2]):
            yield head
