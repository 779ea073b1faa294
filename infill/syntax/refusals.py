"""The first token that the parser cannot take.

A tree cannot tell this, because recovery puts its error nodes where they cost least. The parser's log can.
"""

import re
from dataclasses import dataclass

from infill.languages.parsers import Allowance, Parsed, point

_STEP = re.compile(r"process version:\d+, version_count:\d+, state:\d+, row:(\d+), col:(\d+)")
_BLANK = re.compile(rb"\s*")


@dataclass(frozen=True)
class Refusal:
    at: int | None = None
    """The token's offset; None if the parser took all the tokens, or was lost."""
    lost: bool = False
    """An error just before left the parser in no state to judge."""


def first_refusal(similar: Parsed, source: bytes, start: int, end: int, allowance: Allowance) -> Refusal:
    """Among the tokens of `source[start:end]`. `similar` saves parsing the rest again."""
    # The log gives where the token before ended, which may be some lines up.
    previous = len(source[:start].rstrip())
    row, column = point(source, previous)
    lost = False
    for place in _failures(similar.log(source, previous, end, allowance)):
        if place >= (row, column):
            line_starts = [previous - column]
            line_starts += (previous + found.end() for found in re.finditer(b"\n", source[previous:end]))
            if place[0] - row >= len(line_starts):
                break
            blank = _BLANK.match(source, line_starts[place[0] - row] + place[1])
            return Refusal(blank.end()) if blank and blank.end() < end and not lost else Refusal(None, lost)
        lost = place[0] >= row
    return Refusal()


def _failures(log: list[str]) -> list[tuple[int, int]]:
    """Each error's row and column. The parser tries several readings, and resumes when the last fails."""
    failures = []
    step, failed = "", []
    for message in log:
        if message.startswith("process"):
            step = message
        elif message.startswith("detect_error") and (found := _STEP.match(step)):
            failed.append((int(found[1]), int(found[2])))
        elif message.startswith("resume") and failed:
            failures.append(max(failed))
            failed = []
    return failures
