"""An unchanging index of some documents: which lines have a feature, and what those lines say."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from infill.project.features import features

MARGIN = 16
"""Unused line numbers around each document, so that a match near one's edge never points into another."""
_LINE_BITS = np.uint64(32)


@dataclass(frozen=True)
class Document:
    key: str
    """Its real path, or its URI."""
    family: str
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, key: str, family: str, text: str) -> "Document":
        return cls(key, family, text.encode(errors="replace") + b"\n")


class Shelf:
    """Numbers the documents' lines in one sequence, leaving out blank ones."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self._ends = []
        entries = []
        firsts = [MARGIN]
        for document in documents:
            found = features(document.data, document.family)
            entries.append(_entries(found.hashes, found.lines + firsts[-1]))
            self._ends.append(found.ends.astype(np.int32))
            firsts.append(firsts[-1] + len(found.ends) + MARGIN)
        self._firsts = firsts
        self.size = firsts[-1]
        # A feature's hash and a line in one number: sorted, each feature's lines lie together.
        merged = np.concatenate(entries)
        merged.sort()
        distinct = np.ones(len(merged), bool)
        distinct[1:] = merged[1:] != merged[:-1]
        self._entries = merged[distinct]

    def find(
        self, hashes: NDArray[np.uint32], document: int | None = None
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each hash's entries start and how many there are, in the whole shelf or in one document."""
        first, stop = (0, self.size) if document is None else self._firsts[document : document + 2]
        keys = hashes.astype(np.uint64) << _LINE_BITS
        starts = self._entries.searchsorted(keys + np.uint64(first))
        return starts, self._entries.searchsorted(keys + np.uint64(stop)) - starts

    def lines_at(self, starts: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[np.int64]:
        """The lines of those runs of entries, one run after another."""
        totals = counts.cumsum()
        positions = np.arange(totals[-1]) + (starts - totals + counts).repeat(counts)
        entries: NDArray[np.uint64] = self._entries[positions]
        return entries.astype(np.uint32).astype(np.int64)

    def span(self, document: int) -> tuple[int, int]:
        """The numbers of a document's lines, with half of the margin on each side."""
        return self._firsts[document] - MARGIN // 2, self._firsts[document + 1] - MARGIN // 2

    def locate(self, line: int) -> tuple[int, int]:
        """The document that a line number is in or next to, and the line's number within it."""
        document = bisect.bisect_right(self._firsts, line + MARGIN // 2) - 1
        return document, line - self._firsts[document]

    def quote(self, document: int, first: int, stop: int) -> str:
        """Those of the lines that exist, and the blank lines between them."""
        ends = self._ends[document]
        first, stop = max(first, 0), min(stop, len(ends))
        if first >= stop:
            return ""
        data = self.documents[document].data
        return data[data.rfind(b"\n", 0, ends[first]) + 1 : ends[stop - 1] + 1].decode()


def _entries(hashes: NDArray[np.uint32], lines: NDArray[np.intp]) -> NDArray[np.uint64]:
    entries: NDArray[np.uint64] = (hashes.astype(np.uint64) << _LINE_BITS) | lines.astype(np.uint64)
    return entries
