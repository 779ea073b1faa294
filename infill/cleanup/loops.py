"""Cuts a fill where the model began to repeat itself."""

import re

from infill.syntax.lexing import CLOSING_LINE, written_lines
from infill.syntax.vicinity import Vicinity

MAX_PERIOD = 80
MAX_PERIOD_LINES = 6
# Shorter runs, and runs that come to an end, are what data looks like: `[0, 0, 0, 0]`.
RUNAWAY_REPEATS = 4
RUNAWAY_LENGTH = 48
RULER_LENGTH = 120

_REPEAT = re.compile(rf"(.{{1,{MAX_PERIOD}}}?)\1+")
_CONNECTIVE = re.compile(r"\b(?:and|or)\b|&&|\|\|")
_DANGLING = re.compile(r"(?:\s|\b(?:and|or)\b|[-+*/%&|,.=<>])+\Z")


def cut_loop_in_line(near: Vicinity, fill: str) -> str:
    """Keeps the first round of a phrase that repeats to no purpose."""
    offset = -len(near.before)
    for line in (near.before + fill).split("\n"):
        typed = max(0, -offset)
        end = _first_round_end(near, line.rstrip(), typed)
        if end is not None:
            return _DANGLING.sub("", fill[: max(0, offset + end)])
        offset += len(line) + 1
    return fill


def _first_round_end(near: Vicinity, line: str, typed: int) -> int | None:
    at = max(len(line) - len(line.lstrip()), typed - MAX_PERIOD)
    while found := _REPEAT.search(line, at):
        phrase, end = found[1], found.end()
        while end < len(line) and line[end] == line[end - len(phrase)]:
            end += 1
        if end > typed and _is_loop(phrase, end - found.start(), runs_out=end == len(line)):
            precedent = any(phrase * 3 in other for other in near.above + near.below)
            if not precedent:
                return found.start() + len(phrase)
        at = max(found.start() + 1, found.end() - len(phrase))
    return None


def _is_loop(phrase: str, length: int, *, runs_out: bool) -> bool:
    if _CONNECTIVE.search(phrase) and re.search(r"\w", phrase):
        return length > 2 * len(phrase) + 1
    if not re.search(r"[^\W\d]", phrase) or len(phrase) == 1:
        return runs_out and length > RULER_LENGTH
    return runs_out and length >= max(RUNAWAY_LENGTH, RUNAWAY_REPEATS * len(phrase))


def cut_repeated_lines(near: Vicinity, fill: str) -> str:
    """Lines may come twice, as in two calls of `pop()`. A third time is a loop, and only the first stays."""
    written = list(written_lines(near.before + fill))
    above = near.above[-2 * MAX_PERIOD_LINES :]
    lines = [line.rstrip() for line in (*above, *(found[0] for found in written))]
    for end in range(len(above) + 1, len(lines) + 1):
        for period in range(1, min(MAX_PERIOD_LINES, end // 3) + 1):
            block = lines[end - period : end]
            if lines[end - 3 * period : end] == block * 3 and any(map(_says_something, block)):
                kept = end - 2 * period - len(above)
                return fill[: max(0, written[kept - 1].end() - len(near.before))] if kept > 0 else ""
    return fill


def _says_something(line: str) -> bool:
    """Not a closer, nor a row of plain data."""
    data = re.fullmatch(r"(?:[\W\d]|0[xX]\w+|None|NULL|null|nil|[Tt]rue|[Ff]alse)*+", line)
    return not data and not CLOSING_LINE.match(line)
