"""Where to cut a suggestion that nobody asked for.

Reading it costs the user a key or two, and Tab one. A longer head saves more if it is right, but one wrong
character wastes all of it, and what is cut off can mostly be offered next.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.backends.interface import Probabilities
from engine.decoding.beliefs import Beliefs
from engine.decoding.span import Beam
from infill.models.local.endings import Endings
from infill.models.local.fitted import Features, Numbers, log_odds
from infill.models.local.gap import Gap

_IN_A_WORD = re.compile(r"\w\w")
_PUNCTUATION = re.compile(rb" ?[!-/:-@\[-^`{-~]+")
_WHOLE_WORD, _HOPELESS = 0.3, 0.15
_INDENT = re.compile(r"\n\s*")
# Chosen by replaying commits.
_CAUTION, _OVERHEAD, _READING, _WAITING = 5.0, 3.0, 2.2, 1.65
_WHOLE_LINE = 2.0
"""A head that finishes its line is worth so many times its keys."""


@dataclass(frozen=True)
class Head:
    text: str
    tokens: int
    probability: float
    """That the true text starts so, however it would be split into tokens."""
    weakest: float
    """The lowest probability among its tokens."""
    first: float
    """That of its first token."""
    ends_line: bool

    @property
    def keys(self) -> int:
        """The editor types line breaks' indents itself."""
        return len(_INDENT.sub("", self.text))


def heads_of(beam: Beam, gap: Gap, beliefs: Beliefs, end: int | None, endings: Endings) -> Iterator[Head]:
    """Those that end between words, or after a whole line if they have a line break. None passes `end`."""
    tokens, vocabulary, whole = beam.tokens, gap.vocabulary, gap.text(beam.tokens)
    before, chances, offered = 1.0, [], 0
    for at, (token, chance) in enumerate(zip(tokens, beam.chances, strict=False)):
        piece, p, stop = vocabulary.pieces[token], beliefs.get(tokens[:at]), len(gap.text(tokens[: at + 1]))
        chances += [chance] if stop else []
        # A run of punctuation may be sure to start as it does, though not to go on so.
        for left_out in range(len(piece) - 1 if _PUNCTUATION.fullmatch(piece) else 0, -1, -1):
            text = whole[: max(0, stop - left_out)][:end]
            text = text.rstrip() if "\n" in text[len(text.rstrip()) :] else text
            following = whole[len(text) : len(text) + 1] or "\n" * beam.done
            if len(text) <= offered or text[-1].isspace() or ("\n" in text and following != "\n"):
                continue
            if _IN_A_WORD.match(text[-1] + (following or "x")) and not _may_end(
                beliefs.get(tokens[: at + 1]), endings
            ):
                continue
            starting = vocabulary.extending(piece[: len(piece) - left_out])
            gain = 1.0 if p is None else max(1.0, float(p[starting].sum() / max(p[token], 1e-30)))
            offered, own = len(text), min(1.0, chance * gain)
            steps = [*chances[:-1], own]
            yield Head(text, len(steps), before * own, min(steps), steps[0], following == "\n")
        if (before := before * chance) < _HOPELESS:
            return


def _may_end(following: Probabilities | None, endings: Endings) -> bool:
    """Whether a word is quite likely whole, though its likeliest next token would lengthen it."""
    return following is not None and float((following * endings.of_a_word).sum()) > _WHOLE_WORD


def features(heads: list[Head], gap: Gap) -> Features:
    own = gap.own_line.strip()
    return {
        "log odds": log_odds([each.probability for each in heads]),
        "weakest token": log_odds([each.weakest for each in heads]),
        "first token": log_odds([each.first for each in heads]),
        "tokens": np.log([each.tokens for each in heads]),
        "characters": np.log([len(each.text) for each in heads]),
        "ends the line": [each.ends_line for each in heads],
        "ends in a word": [each.text[-1].isalnum() for each in heads],
        "further lines": ["\n" in each.text for each in heads],
        "starts the line": not own,
        "starts in a word": [bool(_IN_A_WORD.match(own[-1:] + each.text[0])) for each in heads],
    }


def least_confidence(gate: float) -> float:
    """Waiting for the next key costs one key and tells much, so a head needs better odds than the gate's."""
    return _WAITING * gate / (_WAITING * gate + 1 - gate)


def worth(keys: ArrayLike, ends_line: ArrayLike, confidence: Numbers, gate: float) -> Numbers:
    """Ranks the ways to cut one beam by what they are expected to save. 0: not worth showing."""
    keys = np.array(keys, float)
    saving = np.maximum(keys - _OVERHEAD, 0.1) * np.where(ends_line, _WHOLE_LINE, 1)
    pays = (confidence * (keys - 1) > _READING) & (confidence >= least_confidence(gate))
    return np.where(pays, confidence**_CAUTION * saving, 0)
