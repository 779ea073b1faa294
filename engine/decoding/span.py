"""A span on its way from masks to tokens, and what the caller knows about its text."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from engine.backends.interface import Probabilities
from engine.decoding.masks import Guess

Tokens = tuple[int, ...]
"""The tokens that fill the gap so far. The first may spell text that was typed already: see healing.py."""


@dataclass(frozen=True)
class Beam:
    """One way to fill the span, as far as it has got."""

    tokens: Tokens = ()
    chances: tuple[float, ...] = ()
    """Each token's probability when it was committed."""
    closing: float | None = None
    """The probability that the span ends here. None while it may grow."""

    @property
    def done(self) -> bool:
        return self.closing is not None

    @cached_property
    def log_probability(self) -> float:
        return sum(math.log(max(chance, 1e-30)) for chance in (*self.chances, self.closing or 1.0))

    def remasked(self, length: int) -> "Beam":
        """With all but its first tokens to be denoised again."""
        return Beam(self.tokens[:length], self.chances[:length])

    def grown(self, guess: Guess) -> "Beam":
        return Beam((*self.tokens, guess.token), (*self.chances, guess.chance))


def longest(beams: Sequence[Beam]) -> Beam:
    """A lone beam also leaves each of its starts behind, as a way to end. This is the beam itself."""
    return max(beams, key=lambda beam: (len(beam.tokens), beam.log_probability))


class Guide(Protocol):
    """The engine knows only tokens. This tells it about the text."""

    def reweigh(self, span: Tokens, probabilities: Probabilities) -> None:
        """Change the next token's probabilities in place. They need not add up to 1."""

    def closing(self, span: Tokens, probabilities: Probabilities) -> float:
        """The probability that the span ends here. Tokens that may not go on with it are to be set to 0."""

    def copy(self, span: Tokens) -> Sequence[Guess]:
        """How text that stood elsewhere went on."""

    def gist(self, span: Tokens) -> Hashable:
        """Of spans with the same gist, only the likeliest is worth a beam."""

    def enough(self, span: Tokens) -> bool:
        """Whether there is no use in going on."""
