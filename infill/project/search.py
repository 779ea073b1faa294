"""Finding the lines that stand where the cursor's line stands.

Each feature near the cursor votes: one found two lines above the cursor votes for the line two below
each place where it occurs. Rare features and near lines count for more.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from infill.project.cursor import Cursor
from infill.project.features import features
from infill.project.shelf import Shelf

# Both stay under half of a shelf's margin.
LINES_ABOVE, LINES_BELOW = 6, 3
DECAY = 0.55
"""What a line's vote is worth beside that of the line nearer to the cursor."""
BELOW_WEIGHT = 0.7
TYPED_WEIGHT, JUST_TYPED_WEIGHT = 3.0, 10.0
MAX_VOTES = 6000
MAX_VOTES_OF_ONE_FEATURE = 1000
MAX_PLACES = 96


class Source(NamedTuple):
    shelf: Shelf
    hidden: tuple[int, ...] = ()
    """Documents whose text here is out of date. They have no part in the result, not even in a count."""


class Place(NamedTuple):
    shelf: Shelf
    document: int
    line: int


class Clues(NamedTuple):
    hashes: NDArray[np.uint32]
    distances: NDArray[np.intp]
    """How many lines further down the cursor is."""
    weights: NDArray[np.float64]


class Votes(NamedTuple):
    lines: NDArray[np.int64]
    """Numbered through all the sources."""
    weights: NDArray[np.float64]


def clues_around(cursor: Cursor, family: str) -> Clues:
    above = cursor.above[-LINES_ABOVE:]
    found = features(_encoded("\n".join([*above, *cursor.below[:LINES_BELOW]])), family)
    distances = len(above) - found.lines - (found.lines >= len(above))
    weights = DECAY ** (np.abs(distances) - 1.0) * np.where(distances > 0, 1, BELOW_WEIGHT)
    return Clues(found.hashes, distances, weights)


def clues_typed(cursor: Cursor, family: str) -> Clues:
    found = features(_encoded(cursor.typed), family, unfinished=True)
    last_words = "".join(re.findall(r"\w+\W*", cursor.typed)[-2:])
    latest = set(features(_encoded(last_words), family, unfinished=True).hashes.tolist())
    weights = [JUST_TYPED_WEIGHT if each in latest else TYPED_WEIGHT for each in found.hashes.tolist()]
    return Clues(found.hashes, np.zeros_like(found.lines), np.array(weights))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace") + b"\n"


def vote(sources: Sequence[Source], clues: Clues) -> list[Votes]:
    if not sources or not len(clues.hashes):
        return []
    found = [source.shelf.find(clues.hashes) for source in sources]
    # Both are [source, clue].
    counts = np.array([count for _, count in found])
    hidden = np.zeros_like(counts)
    for row, source in zip(hidden, sources, strict=True):
        for document in source.hidden:
            row += source.shelf.find(clues.hashes, document)[1]
    visible = counts - hidden
    worth = clues.weights / np.sqrt(visible.sum(axis=0) + 1.0)

    # The work is bounded by leaving out the longest lists of lines, which say the least.
    taken = np.minimum(visible, MAX_VOTES_OF_ONE_FEATURE).ravel()
    order = visible.ravel().argsort(kind="stable")
    taken[order[taken[order].cumsum() > MAX_VOTES]] = 0
    counts = (taken.reshape(counts.shape) + hidden) * (taken.reshape(counts.shape) > 0)

    votes = []
    base = 0
    for source, (starts, _), count in zip(sources, found, counts, strict=True):
        if count.any():
            targets = source.shelf.lines_at(starts, count) + clues.distances.repeat(count)
            weights = worth.repeat(count)
            for document in source.hidden:
                first, stop = source.shelf.span(document)
                outside = (targets < first) | (targets >= stop)
                targets, weights = targets[outside], weights[outside]
            votes.append(Votes(targets + base, weights))
        base += source.shelf.size
    return votes


def best_places(sources: Sequence[Source], votes: Sequence[Votes]) -> Iterator[Place]:
    """Of equals, the one in the earlier source comes first."""
    if not votes:
        return
    lines, inverse = np.unique(np.concatenate([each.lines for each in votes]), return_inverse=True)
    scores = np.bincount(inverse, np.concatenate([each.weights for each in votes]))
    best = lines[np.argsort(-scores, kind="stable")[:MAX_PLACES]]
    bases = np.cumsum([0, *(source.shelf.size for source in sources)])
    positions = bases.searchsorted(best, "right") - 1
    for position, line in zip(positions.tolist(), (best - bases[positions]).tolist(), strict=True):
        shelf = sources[position].shelf
        yield Place(shelf, *shelf.locate(line))
