"""How a gap is laid out for a causal model. Decoding and training must agree on this, so both build it here.

    position  0    ......................................................................................>
              sink [related][edits][further][below][earlier][above][the cursor's line, the span, masks]
                   `-------------- segments, read once -----------'`------------ the canvas -----------'

`above` and `below` are the code next to the gap, and `earlier` and `further` the code beyond those. A
segment's rows see the attention sink and their own segment, in order, and nothing else. So each can be read,
grown or replaced by itself. The canvas sees them all, and only its rows get the adapter.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from engine.backends.causal import SINK, CausalCanvas, Role

Segment = Literal["related", "edits", "further", "below", "earlier", "above"]
Regions = Mapping[Segment, range]
"""The positions that each segment may take. `earlier` ends at its last, the others start at their first."""
_GROWTH = 192
"""Tokens that someone can type before the code above is read anew."""


@dataclass(frozen=True)
class CausalLayout:
    shares: Mapping[Segment, float]
    """Of a context's tokens, in the order of their positions."""
    partly_unmasked: bool = False
    """Whether a block may hold tokens among its masks."""

    def regions(self, tokens: int) -> Regions:
        """For a context of so many tokens. `above` has room to grow, or to take `earlier`'s share."""
        regions, start = {}, SINK + 1
        for name, share in self.shares.items():
            size = int(tokens * share)
            if name == "above":
                size += int(tokens * self.shares["earlier"]) + _GROWTH
            regions[name], start = range(start, start + size), start + size
        return regions


BY_FORMAT = {
    3: CausalLayout(
        {"related": 0.28, "edits": 0, "further": 0, "below": 0.08, "earlier": 0.34, "above": 0.3}
    ),
    4: CausalLayout(
        {"related": 0.2, "edits": 0.1, "further": 0.12, "below": 0.06, "earlier": 0.3, "above": 0.22},
        partly_unmasked=True,
    ),
}
"""An adapter works best in the layout that it was trained in, which its format names."""
BACKBONE = CausalLayout(
    {"related": 0.25, "edits": 0.1, "further": 0, "below": 0, "earlier": 0.35, "above": 0.3}
)
"""Without an adapter, a model takes any text in view for text above the gap, so it is shown none below."""
ONE_SEGMENT = CausalLayout({"related": 0, "edits": 0, "further": 0, "below": 0, "earlier": 0, "above": 1})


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
