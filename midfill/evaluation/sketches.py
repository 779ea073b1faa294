"""Whether a suggestion fits the true text, if its tab stops are filled."""

import re

from infill.request import Suggestion

_FILLING = r"(?:[^\n()\[\]{}]|\([^\n()]*\)|\[[^\n\[\]]*\]|\{[^\n{}]*\})+?"
"""What someone would type at a stop: something, on one line, that closes the brackets which it opens."""


def match(suggestion: Suggestion, text: str, at: int) -> re.Match[str] | None:
    """Its groups are the stops. A sketch must reach its line's end."""
    pattern, seen = "", set[int]()
    for piece, number in _pieces(suggestion):
        pattern += re.escape(piece)
        if number:
            pattern += f"(?:\\{number})" if number in seen else f"({_FILLING})"
            seen.add(number)
    return re.compile(pattern + "(?m:$)" * bool(seen)).match(text, at)


def drawn(suggestion: Suggestion) -> str:
    return "".join(piece + "░" * bool(number) for piece, number in _pieces(suggestion))


def after_stop(suggestion: Suggestion, filled: re.Match[str], stop: int) -> str:
    """What stands right of the cursor at a stop, counted from 1, when those before it have been filled."""
    pieces = _pieces(suggestion)
    later = pieces[[number for _, number in pieces].index(stop) + 1 :]
    return "".join(piece + (filled[number] if 0 < number < stop else "") for piece, number in later)


def _pieces(suggestion: Suggestion) -> list[tuple[str, int]]:
    """Its text, cut at the stops. Each piece has the number of the stop after it, and the last has 0."""
    places = sorted((at, number) for number, stop in enumerate(suggestion.stops, 1) for at in stop)
    starts, ends = [0, *(at for at, _ in places)], [*places, (len(suggestion.text), 0)]
    return [(suggestion.text[start:end], number) for start, (end, number) in zip(starts, ends, strict=True)]
