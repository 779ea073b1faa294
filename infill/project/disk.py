"""The index of the files on disk."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from infill.languages import language_named
from infill.project.disk_view import Stamp, stamp_of
from infill.project.exclusions import Exclusions
from infill.project.segment import IndexedText, IndexSegment
from infill.project.walk import MAX_INDEXED_BYTES, read_code, source_files
from infill.text.languages import from_path

MAX_FILES = 20_000
MAX_BYTES = 48 * 2**20
FIRST_SEGMENT_BYTES, MAX_SEGMENT_BYTES = 2**19, 2**23
"""Small segments are ready early, and large ones are quick to search."""
MAX_DELETED, MAX_SEGMENTS = 8, 12
"""Each costs every search a little. Past these, segments are read again."""


def family_of(language: str) -> str:
    """Code is only quoted within its family of languages."""
    return language_named(language).family or language


@dataclass(frozen=True, eq=False)
class DiskSegment:
    """Some files as they were when they were read."""

    segment: IndexSegment
    stamps: dict[str, Stamp]
    digests: dict[str, bytes]
    """By path."""
    positions: dict[bytes, int]
    """By digest: files with the same text share one place in the segment."""
    deleted: frozenset[int] = frozenset()
    """The places of files that have changed or gone since."""


def stamped_files(
    roots: Sequence[Path], exclusions: Exclusions, stop: Callable[[], bool]
) -> Iterator[tuple[str, Stamp]]:
    # In turns, so that one huge root does not use up the others' share.
    walks = itertools.zip_longest(*(source_files(root, exclusions, stop) for root in roots))
    seen: set[str] = set()
    room = MAX_BYTES
    for path in map(str, filter(None, itertools.chain.from_iterable(walks))):
        if path not in seen and (stamp := stamp_of(path)) and stamp.size <= MAX_INDEXED_BYTES:
            seen.add(path)
            room -= stamp.size
            if room < 0 or len(seen) > MAX_FILES:
                return
            yield path, stamp


def still_good(known: Sequence[DiskSegment], files: Mapping[str, Stamp]) -> list[DiskSegment]:
    """The segments that are worth keeping, without the files that have changed.

    So saving one file costs reading that one, and not the thousands beside it.
    """
    kept = []
    for each in known:
        documents = enumerate(each.segment.documents)
        deleted = each.deleted | {at for at, text in documents if files.get(text.key) != text.stamp}
        digests = {
            path: digest
            for path, digest in each.digests.items()
            if files.get(path) == each.stamps[path] and each.positions[digest] not in deleted
        }
        stamps = {p: stamp for p, stamp in each.stamps.items() if p in digests or p not in each.digests}
        if digests and len(deleted) <= MAX_DELETED:
            is_whole = len(digests) == len(each.digests)
            kept.append(each if is_whole else replace(each, stamps=stamps, digests=digests, deleted=deleted))
    if len(kept) >= MAX_SEGMENTS:
        smallest = sorted(kept, key=lambda each: each.segment.size)[: 2 + len(kept) - MAX_SEGMENTS]
        kept = [each for each in kept if each not in smallest]
    return kept


def read_segments(files: Iterable[tuple[str, Stamp]], stop: Callable[[], bool]) -> Iterator[DiskSegment]:
    return filter(None, (_read(stamps, stop) for stamps in _groups(files)))


def _groups(files: Iterable[tuple[str, Stamp]]) -> Iterator[dict[str, Stamp]]:
    group: dict[str, Stamp] = {}
    size, most = 0, FIRST_SEGMENT_BYTES
    for path, stamp in files:
        group[path] = stamp
        size += stamp.size
        if size >= most:
            yield group
            group, size, most = {}, 0, min(4 * most, MAX_SEGMENT_BYTES)
    yield group


def _read(stamps: dict[str, Stamp], stop: Callable[[], bool]) -> DiskSegment | None:
    documents: dict[bytes, IndexedText] = {}
    digests = {}
    for path, stamp in stamps.items():
        if stop():
            return None
        if text := read_code(Path(path)):
            document = IndexedText.of(path, path, stamp, family_of(from_path(path) or ""), text)
            digests[path] = hashlib.blake2b(document.data, digest_size=12).digest()
            documents.setdefault(digests[path], document)
    segment = IndexSegment(itertools.takewhile(lambda _: not stop(), documents.values()))
    if not documents or len(segment.documents) < len(documents):
        return None
    return DiskSegment(segment, stamps, digests, {digest: at for at, digest in enumerate(documents)})
