"""Writing a file so that a reader, or a crash, sees all of the old one or all of the new."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Gives a draft's path beside `path`. The draft replaces `path` if the block ends without an error.

    It is a path, not a stream, for writers that set its mode and owner. Each call has a draft of its own,
    since two editor windows may convert the same weights at once.
    """
    # Not boltons' AtomicSaver, which leaves its draft behind when the disk is full (test_files.py shows it).
    draft = path.with_name(f".midfill-{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
