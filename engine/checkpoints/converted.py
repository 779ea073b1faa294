"""Keeps converted weights on disk in their final layout, and maps them, so that all processes share one copy.

Anything here can be made again, so no fault in it is an error: a damaged file is replaced, and a full disk
only costs time and memory. A file is the arrays, an index in JSON, the index's length, and a checksum.
Not safetensors: that writes only what is all in memory, and does not align arrays to cache lines.
"""

import hashlib
import json
import math
import mmap
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from engine.checkpoints.atomic import atomic_write

Named = Iterable[tuple[str, NDArray[Any]]]
_VERSION = 2
_KEPT_MODELS, _KEPT_FOLDERS = 8, 64
_MODEL_BYTES = 20e6
"""A smaller folder, such as a tokenizer's, pushes no model out."""
_CACHE_LINE = 64


def root() -> Path:
    return (
        Path(os.environ.get("MIDFILL_CACHE") or platformdirs.user_cache_path("midfill", False)) / "converted"
    )


class Converted:
    """One set of weights, told from others by `identity`."""

    def __init__(self, identity: object) -> None:
        self._folder = root() / hashlib.sha256(repr((_VERSION, identity)).encode()).hexdigest()[:24]
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._folder.touch()

    def arrays(self, name: str, make: Callable[[], Named]) -> dict[str, NDArray[Any]]:
        """Read-only. If `make` yields them one by one, converting needs no more memory than the largest."""
        path = self._folder / name
        if found := _mapped(path):
            return found
        from filelock import FileLock  # slow to import, and seldom needed

        # Of several editor windows that open at once, one converts.
        with suppress(OSError), FileLock(self._folder / "lock"):  # which makes the folder, if it was dropped
            if not (found := _mapped(path)):
                for left in self._folder.glob(".*.tmp"):  # by a process that was killed
                    left.unlink()
                _write(path, make())
                _drop_least_used()
                found = _mapped(path)
        return found or {key: np.ascontiguousarray(array) for key, array in make()}


def release(array: NDArray[Any]) -> None:
    """Hands a mapped array's pages back to the system's file cache, from where they return when read."""
    base: Any = array
    while isinstance(base, np.ndarray):
        base = base.base
    if sys.platform != "win32" and isinstance(mapping := getattr(base, "obj", None), mmap.mmap):
        start = array.ctypes.data - np.frombuffer(mapping, np.uint8).ctypes.data
        mapping.madvise(mmap.MADV_DONTNEED, start - start % mmap.PAGESIZE, array.nbytes)


def _drop_least_used() -> None:
    with suppress(OSError):
        folders = sorted(root().iterdir(), key=lambda folder: -folder.stat().st_mtime)
        models = [each for each in folders if sum(f.stat().st_size for f in each.iterdir()) > _MODEL_BYTES]
        for folder in {*models[_KEPT_MODELS:], *folders[_KEPT_FOLDERS:]}:
            shutil.rmtree(folder, ignore_errors=True)


def _write(path: Path, arrays: Named) -> None:
    index, checksum = {}, 0
    with atomic_write(path) as draft, draft.open("wb") as file:

        def append(data: bytes) -> int:
            nonlocal checksum
            data += bytes(-len(data) % _CACHE_LINE)
            checksum = (checksum + _checksum(data)) % 2**64
            return file.write(data)

        for key, array in arrays:
            index[key] = file.tell(), array.dtype.str, array.shape
            append(array.tobytes())
        length = append(json.dumps(index).encode())
        file.write(length.to_bytes(8) + checksum.to_bytes(8))


def _mapped(path: Path) -> dict[str, NDArray[Any]] | None:
    with suppress(OSError, ValueError), path.open("rb") as file:
        data = memoryview(mapping := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        body, length, checksum = data[:-16], int.from_bytes(data[-16:-8]), int.from_bytes(data[-8:])
        if _checksum(body) == checksum:
            if sys.platform != "win32":  # the sum read every page, and most of an embedding is never needed
                mapping.madvise(mmap.MADV_DONTNEED)
            index = json.loads(bytes(body[-length:]).rstrip(b"\0"))
            return {
                key: np.frombuffer(body, kind, math.prod(shape), start).reshape(shape)
                for key, (start, kind, shape) in index.items()
            }
    return None


def _checksum(data: bytes | memoryview) -> int:
    """A plain sum finds a torn or zeroed stretch, and is several times quicker than a CRC at each start."""
    return int(np.frombuffer(data, np.uint64).sum())
