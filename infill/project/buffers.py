"""The editor's open documents, each of which stands in for its file."""

import os
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from infill.project.disk import family_of
from infill.project.disk_view import Stamp
from infill.project.paths import is_uri, real_path
from infill.project.segment import IndexedText, IndexSegment
from infill.text.languages import detect
from infill.text.plain import plain

MAX_BUFFERS = 12
"""Only the most recently changed are kept. The others are known by their files."""


def key_of(path: str | None) -> str:
    """One name for a document, however it is spelled: its real path, or its URI."""
    path = path or "untitled:"
    return path if is_uri(path) else os.fspath(real_path(path))


def family_for(language: str | None, path: str | None, text: str) -> str:
    """A language without a grammar is a family of its own."""
    return family_of(detect(language, path, text) or language or Path(path or "").suffix)


@dataclass(frozen=True, eq=False)
class OpenFile:
    key: str
    path: str
    family: str | None
    """None if it is excluded or too large. It then only hides its file."""
    text: str = field(repr=False)
    stamp: Stamp | None = None
    """Once it is closed: that of the file, whose text this then is."""

    @cached_property
    def indexed(self) -> IndexedText:
        """Built when another document needs it, so that typing in this one costs nothing."""
        text = IndexedText.of(self.key, self.path, self.stamp, self.family or "", plain(self.text))
        return replace(text, is_quotable=False) if self.family is None else text

    @cached_property
    def segment(self) -> IndexSegment:
        return IndexSegment([self.indexed])


class Buffers:
    """Safe to use from several threads."""

    def __init__(self) -> None:
        self._by_key: dict[str, OpenFile] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> OpenFile | None:
        return self._by_key.get(key)

    def newest_first(self, but: str = "") -> list[OpenFile]:
        with self._lock:
            return [each for each in reversed(self._by_key.values()) if each.key != but]

    def keep(self, buffer: OpenFile) -> None:
        with self._lock:
            self._by_key.pop(buffer.key, None)
            self._by_key[buffer.key] = buffer
            if len(self._by_key) > MAX_BUFFERS:
                del self._by_key[next(iter(self._by_key))]

    def drop(self, buffers: Collection[OpenFile]) -> None:
        with self._lock:
            self._by_key = {key: each for key, each in self._by_key.items() if each not in buffers}
