"""An index segment, which never changes: which lines of some documents have a feature, and what they say."""

import bisect
import itertools
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from infill.project.definitions import defined_names, name_hashes
from infill.project.disk_view import Stamp
from infill.project.features import features
from infill.project.secrets import HIDDEN, Scan, SecretParameters, holds_private_key
from infill.project.tables import is_table
from infill.text.languages import is_source

MARGIN = 16
"""Unused line numbers around each document, so that a match near one's edge never points into another."""
_NAME_BYTES = 48
_LINE_BITS = np.uint64(32)
_LEAST_AND_GREATEST = np.array([[0], [2**32 - 1]], np.uint64)


@dataclass(frozen=True, eq=False)
class IndexedText:
    key: str
    """Its real path, or its URI."""
    path: str
    """As the editor or the walk spelled it."""
    stamp: Stamp | None
    """Of the file that it was read from. None for an editor's text."""
    family: str
    data: bytes = field(repr=False)
    """With its credentials masked by `HIDDEN`."""
    parameters: SecretParameters = frozenset()
    """Where the functions that it defines take credentials."""
    is_quotable: bool = True

    @classmethod
    def of(cls, key: str, path: str, stamp: Stamp | None, family: str, text: str) -> "IndexedText":
        """`text` is a whole file, since a line cannot be judged alone."""
        if holds_private_key(text) or is_table(path, family, text, is_program=is_source(path)):
            return cls(key, path, stamp, family, b"\n", is_quotable=False)
        scan = Scan(text, family)
        return cls(key, path, stamp, family, encoded(scan.masked(HIDDEN)), scan.parameters)

    @property
    def text(self) -> str:
        return self.data[:-1].decode()

    def nearness_to(self, key: str) -> int:
        """How many folders the two share, and one more if they are the same document."""
        pairs = zip(self.key.split(os.sep), key.split(os.sep), strict=False)  # noqa: PTH206 (either may be a URI)
        return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))


class IndexSegment:
    """Numbers the documents' lines in one sequence, leaving out blank ones."""

    def __init__(self, documents: Iterable[IndexedText]) -> None:
        self.documents: list[IndexedText] = []
        self._ends: list[NDArray[np.int32]] = []
        entries = [np.zeros(0, np.uint64)]
        owners: list[tuple[bytes, int]] = []
        firsts = [MARGIN]
        for document in documents:
            self.documents.append(document)
            found = features(document.data, document.family)
            entries.append(_entries(found.hashes, found.lines + firsts[-1]))
            names, offsets = defined_names(document.data, document.family)
            defining = found.ends.searchsorted(offsets) + firsts[-1]
            entries.append(_entries(name_hashes(names, document.family), defining))
            *_, folder, file = ["", *document.key.split(os.sep)]  # noqa: PTH206 (it may be a URI)
            modules = (each.encode() for each in (folder, file.partition(".")[0]) if each.isidentifier())
            owners += [(name, len(self._ends)) for name in {*names, *modules} if len(name) <= _NAME_BYTES]
            self._ends.append(found.ends.astype(np.int32))
            firsts.append(firsts[-1] + len(found.ends) + MARGIN)
        owners.sort()
        self._names = np.array([name for name, _ in owners], f"S{_NAME_BYTES}")
        self._owners = np.array([document for _, document in owners], np.int32)
        self._firsts = firsts
        self.parameters = SecretParameters().union(*(document.parameters for document in self.documents))
        self.size = firsts[-1]
        # A feature's hash and a line in one number: sorted, each feature's lines lie together.
        merged = np.concatenate(entries)
        merged.sort()
        distinct = np.ones(len(merged), bool)
        distinct[1:] = merged[1:] != merged[:-1]
        self._entries = merged[distinct]

    def find(self, keys: NDArray[np.uint64], document: int | None = None) -> NDArray[np.intp]:
        """Where each key's entries start and stop, [2, key], in the whole segment or in one document."""
        if document is not None:
            keys = keys[0] + np.array(self._firsts[document : document + 2], np.uint64)[:, None]
        return self._entries.searchsorted(keys)

    def lines_at(self, positions: NDArray[np.intp]) -> NDArray[np.int64]:
        """The lines of those entries."""
        return self._entries[positions].astype(np.uint32).astype(np.int64)

    def documents_at(self, lines: NDArray[np.int64]) -> set[int]:
        return set((np.searchsorted(self._firsts, lines, "right") - 1).tolist())

    def names_from(self, start: bytes, most: int) -> Iterable[tuple[bytes, int]]:
        """The first defined names and modules' names that begin with `start`, each with its document."""
        first, stop = self._names.searchsorted([start, start + b"\xff"]).tolist()
        found = slice(first, min(stop, first + most))
        return zip(self._names[found].tolist(), self._owners[found].tolist(), strict=True)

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


def encoded(text: str) -> bytes:
    """As the index holds a text."""
    return text.encode(errors="replace") + b"\n"


def search_keys(hashes: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """For `IndexSegment.find`: the least and the greatest entry that each hash can have."""
    keys: NDArray[np.uint64] = (hashes.astype(np.uint64) << _LINE_BITS) | _LEAST_AND_GREATEST
    return keys


def _entries(hashes: NDArray[np.uint32], lines: NDArray[np.intp]) -> NDArray[np.uint64]:
    entries: NDArray[np.uint64] = (hashes.astype(np.uint64) << _LINE_BITS) | lines.astype(np.uint64)
    return entries
