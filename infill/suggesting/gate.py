"""Keeps an automatic suggestion to the part that deserves trust."""

import re
from collections.abc import Iterator

from infill.models.interface import Candidate

_LEAST = 2
"""A shorter head saves no keystrokes."""
MID_WORD = re.compile(r"\w\w")
_GOOD_END = re.compile(r"""[\w)\]}"'`;]""")


def trusted_heads(candidate: Candidate, least: float) -> Iterator[tuple[str, float | None]]:
    """The whole candidate and its heads, longest first, as far as they reach the confidence `least`.

    A head ends after a word, a closer or a whole line.
    """
    text = candidate.text
    if candidate.confidence is None or candidate.confidence >= least:
        yield text, candidate.confidence
    for length, confidence in reversed(candidate.heads):
        head = text[:length]
        if confidence >= least and len(head.strip()) >= _LEAST and _is_boundary(head, text[length:]):
            yield head, confidence


def _is_boundary(head: str, rest: str) -> bool:
    if head[-1].isspace():
        return False
    if not rest or rest[0] == "\n":
        return True
    if "\n" in head.lstrip():  # a block is offered in whole lines
        return False
    return bool(_GOOD_END.match(head[-1])) and not MID_WORD.match(head[-1] + rest[0])
