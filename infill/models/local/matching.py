"""Code as it is searched for repeats: tokens, with no indentation and one kind of line break."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.checkpoints.converted import Named
from infill.models.local.vocabulary import Vocabulary

TokenArray = NDArray[np.int64]
NOTHING = -1


class Matching:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.newline = vocabulary, vocabulary.newline
        tables = vocabulary.converted.arrays("matching-1", lambda: _tables(vocabulary))
        self.wordlike, self._plain = tables["wordlike"], tables["plain"]
        self.twin = tables["twin"]
        """Each word with a space put before it or taken away, if that is a token too."""
        self.spaces, self.line_ends = (
            np.flatnonzero(self._plain == kind) for kind in (NOTHING, self.newline)
        )
        self.line_ends = np.append(self.line_ends, vocabulary.end)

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


def _tables(vocabulary: Vocabulary) -> Named:
    pieces = vocabulary.pieces
    wordlike, plain = np.array([piece[-1:].isalnum() for piece in pieces]), np.arange(len(pieces))
    plain[[token for token, piece in enumerate(pieces) if piece.isspace()]] = NOTHING
    plain[vocabulary.line_breaks] = vocabulary.newline
    numbers = {piece: token for token, piece in enumerate(pieces)}
    others = (piece[1:] if piece[:1] == b" " else b" " + piece for piece in pieces)
    twin = np.array([numbers.get(other, token) for token, other in enumerate(others)])
    lone = ~(wordlike & wordlike[twin])
    twin[lone] = np.flatnonzero(lone)
    return ("wordlike", wordlike), ("plain", plain), ("twin", twin)
