"""How a gap is laid out for a causal model. Decoding and training must agree on this, so both build it here.

    position  0    ...............................................................................>
              sink [related code] [code below] [earlier code][code above][the cursor's line, span, masks]
                   `----------------- segments, read once ---------------'`--------- the canvas --------'

A segment's rows see the sink and their own segment, in order, and nothing else. So each can be read, grown or
replaced by itself. The canvas sees them all, and only its rows get the adapter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from engine.backends.causal import SINK, CausalCanvas, Role


@dataclass(frozen=True)
class Regions:
    """The positions that each segment may take. `earlier` ends at its last, the others start at the first."""

    related: range
    below: range
    earlier: range
    above: range

    @classmethod
    def of(cls, tokens: int) -> "Regions":
        """For a context of so many tokens at most. `above` has room to grow, or to take `earlier`'s share."""
        edges = [1]
        for share in (0.28, 0.08, 0.34):
            edges.append(edges[-1] + int(tokens * share))
        edges.append(edges[-1] + int(tokens * 0.7) + 64)
        return cls(*(range(start, stop) for start, stop in pairwise(edges)))


def segment_rows(
    cache: Any, size: int, tokens: Sequence[int], position: int, slot: int, done: int = 0
) -> CausalCanvas:
    """Reads a segment that starts at `position` and `slot`, whose first `done` tokens the cache has."""
    offsets = np.arange(done, len(tokens), dtype=np.int32)
    visible = np.zeros((len(offsets), size), bool)
    visible[:, SINK] = True
    visible[:, slot : slot + len(tokens)] = np.arange(len(tokens)) <= offsets[:, None]
    roles = np.full(len(offsets), Role.PLAIN, np.uint8)
    return CausalCanvas(
        cache, np.array(tokens[done:], np.int32), position + offsets, slot + offsets, roles, visible
    )
