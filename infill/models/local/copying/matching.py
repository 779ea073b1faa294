"""Code as it is searched for repeats: tokens, with no indentation and one kind of line break."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from infill.models.local.vocabulary import Vocabulary

TokenArray = NDArray[np.int64]
NOTHING = -1
_MOST_NAMES = 40


class Matching:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, pieces = vocabulary, vocabulary.pieces
        self.newline = vocabulary.newline
        self.wordlike = np.array([piece[-1:].isalnum() for piece in pieces])
        self._plain = np.arange(len(pieces))
        self._plain[[token for token, piece in enumerate(pieces) if piece.isspace()]] = NOTHING
        self._plain[vocabulary.line_breaks] = self.newline
        self.spaces, self.line_ends = (
            np.flatnonzero(self._plain == kind) for kind in (NOTHING, self.newline)
        )
        self.line_ends = np.append(self.line_ends, vocabulary.end)
        numbers = {piece: token for token, piece in enumerate(pieces)}
        self.twin = np.array(
            [
                numbers.get(piece[1:] if piece[:1] == b" " else b" " + piece, t)
                for t, piece in enumerate(pieces)
            ]
        )
        """Each word with a space put before it or taken away, if that is a token too."""
        lone = ~(self.wordlike & self.wordlike[self.twin])
        self.twin[lone] = np.flatnonzero(lone)
        self.encode = lru_cache(maxsize=64)(self._encode)

    def plain(self, tokens: Sequence[int] | TokenArray) -> TokenArray:
        plain: TokenArray = self._plain[np.array(tokens, dtype=np.int64)]
        plain = plain[plain != NOTHING]
        repeated = plain == self.newline
        repeated[1:] &= plain[:-1] == self.newline
        repeated[:1] = False
        single: TokenArray = plain[~repeated]
        return single

    def unspaced(self, tokens: TokenArray) -> TokenArray:
        """One number for both twins."""
        unspaced: TokenArray = np.minimum(tokens, self.twin[tokens])
        return unspaced

    def first_tokens(self, names: Iterable[str]) -> list[int]:
        texts = (space + name for name in sorted(names)[:_MOST_NAMES] for space in ("", " "))
        return [token for text in texts for token in self.vocabulary.encode(text)[:1]]

    def _encode(self, text: str) -> TokenArray:
        return self.plain(self.vocabulary.encode(text))
