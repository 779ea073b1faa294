"""From a denoised span to a candidate: its text, its rank, and how far to trust each head of it."""

import codecs
import math

from engine.span import Span
from infill.local import fitted
from infill.local.clues import Clues
from infill.local.vocabulary import Vocabulary
from infill.model import Candidate

_UNCLOSED_COST = 5.0
"""A span that was cut short has not paid for its end."""


class Scorer:
    """For one request, in which the first `typed` bytes of every span were there already."""

    def __init__(self, vocabulary: Vocabulary, typed: int, clues: Clues) -> None:
        self._vocabulary, self._typed, self._clues = vocabulary, typed, clues

    def may_reach(self, span: Span, confidence: float) -> bool:
        """Whether its first new token does, or else the span as a whole."""
        chance, length = 1.0, 0
        for token, step in zip(span.known, span.chances, strict=False):
            chance, length = chance * step, length + len(self._vocabulary.pieces[token])
            if length > self._typed:
                return _calibrated(chance) >= confidence
        return _calibrated(chance * (span.closing or 1.0)) >= confidence

    def candidate(self, span: Span) -> Candidate | None:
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
        features = self._features(span, text)
        score = sum(weight * features.get(name, 0) for name, weight in fitted.ranker().items())
        score -= _UNCLOSED_COST * (not span.done)
        return Candidate(text, score, _calibrated(chance * (span.closing or 1.0)), tuple(heads), features)

    def _features(self, span: Span, text: str) -> dict[str, float]:
        steps = [math.log(max(chance, 1e-9)) for chance in span.chances] or [0.0]
        return {
            "log probability": span.log_probability,
            "log length": math.log(1 + len(span.tokens)),
            "weakest token": min(steps),
            "first tokens": sum(steps[:3]),
            **self._clues.about(text),
        }


def probability_for(confidence: float) -> float:
    """What a span's probability must be for it to have this confidence."""
    slope, shift = fitted.calibration()
    confidence = min(confidence, 1 - 1e-6)
    return confidence and 1 / (1 + (confidence / (1 - confidence)) ** (-1 / slope) * math.exp(shift / slope))


def _calibrated(chance: float) -> float:
    slope, shift = fitted.calibration()
    chance = min(max(chance, 1e-12), 1 - 1e-6)
    return 1 / (1 + math.exp(-slope * math.log(chance / (1 - chance)) - shift))
