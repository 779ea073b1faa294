"""A workspace's files and open buffers, searched for code like that around a cursor."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from infill.project import disk
from infill.project.buffers import Buffers, OpenFile, family_for, key_of
from infill.project.disk import DiskSegment
from infill.project.disk_view import DiskView, Stamp, stamp_of
from infill.project.exclusions import IGNORE_FILE, Exclusions, Warn
from infill.project.indexer import Indexer
from infill.project.near_lines import REACH, NearLines, Sides
from infill.project.paths import is_uri, real_path
from infill.project.permissions import Permissions
from infill.project.recent_edits import EditedFile, RecentEdit, edit_snippets
from infill.project.retrieval import Retrieval
from infill.project.search import Searcher, SegmentView
from infill.project.secrets import HIDDEN, Scan, SecretParameters, masked, parameters_in, without_hidden_lines
from infill.project.segment import IndexedText, IndexSegment, encoded
from infill.project.walk import MAX_INDEXED_BYTES, is_skipped, read_code
from infill.request import Snippet
from infill.text.languages import is_source
from infill.text.plain import plain, unix_lines

WATCHED = "**/*"
"""What an editor should watch for `Project.files_changed`. Folders count too, so no ending will do."""
_JUDGED = REACH + 8000
"""Characters on each side of a cursor in which credentials are looked for: more than is ever quoted."""


class _CursorLine(NamedTuple):
    """The latest request's retrieval, and all that it rests on."""

    given: object
    key: str
    buffers: list[OpenFile]
    view: DiskView
    retrieval: Retrieval
    known: SecretParameters


class Project:
    """Safe to use from several threads. Nothing is stored outside memory."""

    def __init__(
        self, roots: Sequence[Path], globs: Sequence[str] | None = (), warn: Warn | None = None
    ) -> None:
        """`globs` and `warn` are as for `Exclusions`."""
        self.exclusions = Exclusions(roots, globs, warn)
        self._roots = list(dict.fromkeys(map(real_path, roots)))
        self._permissions = Permissions(self._roots, self.exclusions, self._catch_up)
        self._on_disk: tuple[DiskSegment, ...] = ()
        self._buffers = Buffers()
        self._index_lock = threading.Lock()
        self._indexer: Indexer | None = None
        self._line: _CursorLine | None = None
        # One far part of a document often stays the same from line to line.
        self._own_segment = lru_cache(maxsize=4)(_own_segment)
        self._read = lru_cache(maxsize=16)(_read)

    def index(self, stop: Callable[[], bool] | None = None) -> None:
        """Read the workspace's files. Call it again to catch up with changes on disk."""
        stop = stop or bool
        with self._index_lock:
            closed = [buffer for buffer in self._buffers.newest_first() if buffer.stamp]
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
                self._buffers.drop(closed)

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
        if len(text) > MAX_INDEXED_BYTES or self.exclusions.reason(path, language=language):
            self._buffers.keep(OpenFile(key_of(path), path, None, ""))
        else:
            self._buffers.keep(OpenFile(key_of(path), path, family_for(language, path, text), text))

    def close(self, path: str) -> None:
        if buffer := self._buffers.get(key := key_of(path)):
            self._buffers.drop([buffer])
            # It may have been saved since it was indexed.
            if self._is_indexed(key) and (stamp := stamp_of(key)):
                self._buffers.keep(OpenFile(key, path, buffer.family, read_code(Path(key)) or "", stamp))

    def related(
        self,
        path: str | None,
        prefix: str,
        suffix: str,
        language: str | None = None,
        edits: Sequence[RecentEdit] = (),
    ) -> tuple[Snippet, ...]:
        """Code that may help at the cursor, after the last `edits`. `path`'s own text is not read from disk.

        Each kind comes best first. Only the "typed" ones depend on the cursor's line, so that a model's
        encoding of the others lasts while someone types.
        """
        if self._indexer:
            self._indexer.give_way()
        sides, family = Sides.between(prefix, suffix), family_for(language, path, prefix)
        given = (path, language, family, sides.before, sides.after, self._on_disk)
        line = self._line
        if not (
            line
            and line.given == given
            and line.buffers == self._buffers.newest_first(but=line.key)
            and line.view.is_current()
        ):
            view, key = DiskView(), key_of(path)
            if self.exclusions.reason(path or "untitled:", language=language, view=view):
                return ()
            buffers = self._buffers.newest_first(but=key)
            name_of = partial(self._permissions.name, view, key, family)
            near, known = _masked_near_lines(prefix, suffix, family, self._known(family, buffers))
            far = filter(None, (near.far_above, near.far_below))
            own = [SegmentView(self._own_segment(key, family, text)) for text in far]
            searcher = Searcher([*own, *_views(key, family, buffers, given[-1], name_of)])
            retrieval = Retrieval(searcher, near, key, family, name_of, known)
            line = self._line = _CursorLine(given, key, buffers, view, retrieval, known)
        return (*self._edits(edits, line, family, prefix, suffix), *line.retrieval.snippets(sides.typed))

    def masked(self, path: str | None, text: str, cursor: int, language: str | None = None) -> str:
        """With asterisks for the credentials around a cursor, also those that another file gives away."""
        family = family_for(language, path, text)
        known = self._known(family, self._buffers.newest_first(but=key_of(path)))
        if len(text) > _JUDGED:
            known |= parameters_in(text[max(0, cursor - MAX_INDEXED_BYTES) : cursor + MAX_INDEXED_BYTES])
        start, end = max(0, cursor - _JUDGED), cursor + _JUDGED
        return text[:start] + masked(text[start:end], family, known=known) + text[end:]

    def may_quote(self, source: str, into: str, language: str | None = None) -> bool:
        """Whether text of the document at `source` may be shown or offered in that at `into`."""
        if self.exclusions.reason(into, language=language):
            return False
        key, view = key_of(into), DiskView()
        buffer = self._buffers.get(key)
        family = (buffer and not language and buffer.family) or family_for(language, into, "")
        return key_of(source) == key or self._quotable(source, view, key, family) is not None

    def files_with(
        self, words: Sequence[str], path: str, language: str | None, limit: int
    ) -> list[tuple[str, str]]:
        """The key and text of up to `limit` other documents in `path`'s language that hold all the words.

        Open buffers come first, then the files nearest to `path`.
        """
        if self.exclusions.reason(path, language=language):
            return []
        key, family, view = key_of(path), family_for(language, path, ""), DiskView()
        buffers = self._buffers.newest_first(but=key)
        name_of = partial(self._permissions.name, view, key, family)
        searcher = Searcher(list(_views(key, family, buffers, self._on_disk, name_of)))
        found = sorted(
            searcher.documents_with(words, family),
            key=lambda document: (document.stamp is not None, -document.nearness_to(key)),
        )
        allowed = itertools.islice((document for document in found if name_of(document) is not None), limit)
        return [(document.key, without_hidden_lines(document.text)) for document in allowed]

    def text_of(self, path: str) -> str | None:
        """An open buffer's text, else the file's as it is now. None if it is excluded or unreadable."""
        key = key_of(path)
        buffer = self._buffers.get(key)
        if self.exclusions.reason(path) or (buffer and self.exclusions.reason(buffer.path, buffer.text)):
            return None
        return (plain(buffer.text) or None) if buffer and not buffer.stamp else read_code(Path(key))

    def _known(self, family: str, buffers: Sequence[OpenFile]) -> SecretParameters:
        """The credential parameters of the functions in other files."""
        return SecretParameters().union(
            *(each.indexed.parameters for each in buffers if each.family == family),
            *(each.segment.parameters for each in self._on_disk),
        )

    def _edits(
        self, edits: Sequence[RecentEdit], line: _CursorLine, family: str, prefix: str, suffix: str
    ) -> list[Snippet]:
        """Those away from the cursor's line, so that they stay the same while someone types on it."""
        if not edits:
            return []
        row = unix_lines(prefix).count("\n")
        is_own = {path: key_of(path) == line.key for path in {edit.key for edit in edits}}

        @cache
        def file_of(path: str) -> EditedFile | None:
            if is_own[path]:
                return EditedFile(self._permissions.relative(line.key), plain(prefix + suffix))
            return self._quotable(path, line.view, line.key, family)

        away = [e for e in edits if not (is_own[e.key] and e.line <= row <= e.line + len(e.new))]
        return edit_snippets(away, file_of, family, line.known)

    def _quotable(self, path: str, view: DiskView, into: str, family: str) -> EditedFile | None:
        """Another document as it is now, if it may be quoted in that at `into`."""
        key = key_of(path)
        if (buffer := self._buffers.get(key)) and not buffer.stamp:
            source: IndexedText | None = buffer.indexed
        else:
            stamp = None if is_uri(key) or self.exclusions.reason(path, view=view) else view.stamp(key)
            source = stamp and self._read(key, path, stamp)
        name = source and self._permissions.name(view, into, family, source)
        return EditedFile(name, source.text) if source and isinstance(name, str) else None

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


