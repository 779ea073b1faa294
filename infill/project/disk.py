"""The index of the files on disk."""

import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from infill.project.exclusions import Exclusions
from infill.project.shelf import Document, Shelf
from infill.project.walk import MAX_FILE_BYTES, read_code, source_files
from infill.text.languages import from_path

MAX_FILES = 20_000
MAX_BYTES = 48 * 2**20
FIRST_SHELF_BYTES, MAX_SHELF_BYTES = 2**19, 2**23
"""Small shelves are ready early, and large ones are quick to search."""
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}

_Stamp = tuple[Path, int, int]


def family_of(language: str) -> str:
    """Code is only quoted within its family of languages."""
    return _FAMILIES.get(language, language)


@dataclass(frozen=True)
class Batch:
    """Some files as they were when they were read."""

    stamps: tuple[_Stamp, ...]
    shelf: Shelf
    digests: dict[str, bytes]
    """By path."""
    positions: dict[bytes, int]
    """By digest: files with the same text share one place on the shelf."""


def read_batches(
    roots: Sequence[Path], exclusions: Exclusions, known: Sequence[Batch], stop: Callable[[], bool]
) -> Iterator[Batch]:
    """The files under `roots`. A `known` batch whose files have not changed is used again."""
    unchanged = {batch.stamps: batch for batch in known}
    for stamps in _groups(_stamps(roots, exclusions, stop)):
        if batch := unchanged.get(stamps) or _read(stamps, stop):
            yield batch


def _stamps(roots: Sequence[Path], exclusions: Exclusions, stop: Callable[[], bool]) -> Iterator[_Stamp]:
    # In turns, so that one huge root does not use up the others' share.
    walks = itertools.zip_longest(*(source_files(root, exclusions, stop) for root in roots))
    seen: set[Path] = set()
    room = MAX_BYTES
    for path in filter(None, itertools.chain.from_iterable(walks)):
        try:
            status = path.stat()
        except OSError:
            continue
        if path not in seen and status.st_size <= MAX_FILE_BYTES:
            seen.add(path)
            room -= status.st_size
            if room < 0 or len(seen) > MAX_FILES:
                return
            yield path, status.st_mtime_ns, status.st_size


def _groups(stamps: Iterator[_Stamp]) -> Iterator[tuple[_Stamp, ...]]:
    group: list[_Stamp] = []
    size, most = 0, FIRST_SHELF_BYTES
    for stamp in stamps:
        group.append(stamp)
        size += stamp[2]
        if size >= most:
            yield tuple(group)
            group, size, most = [], 0, min(4 * most, MAX_SHELF_BYTES)
    yield tuple(group)


def _read(stamps: tuple[_Stamp, ...], stop: Callable[[], bool]) -> Batch | None:
    documents: dict[bytes, Document] = {}
    digests = {}
    for path, _, _ in stamps:
        if stop():
            return None
        if text := read_code(path):
            document = Document.of(str(path), family_of(from_path(path.name) or ""), text)
            digests[document.key] = hashlib.blake2b(document.data, digest_size=12).digest()
            documents.setdefault(digests[document.key], document)
    if not documents:
        return None
    return Batch(stamps, Shelf(list(documents.values())), digests, {d: n for n, d in enumerate(documents)})
