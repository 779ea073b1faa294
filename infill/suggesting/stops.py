"""A sketch's tab stops. It is cleaned up and parsed with a name in each, which is then taken out again."""

import re
from collections import defaultdict

from infill.models.interface import Candidate

STAND_IN = re.compile(r"_stop(\d+)_")


def with_stand_ins(candidate: Candidate) -> str:
    text, words = candidate.text, [candidate.text[start:end] for start, end in candidate.masked]
    for word, (start, end) in reversed([*zip(words, candidate.masked, strict=True)]):
        text = f"{text[:start]}_stop{words.index(word)}_{text[end:]}"
    return text


def without_stand_ins(text: str) -> tuple[str, tuple[tuple[int, ...], ...]]:
    """The text and the stops of a `Suggestion`."""
    stops, removed = defaultdict[str, list[int]](list), 0
    for found in STAND_IN.finditer(text):
        stops[found[1]].append(found.start() - removed)
        removed += len(found[0])
    return STAND_IN.sub("", text), tuple(map(tuple, stops.values()))
