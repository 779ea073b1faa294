"""Finding the lines that stand where the cursor's line stands.

Each feature near the cursor votes: one found two lines above the cursor votes for the line two below
each place where it occurs. Rare features and near lines count for more.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from infill.project.features import features, typed_features
from infill.project.near_lines import NearLines
from infill.project.segment import IndexedText, IndexSegment, encoded, search_keys

# Both stay under half of a segment's margin.
LINES_ABOVE, LINES_BELOW = 6, 3
DECAY = 0.55
"""What a line's vote is worth beside that of the line nearer to the cursor."""
BELOW_WEIGHT = 0.7
TYPED_WEIGHT, JUST_TYPED_WEIGHT = 3.0, 10.0
MAX_VOTES = 6000
MAX_VOTES_OF_ONE_FEATURE = 1000
MAX_PLACES = 96
_NAMES_OF_A_SEGMENT = 200
_VOTE_BITS = 20
_Table = NDArray[np.intp]
"""[segment, feature]"""


class SegmentView(NamedTuple):
    segment: IndexSegment
    hidden: tuple[int, ...] = ()
    """Documents whose text here is out of date. They have no part in the result, not even in a count."""


class Hit(NamedTuple):
    segment: IndexSegment
    document: int
    line: int

    @property
    def text(self) -> IndexedText:
        return self.segment.documents[self.document]


class Query(NamedTuple):
    hashes: NDArray[np.uint32]
    distances: NDArray[np.intp]
    """How many lines further down the cursor is."""
    weights: NDArray[np.float64]


class Votes(NamedTuple):
    lines: NDArray[np.int64]
    """Numbered through all the segments."""
    weights: NDArray[np.float64]


NO_VOTES = Votes(np.zeros(0, np.int64), np.zeros(0))


def query_around(near: NearLines, family: str) -> Query:
    above = near.above[-LINES_ABOVE:]
    found = features(encoded("\n".join([*above, *near.below[:LINES_BELOW]])), family)
    distances = len(above) - found.lines - (found.lines >= len(above))
    weights = DECAY ** (np.abs(distances) - 1.0) * np.where(distances > 0, 1, BELOW_WEIGHT)
    return Query(found.hashes, distances, weights)


def query_typed(typed: str, family: str) -> Query:
    last_words = "".join(re.findall(r"\w+\W*", typed)[-2:])
    hashes = typed_features(encoded(typed), family)
    latest = set(typed_features(encoded(last_words), family))
    weights = [JUST_TYPED_WEIGHT if each in latest else TYPED_WEIGHT for each in hashes]
    return Query(np.array(hashes, np.uint32), np.zeros(len(hashes), np.intp), np.array(weights))


