"""The tokens of one vocabulary at which something ends."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from infill.models.local.vocabulary import Vocabulary


class Endings:
    def __init__(self, vocabulary: Vocabulary, *, learnt: bool) -> None:
        self.learnt = learnt
        """Whether the model has learnt to end a span with the end token."""
        self._pieces = pieces = vocabulary.pieces
        breaks = [token for token in vocabulary.line_breaks if pieces[token].isspace()]
        self.of_a_line = np.array([*breaks, vocabulary.end])
        """They say nothing else."""
        self._indents = np.array([*(len(pieces[token].rpartition(b"\n")[2]) for token in breaks), 0])
        self.of_a_file = [*(token for token in breaks if pieces[token][-1:] == b"\n"), vocabulary.end]
        alike: dict[bytes, list[int]] = {}
        for token in vocabulary.line_breaks:
            alike.setdefault(pieces[token].partition(b"\n")[0].rstrip(), []).append(token)
        self.joined = [tokens for text, tokens in alike.items() if text and tokens[1:]]
        """Groups of tokens that end a line with the same text."""
        self.banned = np.array(vocabulary.banned)

    def of_a_block(self, indent: int | None) -> NDArray[np.intp]:
        """Before a line with this indent, if it is known. A break that holds a deeper one goes on."""
        if self.learnt:
            return self.of_a_line[-1:]
        return self.of_a_line if indent is None else self.of_a_line[self._indents <= indent]

    @cached_property
    def of_a_word(self) -> NDArray[np.bool_]:
        """A flag for each token."""
        return np.array([not (piece[:1].isalnum() or piece[:1] == b"_") for piece in self._pieces])
