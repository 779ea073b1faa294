"""Sketches: a line or a block that is sure but for a few words. Those are masked again, and left to the user.

    beam      raise ValueError("bad width", width)
    chances   .9    .8        .9 .1  .3    .7 .8  .9
    sketch    raise ValueError("░", width)

The beam keeps its guess for a masked word, so that the model has something to go on from.
"""

import math
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate

from engine.decoding.span import Beam
from infill.languages.grammars import built_in
from infill.models.local.fitted import Features, log_odds
from infill.models.local.gap import Gap
from infill.syntax.lexing import tokens

_UNSURE = 0.5
"""A word that is less likely than this is masked."""
_STRING_OR_WORD = re.compile(
    rb"""(?<![\w])(?P<quote>["'`])(?P<content>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)?|[\w\x80-\xff]+"""
)
_WORD = re.compile(rb"[\w\x80-\xff]+")
_MOST_MASKED_TOKENS = 12
"""In one place."""
_STOPS_A_LINE = 2


@dataclass(frozen=True)
class Sketch:
    text: str
    """With the guesses."""
    masked: tuple[tuple[int, int], ...]
    """Where in `text`. Equal words are one linked stop."""
    sure: tuple[float, ...]
    """The chances of the tokens that stay, but for the joints."""
    joints: tuple[float, ...]
    """Those of the tokens that follow a stop. They are too low, since the user may write more there."""
    guessed: tuple[float, ...]

    @property
    def log_probability(self) -> float:
        return _log(self.sure) + _log(self.joints) / 2

    @property
    def keys(self) -> int:
        """What it saves. Leaving a stop takes a key, and a linked one is typed only once."""
        typed = sum(len(word) + 1 for word in {self.text[start:end] for start, end in self.masked})
        return len(self.text) - typed

    @property
    def features(self) -> Features:
        return {"log odds": log_odds(math.prod(self.sure)), "joints": _log(self.joints)}


def sketch_of(beam: Beam, gap: Gap, length: int | None, *, masking: bool) -> Sketch:
    """Of so many characters of the beam's text."""
    data = gap.text(beam.tokens)[:length].encode()
    ends = [*accumulate((len(gap.vocabulary.pieces[token]) for token in beam.tokens), initial=-gap.typed)][1:]
    # A line's break counts too: it says that the line ends there.
    chances = beam.chances[: bisect_right(ends, len(data)) + 1]

    def tokens_of(start: int, end: int) -> range:
        return range(bisect_right(ends, start), min(bisect_left(ends, end) + 1, len(chances)))

    masked: list[tuple[int, int]] = []
    guessed: set[int] = set()
    words, lines = set[bytes](), list[int]()
    for start, end, reach in _words(gap, data) if masking else ():
        if masked and start < masked[-1][1]:
            continue
        if data[start:end] in words:
            masked.append((start, end))
        elif math.prod(chances[at] for at in tokens_of(start, end)) < _UNSURE:
            line, hidden = data.count(b"\n", 0, start), tokens_of(start, reach)
            if lines.count(line) < _STOPS_A_LINE and len(hidden) <= _MOST_MASKED_TOKENS:
                masked.append((start, reach))
                words.add(data[start:reach])
                lines.append(line)
                guessed.update(hidden)
    joints = {at + 1 for at in guessed if at + 1 < len(chances)} - guessed
    closing = [beam.closing] if beam.closing and len(data) >= ends[-1] else []
    return Sketch(
        data.decode(),
        tuple((len(data[:start].decode()), len(data[:end].decode())) for start, end in masked),
        (*(chance for at, chance in enumerate(chances) if at not in guessed and at not in joints), *closing),
        tuple(chances[at] for at in joints),
        tuple(chances[at] for at in guessed),
    )


def _words(gap: Gap, data: bytes) -> list[tuple[int, int, int]]:
    """Those that may be masked: each one's start, its end, and the end of what is masked with it.

    That is the rest of a string. Comments are prose, and a keyword shapes its line, as does the first word.
    """
    own, keywords = gap.own_line[-200:].encode(), built_in(gap.context.language or "")
    first = len(own) + len(data) - len(data.lstrip())
    found, text = [], own + data
    for token in tokens(text.decode("latin-1"), gap.context.language):  # a character for each byte
        if token.lastgroup == "comment":
            text = text[: token.start()].ljust(token.end()) + text[token.end() :]
    for each in _STRING_OR_WORD.finditer(text):
        if each["quote"]:
            content = _WORD.finditer(text, *each.span("content"))
            found += [(*word.span(), each.end("content")) for word in content]
        elif each[0].decode(errors="ignore") not in keywords:
            found.append((*each.span(), each.end()))
    return [(start - len(own), end - len(own), to - len(own)) for start, end, to in found if start > first]


def _log(chances: tuple[float, ...]) -> float:
    return sum(math.log(max(chance, 1e-12)) for chance in chances)
