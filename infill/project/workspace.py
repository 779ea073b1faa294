"""A workspace's files and open buffers, searched for code like that around a cursor."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from infill.project import search
from infill.project.cursor import Cursor
from infill.project.disk import Batch, family_of, read_batches
from infill.project.exclusions import Exclusions, is_uri, real_path
from infill.project.quoting import Quoter
from infill.project.search import Source
from infill.project.secrets import holds_private_key
from infill.project.shelf import Document, Shelf
from infill.project.walk import MAX_FILE_BYTES, read_code, unix_lines
from infill.request import Snippet
from infill.text.languages import detect

MAX_BUFFERS = 12
"""Only the most recently changed are kept. The others are known by their files."""
STEADY_SNIPPETS, STEADY_LINES_AFTER = 2, 2
OTHER_SNIPPETS, OTHER_LINES_AFTER = 14, 6


@dataclass(frozen=True, eq=False)
class _Buffer:
    key: str
    family: str
    text: str = field(repr=False)
    is_open: bool = True

    @cached_property
    def shelf(self) -> Shelf:
        """Built when another document needs it, so that typing in this one costs nothing."""
        return _shelve(self.key, self.family, unix_lines(self.text).removeprefix("\ufeff"))


class Project:
    """Safe to use from several threads. Nothing is stored outside memory."""

    def __init__(self, roots: Sequence[Path], globs: Sequence[str] = ()) -> None:
        self.exclusions = Exclusions(roots, globs)
        self._roots = list(dict.fromkeys(map(real_path, roots)))
        self._root_prefixes = [str(root).rstrip(os.sep) + os.sep for root in self._roots]
        self._batches: tuple[Batch, ...] = ()
        self._buffers: dict[str, _Buffer] = {}
        self._buffers_lock = threading.Lock()
        self._index_lock = threading.Lock()
        # The far parts of a document stay the same while someone types on one line.
        self._own_shelf = lru_cache(maxsize=4)(_shelve)

    def index(self, stop: Callable[[], bool] | None = None) -> None:
        """Read the workspace's files. Call it again to catch up with changes on disk."""
        stop = stop or (lambda: False)
        with self._index_lock:
            with self._buffers_lock:
                closed = [buffer for buffer in self._buffers.values() if not buffer.is_open]
            fresh: tuple[Batch, ...] = ()
            for batch in read_batches(self._roots, self.exclusions, self._batches, stop):
                fresh += (batch,)
                self._batches = fresh + self._batches[len(fresh) :]
            if not stop():
                self._batches = fresh
                with self._buffers_lock:
                    self._buffers = {key: each for key, each in self._buffers.items() if each not in closed}

    def update(self, path: str, text: str, language: str | None = None) -> None:
        """Note an open buffer's text, which then stands in for its file."""
        key = _key(path)
        if len(text) > MAX_FILE_BYTES or self.exclusions.reason(path, language=language):
            text = ""
        self._keep(_Buffer(key, _family(language, path, text), text))

    def close(self, path: str) -> None:
        key = _key(path)
        with self._buffers_lock:
            buffer = self._buffers.pop(key, None)
        # It may have been saved since it was indexed.
        if buffer and any(key in batch.digests for batch in self._batches):
            self._keep(_Buffer(key, buffer.family, read_code(Path(key)) or "", is_open=False))

    def related(
        self, path: str | None, prefix: str, suffix: str, language: str | None = None
    ) -> tuple[Snippet, ...]:
        """Code like that around the cursor, the best first. `path`'s own text comes from the arguments alone.

        The first two are short, and do not depend on the cursor's line, so that a model's encoding of them
        lasts while someone types. Where there are not two such, empty snippets keep their places.
        """
        if self.exclusions.reason(path or "untitled:", language=language):
            return ()
        cursor = Cursor.between(prefix, suffix)
        family = _family(language, path, prefix)
        sources = self._sources(_key(path) if path else "", family, cursor)
        quoter = Quoter(cache(partial(self._name, self.exclusions.snapshot())))
        votes = search.vote(sources, search.clues_around(cursor, family))
        steady = quoter.quote(search.best_places(sources, votes), STEADY_SNIPPETS, STEADY_LINES_AFTER)
        votes += search.vote(sources, search.clues_typed(cursor, family))
        others = quoter.quote(search.best_places(sources, votes), OTHER_SNIPPETS, OTHER_LINES_AFTER)
        padding = [Snippet("", "")] * (STEADY_SNIPPETS - len(steady)) if others else []
        return (*steady, *padding, *others)

    def _name(self, is_excluded: Callable[[str], bool], key: str) -> str | None:
        """None for a document that has been excluded since it was read."""
        if not key or is_uri(key):
            return None if key and self.exclusions.reason(key) else key
        if is_excluded(key):
            return None
        root = next((root for root in self._root_prefixes if key.startswith(root)), None)
        return key.removeprefix(root).replace(os.sep, "/") if root else Path(key).name

    def _keep(self, buffer: _Buffer) -> None:
        with self._buffers_lock:
            self._buffers.pop(buffer.key, None)
            self._buffers[buffer.key] = buffer
            if len(self._buffers) > MAX_BUFFERS:
                del self._buffers[next(iter(self._buffers))]

    def _sources(self, key: str, family: str, cursor: Cursor) -> list[Source]:
        with self._buffers_lock:
            buffers = [each for each in reversed(self._buffers.values()) if each.key != key]
        batches = self._batches
        sources = [
            Source(self._own_shelf(key, family, text))
            for text in (cursor.far_above, cursor.far_below)
            if text
        ]
        sources += [Source(each.shelf) for each in buffers if each.family == family]
        keys = [key, *(buffer.key for buffer in buffers)]
        stale = [batch.digests[each] for batch in batches for each in keys if each in batch.digests]
        for batch in batches:
            hidden = {batch.positions[digest] for digest in stale if digest in batch.positions}
            sources.append(Source(batch.shelf, tuple(hidden)))
        return sources


def _shelve(key: str, family: str, text: str) -> Shelf:
    return Shelf([Document.of(key, family, "" if holds_private_key(text) else text)])


def _key(path: str) -> str:
    return path if is_uri(path) else str(real_path(path))


def _family(language: str | None, path: str | None, text: str) -> str:
    return family_of(detect(language, path, text) or language or Path(path or "").suffix)
