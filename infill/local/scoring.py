"""From a denoised span to a candidate: its text, its rank, and how far to trust each head of it."""

import codecs
import math

from engine.span import Span
from infill.local.vocabulary import Vocabulary
from infill.model import Candidate


def candidate(span: Span, typed: int, vocabulary: Vocabulary, adapted: bool) -> Candidate | None:
    """`typed` bytes of the span were there already. None if it is not text."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    text, heads, chance = "", [], 1.0
    for token, step in zip(span.known, span.chances, strict=False):
        piece, chance = vocabulary.pieces[token], chance * step
        try:
            text += decoder.decode(piece[typed:])  # holds back half a character
        except UnicodeDecodeError:
            return None
        typed = max(0, typed - len(piece))
        if text:
            heads.append((len(text), chance))
    if decoder.getstate()[0] and span.done:
        return None
    score = span.log_probability + 0.5 * len(heads) - (0 if span.done else 4)
    if adapted and span.done:
        score += 0.5 * math.log(span.joins + 0.01)
    return Candidate(text, score, chance * (span.closing or 1.0), tuple(heads))
