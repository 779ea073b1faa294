"""Keeps the process small and quick by telling glibc's allocator what to expect. Does not import torch."""

import ctypes
import gc
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None


def _set(option: int, value: int) -> None:
    if _GLIBC:
        _GLIBC.mallopt(option, value)


def share_one_heap() -> None:
    """Call it before threads start. With a heap for each, what one frees is of no use to another."""
    _set(_ARENA_MAX, 1)


@contextmanager
def loading() -> Iterator[None]:
    """While it lasts, large blocks come from mmap: on the heap, weights would fragment it for good.

    Afterwards a pass's tensors use the heap, since mapping them anew would cost a fault for each page.
    Contexts are larger still, and are mapped.
    """
    _set(_MMAP_THRESHOLD, 2**17)
    try:
        yield
    finally:
        _set(_MMAP_THRESHOLD, 2**24)
        _set(_TRIM_THRESHOLD, 2**27)
        release_memory()
        gc.freeze()  # or a collection in mid-request would walk through all of torch's objects


def trim_heap() -> None:
    """Gives the system what has been freed. Unlike a collection, it holds no other thread up."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def release_memory() -> None:
    gc.unfreeze()
    gc.collect()
    trim_heap()
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
