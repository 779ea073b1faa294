"""From a denoised beam to a candidate: its text, its rank, and how far to trust each head of it."""

import codecs
import math
import re

from engine.decoding.span import Beam
from infill.models.interface import Candidate
from infill.models.local import fitted
from infill.models.local.scorers import UNCLOSED
from infill.models.local.vocabulary import Vocabulary
from infill.suggesting.gate import MID_WORD

_LAST_WORD = re.compile(r"\s*\w+\Z")


class Speller:
    """For one request, in which the first `typed` bytes of every beam were there already."""

    def __init__(self, vocabulary: Vocabulary, typed: int, *, one_line: bool = False) -> None:
        self._vocabulary, self._typed, self._one_line = vocabulary, typed, one_line

    def may_reach(self, beam: Beam, confidence: float) -> bool:
        """Whether its first new token does, or else the beam as a whole."""
        chance, length = 1.0, 0
        for token, step in zip(beam.known, beam.chances, strict=False):
            chance, length = chance * step, length + len(self._vocabulary.pieces[token])
            if length > self._typed:
                return _calibrated(chance) >= confidence
        return _calibrated(chance * (beam.closing or 1.0)) >= confidence

    def candidate(self, beam: Beam, *, whole_words: bool) -> Candidate | None:
        """None if the beam is not text. With `whole_words`, one that stopped in a word loses that word."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        text, heads, chance, typed = "", [], 1.0, self._typed
        for token, step in zip(beam.known, beam.chances, strict=False):
            piece, chance = self._vocabulary.pieces[token], chance * step
            try:
                text += decoder.decode(self._new(piece, typed))  # holds back half a character
            except UnicodeDecodeError:
                return None
            typed = max(0, typed - len(piece))
            if text:
                heads.append((len(text), _calibrated(chance)))
        if decoder.getstate()[0] and beam.done:
            return None
        score = beam.log_probability - UNCLOSED * (not beam.done)
        if whole_words and not beam.done and self._stopped_in_a_word(beam, text):
            heads = [head for head in heads if head[0] <= len(_LAST_WORD.sub("", text))]
            length, confidence = heads[-1] if heads else (0, 0.0)
            return Candidate(text[:length], score, confidence, tuple(heads))
        return Candidate(text, score, _calibrated(chance * (beam.closing or 1.0)), tuple(heads))

    def pieces(self, beam: Beam) -> list[str | None]:
        """For a trace: each new token's text, and None for a mask."""
        pieces: list[str | None] = []
        typed = self._typed
        for token in (*beam.tokens, *[None] * (3 if beam.closing is None else 0)):
            piece = b"" if token is None else self._vocabulary.pieces[token]
            if token is None or piece[typed:]:
                pieces.append(None if token is None else self._new(piece, typed).decode(errors="replace"))
            typed = max(0, typed - len(piece))
        return pieces

    def _new(self, piece: bytes, typed: int) -> bytes:
        return piece[typed:].partition(b"\n")[0] if self._one_line else piece[typed:]

    def _stopped_in_a_word(self, beam: Beam, text: str) -> bool:
        following = self._vocabulary.spell(beam.guess[:1]).decode(errors="ignore")
        return text.endswith("_") or bool(MID_WORD.match(text[-1:] + following[:1]))


def probability_for(confidence: float) -> float:
    """What a beam's probability must be for it to have this confidence."""
    slope, shift = fitted.calibration()
    confidence = min(confidence, 1 - 1e-6)
    return confidence and 1 / (1 + (confidence / (1 - confidence)) ** (-1 / slope) * math.exp(shift / slope))


def _calibrated(chance: float) -> float:
    slope, shift = fitted.calibration()
    chance = min(max(chance, 1e-12), 1 - 1e-6)
    return 1 / (1 + math.exp(-slope * math.log(chance / (1 - chance)) - shift))
