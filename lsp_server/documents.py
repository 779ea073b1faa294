"""Our copy of a document, and the one place that converts between LSP positions and text."""

import io
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import to_fs_path, urlparse

from infill.text.surrogates import without_surrogates

ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
"""For each position encoding, its codec and the bytes in a column."""


@dataclass(frozen=True, order=True)
class Point:
    """A place that exists in a document: a line, and an index into that line's string."""

    line: int
    index: int


@dataclass(frozen=True)
class Document:
    """One version of a document. It never changes, so the worker thread may read it."""

    uri: str
    key: str
    """Its name in the project: a file's path, else its URI."""
    language: str
    version: int
    encoding: str
    lines: tuple[str, ...]
    """Each with its line end. The last has none, and may be empty."""

    @classmethod
    def opened(cls, item: types.TextDocumentItem, encoding: str) -> "Document":
        language = getattr(item.language_id, "value", item.language_id)
        return cls(
            item.uri, to_fs_path(item.uri) or item.uri, language, item.version, encoding, _split(item.text)
        )

    @cached_property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def readable(self) -> str:
        """The text, of the same length, as a parser or tokenizer can take it."""
        return without_surrogates(self.text)

    @property
    def line_end(self) -> str:
        return self.lines[0][len(self.lines[0].rstrip("\r\n")) :] or "\n"

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> "Document":
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return replace(self, version=version, lines=_split(change.text))
        start, end = self.span(change.range)
        # The line above is split again too: its "\r" may now meet a "\n".
        first = max(start.line - 1, 0)
        head = "".join(self.lines[first : start.line]) + self.before(start)
        middle = _split(head + change.text + self.lines[end.line][end.index :])
        below = self.lines[end.line + 1 :]
        return replace(
            self, version=version, lines=self.lines[:first] + (middle[:-1] if below else middle) + below
        )

    def removed_by(self, change: types.TextDocumentContentChangeEvent) -> str:
        if isinstance(change, types.TextDocumentContentChangePartial):
            return self.between(*self.span(change.range))
        return self.text

    def is_reloaded_by(self, change: types.TextDocumentContentChangeEvent) -> bool:
        """A client that sends ranges replaces all the lines only for a paste, or for a file that changed."""
        if not isinstance(change, types.TextDocumentContentChangePartial) or len(self.lines) <= 3:
            return False
        start, end = change.range.start, change.range.end
        return start.line == start.character == 0 and self.offset(self.point(end)) == len(self.text)

    def point(self, position: types.Position) -> Point:
        """Past the end of a line or of the document is that end. Inside a character is its start."""
        if position.line >= len(self.lines):
            return Point(len(self.lines) - 1, len(self.lines[-1]))
        codec, width = ENCODINGS[self.encoding]
        head = self.lines[position.line][: position.character].rstrip("\r\n")
        if head.isascii():
            return Point(position.line, len(head))
        # "replace" makes one column of a lone surrogate: half a pair in UTF-16, an illegal byte in UTF-8.
        columns = head.encode(codec, "replace")[: position.character * width]
        return Point(position.line, len(columns.decode(codec, "ignore")))

    def span(self, range: types.Range) -> tuple[Point, Point]:
        start, end = sorted((self.point(range.start), self.point(range.end)))
        return start, end

    def range(self, start: Point, end: Point) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def before(self, point: Point) -> str:
        """Its line up to it."""
        return self.lines[point.line][: point.index]

    def between(self, start: Point, end: Point) -> str:
        lines = "".join(self.lines[start.line : end.line]) + self.before(end)
        return lines[start.index :]

    def offset(self, point: Point) -> int:
        return sum(map(len, self.lines[: point.line])) + point.index

    def point_at(self, offset: int) -> Point:
        lines = _split(self.text[:offset])
        return Point(len(lines) - 1, len(lines[-1]))

    def position(self, point: Point) -> types.Position:
        codec, width = ENCODINGS[self.encoding]
        return types.Position(point.line, len(self.before(point).encode(codec, "replace")) // width)


@lru_cache(maxsize=64)
def path_of(uri: str) -> str:
    """A file's path. Of any other URI, the part that looks like one: `git:/a/.env` is still `.env`."""
    _, _, path, *_ = urlparse(uri)
    return to_fs_path(uri) or (to_fs_path(f"file://{quote(path)}") if path.startswith("/") else path) or uri


def _split(text: str) -> tuple[str, ...]:
    """Breaks only where LSP does. `str.splitlines` also breaks at a form feed, U+2028 and others."""
    lines = io.StringIO(text, newline="").readlines()
    if not lines or lines[-1].endswith(("\r", "\n")):
        lines.append("")
    return tuple(lines)
