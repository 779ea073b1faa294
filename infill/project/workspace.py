"""A workspace's files and open buffers, searched for code like that around a cursor."""

import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from infill.project import disk
from infill.project.disk import DiskSegment, family_of
from infill.project.disk_view import DiskView, Stamp, stamp_of
from infill.project.exclusions import IGNORE_FILE, Exclusions
from infill.project.indexer import Indexer
from infill.project.near_lines import NearLines, Sides
from infill.project.permissions import Permissions
from infill.project.retrieval import Retrieval
from infill.project.search import Searcher, SegmentView
from infill.project.secrets import holds_private_key
from infill.project.segment import IndexedText, IndexSegment
from infill.project.spellings import is_uri, real_path
from infill.project.walk import MAX_FILE_BYTES, is_skipped, read_code
from infill.request import Snippet
from infill.text.languages import detect, is_source
from infill.text.plain import plain

WATCHED = "**/*"
"""What an editor should watch for `Project.files_changed`. Folders count too, so no ending will do."""
MAX_BUFFERS = 12
"""Only the most recently changed are kept. The others are known by their files."""


@dataclass(frozen=True, eq=False)
class _Buffer:
    key: str
    path: str
    family: str
    text: str = field(repr=False)
    stamp: Stamp | None = None
    """Once it is closed: that of the file, whose text this then is."""

    @cached_property
    def segment(self) -> IndexSegment:
        """Built when another document needs it, so that typing in this one costs nothing."""
        return _segment(self.key, self.path, self.stamp, self.family, plain(self.text))


class _CursorLine(NamedTuple):
    """The latest request's retrieval, and all that it rests on."""

    given: object
    key: str
    buffers: list[_Buffer]
    view: DiskView
    retrieval: Retrieval


