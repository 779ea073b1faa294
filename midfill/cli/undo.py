"""Writing several files all or none, with a record from which the write can be taken back."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from engine.checkpoints.atomic import atomic_write
from engine.errors import MidfillError
from infill.text.files import SourceFile, check_writable, read_source, write_source

RECORD_VERSION = 1
FileUpdate = tuple[SourceFile, str]
"""A file as it was read, and its new text."""


def write(rewrites: Sequence[FileUpdate], root: Path, record: Path) -> None:
    """The record is saved first, so that even a write that is killed halfway can be taken back."""
    files = [
        {
            "path": Path(source.name).resolve().relative_to(root).as_posix(),
            "before": source.text,
            "after_sha256": _digest(source.encode(text)),
        }
        for source, text in rewrites
    ]
    earlier = record.read_bytes() if record.exists() else None
    _save(record, json.dumps({"version": RECORD_VERSION, "files": files}).encode())
    try:
        _write_all(rewrites)
    except BaseException:
        if all(Path(source.name).read_bytes() != source.encode(text) for source, text in rewrites):
            _save(record, earlier)
        raise


def take_back(root: Path, record: Path) -> list[str]:
    """The names of the files that were restored."""
    if not record.exists():
        raise MidfillError("there is no write to take back")
    rewrites = []
    for path, before, after in _files_in(record, root):
        source = read_source(os.path.relpath(path))
        if source.text != before:
            if _digest(source.data) != after:
                raise MidfillError(
                    f"{source.name}: has changed since it was written, so nothing was taken back"
                )
            rewrites.append((source, before))
    _write_all(rewrites)
    record.unlink()
    return [source.name for source, _ in rewrites]


def _write_all(rewrites: Sequence[FileUpdate]) -> None:
    try:
        for source, _ in rewrites:
            check_writable(source.name)
        for source, text in rewrites:
            write_source(source.name, source, text)
    except BaseException as error:
        for source, text in rewrites:
            if Path(source.name).is_file() and Path(source.name).read_bytes() == source.encode(text):
                write_source(source.name, read_source(source.name), source.text)
        if isinstance(error, MidfillError):
            raise MidfillError(f"{error}; no file was changed") from None
        raise


def _files_in(record: Path, root: Path) -> list[tuple[Path, str, str]]:
    try:
        saved = json.loads(record.read_bytes())
        if saved["version"] != RECORD_VERSION:
            raise MidfillError(f"{record}: is from a later version of Midfill")
        return [(root / each["path"], each["before"], each["after_sha256"]) for each in saved["files"]]
    except (ValueError, KeyError, TypeError):
        raise MidfillError(f"{record}: is damaged, so nothing was taken back") from None


def _save(record: Path, data: bytes | None) -> None:
    if data is None:
        record.unlink()
        return
    with atomic_write(record) as draft:
        draft.touch(0o600)  # It holds source code.
        draft.write_bytes(data)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
