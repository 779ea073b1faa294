"""The tokens of one vocabulary at which something ends."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from infill.models.local.vocabulary import Vocabulary


class Endings:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._pieces = pieces = vocabulary.pieces
        breaks = [token for token in vocabulary.line_breaks if pieces[token].isspace()]
        self.of_a_line = np.array([*breaks, vocabulary.end])
        """They say nothing else."""
        self.of_a_file = [*(token for token in breaks if pieces[token][-1:] == b"\n"), vocabulary.end]
        self.banned = np.array(vocabulary.banned)

    @cached_property
    def of_a_word(self) -> NDArray[np.bool_]:
        """A flag for each token."""
        return np.array([not (piece[:1].isalnum() or piece[:1] == b"_") for piece in self._pieces])
