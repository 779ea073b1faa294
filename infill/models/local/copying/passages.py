"""The text in which matches are looked for, and for each of its tokens what its place is worth."""

import numpy as np
from numpy.typing import NDArray

from infill.models.context import Context
from infill.models.local.copying.matching import NOTHING, Matching, TokenArray

Numbers = NDArray[np.float64]
GAP = 16
"""Places of NOTHING around each passage, so that no match reaches into another."""


class Passages:
    """The snippets, the best last; then the file below the cursor, and above it."""

    def __init__(self, matching: Matching, context: Context) -> None:
        self._matching, size = matching, len(matching.twin) + 1
        # The prior was fitted to what the project's search finds, and knows where the found line stands.
        similar, typed = ([s for s in context.related if s.kind == kind] for kind in ("similar", "typed"))
        found = similar[:2] + typed if typed else similar  # the later similar ones repeat the typed
        snippets = [matching.encode("\n" + snippet.text[:8000]) for snippet in found[:32]]
        below = matching.encode(context.after[:4000])
        above = matching.encode(context.before[: context.before.rfind("\n") + 1][-8000:])
        parts = [(text, 0, np.full(len(text), _worth(rank))) for rank, text in enumerate(snippets)][::-1]
        parts += [(below, 1, _nearness(len(below))), (above, 2, _nearness(len(above))[::-1])]

        self.text = np.full(sum(len(text) + GAP for text, _, _ in parts) + GAP, NOTHING)
        self.near = np.zeros((3, len(self.text)))
        """How well the token's snippet ranks, how near it is below the cursor, and how near above."""
        starts, at = [], 0
        for text, kind, nearness in parts:
            starts.append(at + GAP)
            at += GAP + len(text)
            self.text[starts[-1] : at], self.near[kind, starts[-1] : at] = text, nearness
        self.unspaced = matching.unspaced(self.text)
        self.counts = np.array([np.bincount(self.text % size, each, size) for each in (None, *self.near)])
        """For each token of the vocabulary: how often it occurs, plainly and weighted by each of `near`."""
        self.setting = self._settings(above, below, starts[:-2][::-1])
        """How alike the lines above the token's own are to those above the cursor, the same below, and how
        well its line ranks among those that the project's search found."""

    def _settings(self, above: TokenArray, below: TokenArray, snippets: list[int]) -> Numbers:
        newline, text = self._matching.newline, self.unspaced + 1  # NOTHING becomes 0
        ends = (text == newline + 1) | (text == 0)
        lines, counts = np.cumsum(ends) - ends, np.bincount(text, None, self.counts.shape[1])
        rarity = ~ends / np.sqrt(counts[text])
        sizes = np.bincount(lines, rarity)
        found = np.zeros((3, len(sizes)))
        for side, step, tokens in ((0, 1, above[::-1][:200]), (1, -1, below[:200])):
            ours = [part[part != newline] for part in np.split(tokens, np.flatnonzero(tokens == newline))]
            for distance, line in enumerate([part for part in ours if len(part)][:2], 1):
                line = self._matching.unspaced(line) + 1
                shared = np.bincount(lines, rarity * (np.bincount(line, None, len(counts))[text] > 0))
                size = (np.maximum(counts[line], 1) ** -0.5).sum()
                likeness = np.minimum(shared, size) / np.maximum(sizes, size)
                found[side] += np.roll(likeness, step * distance) / distance
        # A snippet is a line break, the line before the one that was found, and then that one.
        for rank, start in enumerate(snippets):
            found[2, lines[start] + 2] = _worth(rank)
        return found[:, lines]


def _worth(rank: int) -> float:
    return 2 / (2 + rank)


def _nearness(count: int) -> Numbers:
    return 1 / (1 + np.arange(count) / 40)