class Project:
    """Safe to use from several threads. Nothing is stored outside memory."""

    def __init__(self, roots: Sequence[Path], globs: Sequence[str] | None = ()) -> None:
        """`globs` is as for `Exclusions`."""
        self.exclusions = Exclusions(roots, globs)
        self._roots = list(dict.fromkeys(map(real_path, roots)))
        self._permissions = Permissions(self._roots, self.exclusions, self._catch_up)
        self._on_disk: tuple[DiskSegment, ...] = ()
        self._buffers: dict[str, _Buffer] = {}
        self._buffers_lock = threading.Lock()
        self._index_lock = threading.Lock()
        self._indexer: Indexer | None = None
        self._line: _CursorLine | None = None
        # One far part of a document often stays the same from line to line.
        self._own_segment = lru_cache(maxsize=4)(_segment)

    def index(self, stop: Callable[[], bool] | None = None) -> None:
        """Read the workspace's files. Call it again to catch up with changes on disk."""
        stop = stop or bool
        with self._index_lock:
            with self._buffers_lock:
                closed = [buffer for buffer in self._buffers.values() if buffer.stamp]
            files = disk.stamped_files(self._roots, self.exclusions, stop)
            if self._on_disk:
                stamps = dict(files)
                if stop():
                    return
                self._on_disk = tuple(disk.still_good(self._on_disk, stamps))
                known = {each for segment in self._on_disk for each in segment.stamps.items()}
                files = (each for each in stamps.items() if each not in known)
            for segment in disk.read_segments(files, stop):
                self._on_disk += (segment,)
            if not stop():
                with self._buffers_lock:
                    self._buffers = {key: each for key, each in self._buffers.items() if each not in closed}

    def follow(self) -> None:
        """Index in the background: now, and whenever the disk is found to have changed, until `stop`."""
        self._indexer = self._indexer or Indexer(self.index)
        self._indexer.wake()

    def stop(self) -> None:
        if self._indexer:
            self._indexer.stop()

    def files_changed(self, paths: Iterable[str]) -> None:
        """Files or folders that were created, changed or deleted."""
        view = DiskView()
        if self._indexer and any(self._concerns_index(Path(path), view) for path in paths):
            self._indexer.wake()

    def update(self, path: str, text: str, language: str | None = None) -> None:
        """Note an open buffer's text, which then stands in for its file."""
        if len(text) > MAX_FILE_BYTES or self.exclusions.reason(path, language=language):
            text = ""
        self._keep(_Buffer(_key(path), path, _family(language, path, text), text))

    def close(self, path: str) -> None:
        key = _key(path)
        with self._buffers_lock:
            buffer = self._buffers.pop(key, None)
        # It may have been saved since it was indexed.
        if buffer and self._is_indexed(key) and (stamp := stamp_of(key)):
            self._keep(_Buffer(key, path, buffer.family, read_code(Path(key)) or "", stamp))

    def related(
        self, path: str | None, prefix: str, suffix: str, language: str | None = None
    ) -> tuple[Snippet, ...]:
        """Code that may help at the cursor. `path`'s own text comes from the arguments alone.

        Each kind comes best first. Only the "typed" ones depend on the cursor's line, so that a model's
        encoding of the others lasts while someone types.
        """
        if self._indexer:
            self._indexer.give_way()
        sides, family = Sides.between(prefix, suffix), _family(language, path, prefix)
        given = (path, language, family, sides.before, sides.after, self._on_disk)
        line = self._line
        if not (
            line
            and line.given == given
            and line.buffers == self._other_buffers(line.key)
            and line.view.is_current()
        ):
            view, key = DiskView(), _key(path or "untitled:")
            if self.exclusions.reason(path or "untitled:", language=language, view=view):
                return ()
            near, buffers = NearLines.of(sides), self._other_buffers(key)
            far = filter(None, (near.far_above, near.far_below))
            own = [SegmentView(self._own_segment(key, path or "", None, family, text)) for text in far]
            searcher = Searcher([*own, *_views(key, family, buffers, given[-1])])
            retrieval = Retrieval(searcher, near, key, family, partial(self._permissions.name, view))
            line = self._line = _CursorLine(given, key, buffers, view, retrieval)
        return line.retrieval.snippets(sides.typed)

    def files_with(
        self, words: Sequence[str], path: str, language: str | None, limit: int
    ) -> list[tuple[str, str]]:
        """The key and text of up to `limit` other documents in `path`'s language that hold all the words.

        Open buffers come first, then the files nearest to `path`.
        """
        if self.exclusions.reason(path, language=language):
            return []
        key, family, view = _key(path), _family(language, path, ""), DiskView()
        searcher = Searcher(list(_views(key, family, self._other_buffers(key), self._on_disk)))
        found = sorted(
            searcher.documents_with(words, family),
            key=lambda document: (document.stamp is not None, -document.nearness_to(key)),
        )
        allowed = (document for document in found if self._permissions.name(view, document) is not None)
        return [(document.key, document.data[:-1].decode()) for document in itertools.islice(allowed, limit)]

    def text_of(self, path: str) -> str | None:
        """An open buffer's text, else the file's as it is now. None if it is excluded or unreadable."""
        key = _key(path)
        buffer = self._buffers.get(key)
        if self.exclusions.reason(path) or (buffer and self.exclusions.reason(buffer.path, buffer.text)):
            return None
        return (plain(buffer.text) or None) if buffer and not buffer.stamp else read_code(Path(key))

    def _catch_up(self) -> None:
        if self._indexer:
            self._indexer.wake()

    def _concerns_index(self, path: Path, view: DiskView) -> bool:
        if path.name == IGNORE_FILE:
            return True
        is_folder = path.name == ".gitignore" or not path.is_file()
        if not is_folder and not is_source(path.name):
            return False
        path = real_path(path.parent if path.name == ".gitignore" else path)
        buffer = self._buffers.get(str(path))
        if not is_folder and buffer and not buffer.stamp and self._is_indexed(buffer.key):
            return False  # editors save often, and the buffer stands in until it is closed
        roots = (root for root in self._roots if path.is_relative_to(root))
        return any(not is_skipped(root, path, view, is_folder=is_folder) for root in roots)

    def _is_indexed(self, key: str) -> bool:
        return any(key in each.digests for each in self._on_disk)

    def _keep(self, buffer: _Buffer) -> None:
        with self._buffers_lock:
            self._buffers.pop(buffer.key, None)
            self._buffers[buffer.key] = buffer
            if len(self._buffers) > MAX_BUFFERS:
                del self._buffers[next(iter(self._buffers))]

    def _other_buffers(self, key: str) -> list[_Buffer]:
        with self._buffers_lock:
            return [each for each in reversed(self._buffers.values()) if each.key != key]


def _views(
    key: str, family: str, buffers: Sequence[_Buffer], on_disk: Sequence[DiskSegment]
) -> Iterator[SegmentView]:
    """What the disk holds of the document at `key`, or of a buffer, is out of date."""
    yield from (SegmentView(each.segment) for each in buffers if each.family == family)
    keys = [key, *(buffer.key for buffer in buffers)]
    stale = [files.digests[each] for files in on_disk for each in keys if each in files.digests]
    for files in on_disk:
        hidden = {files.positions[digest] for digest in stale if digest in files.positions}
        yield SegmentView(files.segment, tuple(hidden | files.deleted))


def _segment(key: str, path: str, stamp: Stamp | None, family: str, text: str) -> IndexSegment:
    return IndexSegment([IndexedText.of(key, path, stamp, family, "" if holds_private_key(text) else text)])


def _key(path: str) -> str:
    return path if is_uri(path) else os.fspath(real_path(path))


def _family(language: str | None, path: str | None, text: str) -> str:
    return family_of(detect(language, path, text) or language or Path(path or "").suffix)
