"""From a denoised span to a candidate: its text, its rank, and how far to trust each head of it."""

import codecs
import math

from engine.span import Span
from infill.local import fitted
from infill.local.vocabulary import Vocabulary
from infill.model import Candidate


class Scorer:
    """For one request, in which the first `typed` bytes of every span were there already."""

    def __init__(self, vocabulary: Vocabulary, typed: int) -> None:
        self._vocabulary, self._typed = vocabulary, typed

    def may_reach(self, span: Span, confidence: float) -> bool:
        """Whether its first new token does, or else the span as a whole."""
        chance, length = 1.0, 0
        for token, step in zip(span.known, span.chances, strict=False):
            chance, length = chance * step, length + len(self._vocabulary.pieces[token])
            if length > self._typed:
                return _calibrated(chance) >= confidence
        return _calibrated(chance * (span.closing or 1.0)) >= confidence

    def candidate(self, span: Span, cost: float) -> Candidate | None:
        """None if the span is not text."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        text, heads, chance, typed = "", [], 1.0, self._typed
        for token, step in zip(span.known, span.chances, strict=False):
            piece, chance = self._vocabulary.pieces[token], chance * step
            try:
                text += decoder.decode(piece[typed:])  # holds back half a character
            except UnicodeDecodeError:
                return None
            typed = max(0, typed - len(piece))
            if text:
                heads.append((len(text), _calibrated(chance)))
        if decoder.getstate()[0] and span.done:
            return None
        confidence = _calibrated(chance * (span.closing or 1.0))
        return Candidate(text, span.log_probability - cost, confidence, tuple(heads))


def probability_for(confidence: float) -> float:
    """What a span's probability must be for it to have this confidence."""
    slope, shift = fitted.calibration()
    confidence = min(confidence, 1 - 1e-6)
    return confidence and 1 / (1 + (confidence / (1 - confidence)) ** (-1 / slope) * math.exp(shift / slope))


def _calibrated(chance: float) -> float:
    slope, shift = fitted.calibration()
    chance = min(max(chance, 1e-12), 1 - 1e-6)
    return 1 / (1 + math.exp(-slope * math.log(chance / (1 - chance)) - shift))
