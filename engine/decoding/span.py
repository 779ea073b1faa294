"""A span on its way from masks to tokens, and the rules by which a pass commits tokens."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.backends.interface import Probabilities as Probabilities

WORTH_A_GUESS = 0.2
_NEGLIGIBLE = 1e-4


@dataclass(frozen=True)
class Prediction:
    """For one mask. Every token that closes the span has been folded into `end`."""

    probabilities: Probabilities
    end: int

    def best(self, count: int) -> list[tuple[int, float]]:
        p = self.probabilities
        if count == 1:
            return [(token, float(p[token]))] if p[token := int(p.argmax())] > 0 else []
        likely = np.flatnonzero(p >= p.max() * _NEGLIGIBLE)  # far quicker than ranking the whole vocabulary
        tokens = likely[np.argsort(-p[likely], kind="stable")[:count]].tolist()
        return sorted(((t, float(p[t])) for t in tokens if p[t] > 0), key=lambda pair: (-pair[1], pair[0]))


@dataclass(frozen=True)
class Beam:
    """One way to fill the span, as far as it has got."""

    tokens: tuple[int | None, ...] = ()
    """None is a mask."""
    chances: tuple[float, ...] = ()
    """Each token's probability when it was committed; 1 for a mask."""
    closing: float | None = None
    """The probability that the span ends here. None while it may grow."""
    guess: tuple[int, ...] = ()
    """What the last pass expected next without being sure. The next pass verifies it."""
    outlook: float = 1.0
    """How sure the last pass was of the token that comes next."""

    @cached_property
    def known(self) -> tuple[int, ...]:
        """The tokens before the first mask."""
        stop = self.tokens.index(None) if None in self.tokens else len(self.tokens)
        return tuple(token for token in self.tokens[:stop] if token is not None)

    @property
    def done(self) -> bool:
        return self.closing is not None and None not in self.tokens

    @cached_property
    def log_probability(self) -> float:
        return sum(math.log(max(chance, 1e-30)) for chance in (*self.chances, self.closing or 1.0))

    def remasked(self, start: int, stop: int) -> "Beam":
        """The same beam with [start, stop) to be denoised again."""
        count = len(self.tokens[start:stop])
        return replace(
            self,
            tokens=(*self.tokens[:start], *[None] * count, *self.tokens[stop:]),
            chances=(*self.chances[:start], *[1.0] * count, *self.chances[stop:]),
            guess=(),
        )

    def head(self, length: int) -> "Beam":
        """The first tokens, free to grow again."""
        return Beam(self.tokens[:length], self.chances[:length])

    def put(self, at: int, token: int, chance: float) -> "Beam":
        masks = max(0, at - len(self.tokens))
        tokens, chances = (*self.tokens, *[None] * masks), (*self.chances, *[1.0] * masks)
        return Beam(
            (*tokens[:at], token, *tokens[at + 1 :]),
            (*chances[:at], chance, *chances[at + 1 :]),
            self.closing,
        )

    def commit(self, at: int, token: int, chance: float, prediction: Prediction) -> "Beam":
        if token != prediction.end:
            return self.put(at, token, chance)
        padded = self.put(at, token, chance)
        return Beam(padded.tokens[:at], padded.chances[:at], chance)


def successors(
    beam: Beam, masks: Sequence[tuple[int, Prediction]], threshold: float, width: int
) -> Iterator[Beam]:
    """What a beam may become, given a prediction for each masked position.

    The first mask is always committed, in each of its `width` likeliest ways.
    The likeliest of those beams also takes the following tokens while the model is sure. If that ends it,
    the likeliest way to go on is offered too, since the guide may penalize the end.
    """
    tops = [(at, *top[0], prediction) for at, prediction in masks if (top := prediction.best(1))]
    if not tops:
        return
    first, *rest = tops
    for token, chance in first[3].best(width)[1:]:
        yield beam.commit(first[0], token, chance, first[3])

    best = beam.commit(*first)
    while rest and not best.done:
        at, token, chance, prediction = rest[0]
        if chance < threshold or (best.closing is not None and at >= len(best.tokens)):
            break
        if token == prediction.end and at == len(best.known):
            yield from (best.put(at, *other) for other in prediction.best(min(width, 2))[1:])
        best = best.commit(*rest.pop(0))
    if best.closing is None and None not in best.tokens:
        best = replace(best, guess=tuple(_guess(rest)), outlook=rest[0][2] if rest else 1.0)
    yield best


def _guess(tops: Sequence[tuple[int, int, float, Prediction]]) -> Iterator[int]:
    for _, token, chance, prediction in tops:
        if chance < WORTH_A_GUESS or token == prediction.end:
            return
        yield token
