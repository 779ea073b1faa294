"""Token healing: the model spells the last typed tokens again, so that `import ma` can become `math`."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.backends.interface import Probabilities
from engine.decoding.masks import likeliest
from engine.decoding.span import Beam, Tokens

Healed = Sequence[tuple[int, NDArray[np.intp]]]
"""The last tokens that were typed, each with the longer tokens that could stand in for it and the rest."""
_UNLIKELY_SPELLING = 0.02


def spellings(
    healed: Healed, belief: Callable[[Tokens], Probabilities | None], width: int
) -> list[Beam] | None:
    """The ways to spell what was typed, each with its share of their probability. None: it takes a pass."""
    found: list[tuple[Tokens, float]] = []
    typed: Tokens = ()
    along, total = 1.0, 0.0
    for token, longer in healed:
        if along < _UNLIKELY_SPELLING * total:  # so that a key inside a token needs no pass
            along = 0
            break
        if (p := belief(typed)) is None:
            return None
        among = p[longer]
        total += along * float(among.sum())
        found += [((*typed, int(longer[at])), along * chance) for at, chance in likeliest(among, width)]
        typed, along = (*typed, token), along * max(float(p[token]), 1e-30)
    found.append((typed, along))
    return [
        Beam(each, (*[1.0] * (len(each) - 1), weight / (total + along))[: len(each)])
        for each, weight in found
        if weight
    ]