def _views(
    key: str,
    family: str,
    buffers: Sequence[OpenFile],
    on_disk: Sequence[DiskSegment],
    name_of: Callable[[IndexedText], str | None],
) -> Iterator[SegmentView]:
    """What the disk holds of the document at `key`, or of a buffer, is out of date."""
    related = (each for each in buffers if each.family == family)
    yield from (SegmentView(each.segment) for each in related if name_of(each.indexed) is not None)
    keys = [key, *(buffer.key for buffer in buffers)]
    stale = [files.digests[each] for files in on_disk for each in keys if each in files.digests]
    for files in on_disk:
        hidden = {files.positions[digest] for digest in stale if digest in files.positions}
        yield SegmentView(files.segment, tuple(hidden | files.deleted))


def _masked_near_lines(
    prefix: str, suffix: str, family: str, known: SecretParameters
) -> tuple[NearLines, SecretParameters]:
    """The cursor's document is judged as one text before it is cut. Its definitions join those `known`."""
    above = prefix[-_JUDGED:]
    scan = Scan(above + suffix[:_JUDGED], family, known)
    text = scan.masked(HIDDEN)
    return NearLines.of(Sides.between(text[: len(above)], text[len(above) :])), known | scan.parameters


def _own_segment(key: str, family: str, masked_text: str) -> IndexSegment:
    return IndexSegment([IndexedText(key, key, None, family, encoded(masked_text))])


def _read(key: str, path: str, stamp: Stamp) -> IndexedText | None:
    text = read_code(Path(key))
    return None if text is None else IndexedText.of(key, path, stamp, family_for(None, path, text), text)