class Searcher:
    """Several segments, searched as one."""

    def __init__(self, views: Sequence[SegmentView]) -> None:
        self._views = views
        self._bases = list(itertools.accumulate((view.segment.size for view in views), initial=0))

    def vote(self, query: Query) -> Votes:
        if not self._views or not len(query.hashes):
            return NO_VOTES
        starts, visible, hidden = self._find(query.hashes)
        worth = query.weights / np.sqrt(visible.sum(axis=0) + 1.0)

        # The work is bounded by leaving out the longest lists of lines, which say the least.
        taken = np.minimum(visible, MAX_VOTES_OF_ONE_FEATURE).ravel()
        order = visible.ravel().argsort(kind="stable")
        taken[order[taken[order].cumsum() > MAX_VOTES]] = 0
        counts = (taken.reshape(visible.shape) + hidden) * (taken.reshape(visible.shape) > 0)

        lines, which = self._lines(starts, counts)
        return Votes(lines + query.distances[which], worth[which])

    def places_with(self, hashes: NDArray[np.uint32], most: int) -> list[list[Hit]]:
        """For each feature, the lines that have it; or none, if more than `most` do."""
        places: list[list[Hit]] = [[] for _ in hashes]
        if self._views and len(hashes):
            starts, visible, hidden = self._find(hashes)
            lines, which = self._lines(starts, (visible + hidden) * (visible.sum(axis=0) <= most))
            for line, feature in zip(lines.tolist(), which.tolist(), strict=True):
                places[feature].append(self.place(line))
        return places

    def documents_with(self, words: Sequence[str], family: str) -> Iterator[IndexedText]:
        """Those that hold every one of the words."""
        found = features(encoded("\n".join(words)), family)
        # A word's own hash comes before those of its pair and its stem.
        hashes = found.hashes[np.unique(found.lines, return_index=True)[1]]
        for segment, hidden in self._views if len(hashes) else ():
            runs = (np.arange(start, stop) for start, stop in segment.find(search_keys(hashes)).T)
            shared = set.intersection(*(segment.documents_at(segment.lines_at(run)) for run in runs))
            yield from (segment.documents[document] for document in sorted(shared.difference(hidden)))

    def names_from(self, start: str, family: str) -> Iterator[tuple[str, IndexedText]]:
        for segment, hidden in self._views:
            for name, document in segment.names_from(start.encode(), _NAMES_OF_A_SEGMENT):
                if document not in hidden and segment.documents[document].family == family:
                    yield name.decode(), segment.documents[document]

    def place(self, line: int) -> Hit:
        position = bisect.bisect_right(self._bases, line) - 1
        segment = self._views[position].segment
        return Hit(segment, *segment.locate(line - self._bases[position]))

    def _find(self, hashes: NDArray[np.uint32]) -> tuple[_Table, _Table, _Table]:
        """Where each feature's entries start, how many count, and how many are of hidden documents."""
        keys = search_keys(hashes)
        found = np.array([view.segment.find(keys) for view in self._views])
        hidden = np.zeros_like(found[:, 0])
        for row, view in zip(hidden, self._views, strict=True):
            for document in view.hidden:
                start, stop = view.segment.find(keys, document)
                row += stop - start
        return found[:, 0], found[:, 1] - found[:, 0] - hidden, hidden

    def _lines(self, starts: _Table, counts: _Table) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """The lines of those runs of entries that are not in hidden documents, and the feature of each."""
        runs = np.arange(counts.size).repeat(counts.ravel())
        ends = counts.cumsum()
        positions = np.arange(len(runs)) + (starts.ravel() - ends + counts.ravel())[runs]
        lines, shown = np.empty(len(runs), np.int64), np.ones(len(runs), bool)
        bounds = itertools.pairwise([0, *ends[counts.shape[1] - 1 :: counts.shape[1]].tolist()])
        for view, base, (first, stop) in zip(self._views, self._bases, bounds, strict=False):
            if first < stop:
                found = view.segment.lines_at(positions[first:stop])
                lines[first:stop] = found + base
                for low, high in map(view.segment.span, view.hidden):
                    shown[first:stop] &= (found < low) | (found >= high)
        return lines[shown], runs[shown] % counts.shape[1]


def tally(*votes: Votes) -> Votes:
    """Each line once, in order, with the sum of its votes."""
    lines = np.concatenate([each.lines for each in votes])
    weights = np.concatenate([each.weights for each in votes])
    # Sorting numbers is several times quicker than finding their order, so each carries its position.
    packed = (lines << _VOTE_BITS) | np.arange(len(lines))
    packed.sort()
    lines = packed >> _VOTE_BITS
    is_new = np.ones(len(lines), bool)
    is_new[1:] = lines[1:] != lines[:-1]
    sums = np.bincount(is_new.cumsum() - 1, weights[packed & (1 << _VOTE_BITS) - 1])
    return Votes(lines[is_new], sums.astype(np.float64, copy=False))


def best_lines(totals: Votes) -> list[int]:
    """Of equals, the one in the earlier segment comes first."""
    lines, scores = totals
    if len(lines) > MAX_PLACES:
        leading = scores >= np.partition(scores, -MAX_PLACES)[-MAX_PLACES]
        lines, scores = lines[leading], scores[leading]
    best: list[int] = lines[np.argsort(-scores, kind="stable")[:MAX_PLACES]].tolist()
    return best
