"""Code repeats itself. This finds where the last few tokens have stood before, and what came next there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.span import Probabilities
from infill.context import Context
from infill.local.fitted import PRECEDENT
from infill.local.vocabulary import Vocabulary

Tokens = NDArray[np.int64]

_LONGEST_MATCH = 16
_SEPARATOR = -1
_DRAFT_MATCH, _DRAFT_SHARE = 3, 0.6


@dataclass(frozen=True)
class Precedents:
    tokens: Tokens
    """Each token that has followed."""
    shares: NDArray[np.float64]
    """Its share of the evidence, in which a longer match counts for more."""
    lengths: Tokens
    """Its longest match."""
    best: int
    """Where the longest match goes on."""


class Recall:
    """Turns texts into the form that is searched: no indentation, and one kind of line break."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        (self.newline,) = vocabulary.encode("\n")
        self._plain = np.arange(len(vocabulary.pieces))
        self._plain[[token for token, piece in enumerate(vocabulary.pieces) if piece.isspace()]] = _SEPARATOR
        self._plain[vocabulary.line_breaks] = self.newline
        self.encode = lru_cache(maxsize=64)(self._encode)

    def plain(self, tokens: Sequence[int]) -> Tokens:
        plain: Tokens = self._plain[np.array(tokens, dtype=np.int64)]
        plain = plain[plain != _SEPARATOR]
        return plain.compress((plain != self.newline) | (np.diff(plain, prepend=_SEPARATOR) != 0))

    def _encode(self, text: str) -> Tokens:
        return self.plain(self.vocabulary.encode(text))


class Drafts:
    """For one request. Its methods take the tokens of the span so far."""

    def __init__(self, recall: Recall, context: Context, history: Sequence[int]) -> None:
        self._recall, self._history = recall, list(history[-3 * _LONGEST_MATCH :])
        above = context.before[: context.before.rfind("\n") + 1]
        texts = [*("\n" + snippet.text for snippet in reversed(context.related[:32])), context.after, above]
        gap = np.full(_LONGEST_MATCH, _SEPARATOR)
        self._text = np.concatenate(
            [part for text in texts for part in (gap, recall.encode(text[-8000:]))] + [gap]
        )

    def precedents(self, tokens: Sequence[int]) -> Precedents | None:
        history = self._recall.plain([*self._history, *tokens])[: -_LONGEST_MATCH - 1 : -1]
        if not len(history):
            return None
        places = np.flatnonzero((self._text[:-1] == history[0]) & (self._text[1:] != _SEPARATOR))
        if not len(places):
            return None
        lengths = (self._text[places[:, None] - np.arange(len(history))] == history).cumprod(1).sum(1)
        followers, which = np.unique(self._text[places + 1], return_inverse=True)
        evidence = np.bincount(which, lengths**3.0)
        longest = np.zeros(len(followers), dtype=np.int64)
        np.maximum.at(longest, which, lengths)
        best = places[len(places) - 1 - lengths[::-1].argmax()] + 1  # of equals, the nearest to the cursor
        return Precedents(followers, evidence / evidence.sum(), longest, int(best))

    def reweigh(self, tokens: Sequence[int], p: Probabilities) -> None:
        """Raise the tokens that have a precedent. The model keeps a veto: the gain follows its belief."""
        if found := self.precedents(tokens):
            scale, length, share, belief = PRECEDENT
            gain = scale * found.lengths**length * found.shares**share
            before = p[found.tokens]
            newline, end = self._recall.newline, self._recall.vocabulary.end
            plain, ending = float(p[newline]), float(p[end])
            before[found.tokens == newline] += ending
            p[found.tokens] = before + gain * before**belief
            if newline in found.tokens and plain + ending:  # a line's end may be the span's end too
                p[end], p[newline] = (p[newline] * part / (plain + ending) for part in (ending, plain))

    def draft(self, tokens: Sequence[int]) -> list[int]:
        """The rest of the line after the best precedent, if that is a good one."""
        found = self.precedents(tokens)
        if found is None:
            return []
        first = found.tokens == self._text[found.best]
        if found.lengths[first] < _DRAFT_MATCH or found.shares[first] < _DRAFT_SHARE:
            return []
        rest: list[int] = self._text[found.best : found.best + _LONGEST_MATCH].tolist()
        ends = (at for at, token in enumerate(rest) if token in (_SEPARATOR, self._recall.newline))
        return rest[: next(ends, None)]
