"""The first token that the parser cannot take.

A tree cannot tell this, because recovery puts its error nodes where they cost least. The parser's log can.
"""

import re
from dataclasses import dataclass

from tree_sitter import LogType

from infill.languages.parsers import Parsed, TimeBudget, point

_STEP = re.compile(r"process version:\d+, version_count:(\d+), state:\d+, row:(\d+), col:(\d+)")
_Point = tuple[int, int]


@dataclass(frozen=True)
class Refusal:
    at: int | None = None
    """The token's offset; None if the parser took all the tokens, or was lost."""
    lost: bool = False
    """An error just before left the parser in no state to judge."""


def first_refusal(parsed: Parsed, start: int, end: int, budget: TimeBudget) -> Refusal:
    """Among the tokens from `start` to `end`."""
    source, end = parsed.source, min(end, len(parsed.source))
    # The log gives where the token before ended, which may be some lines up.
    previous = len(source[:start].rstrip())
    # The log is slow to read, and a failure always leaves an error node that touches its place.
    if not any(error.start_byte < end and previous <= error.end_byte for error in parsed.errors()):
        return Refusal()
    log = _Log(point(source, previous), point(source, end))
    parsed.trace(previous, end, budget, log)
    if log.failure is None:
        return Refusal(None, log.lost)
    row, column = log.failure
    at = len(source) - len(source.split(b"\n", row)[-1][column:].lstrip())
    return Refusal(at if at < end and not log.lost else None, log.lost)


class _Log:
    """Finds the first failure from `start` to `end`.

    The parser tries several readings at once. It has failed when the last of them does, and it resumes.
    """

    def __init__(self, start: _Point, end: _Point) -> None:
        self._start, self._end = start, end
        self._place = self._furthest_error = (0, 0)
        self.failure: _Point | None = None
        self.lost = self.is_done = False

    def hear(self, kind: LogType, message: str) -> None:
        if self.is_done or message[0] not in "pdr":  # Most messages are about single characters.
            return
        if step := _STEP.match(message):
            readings, self._place = int(step[1]), (int(step[2]), int(step[3]))
            self.is_done = readings == 1 and self._place >= self._end
        elif message.startswith("detect_error"):
            self._furthest_error = max(self._furthest_error, self._place)
        elif message.startswith("resume"):
            if self._furthest_error >= self._start:
                self.failure, self.is_done = self._furthest_error, True
            else:
                self.lost = self._furthest_error[0] == self._start[0]
