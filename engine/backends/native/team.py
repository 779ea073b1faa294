"""Loads the build of the kernel that suits this processor, and calls it on a team of threads."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue

import numpy as np
import psutil
from numpy._core._multiarray_umath import __cpu_features__ as _FEATURES  # type: ignore[import-not-found]

from engine.backends.native import build, matrices
from engine.backends.native.structs import Arrays, Matrix, Team

_calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
_helpers: list[threading.Thread] = []
_chosen_threads = 0


def library() -> ctypes.CDLL | None:
    """None if it was not built from today's source."""
    return _loaded()[0]


def instructions() -> str | None:
    """Which build is in use: avx512, avx2, neon or portable."""
    return _loaded()[1]


@cache
def _loaded() -> tuple[ctypes.CDLL | None, str | None]:
    for each in build.builds():
        if all(map(_has, each.needs)):
            try:
                return ctypes.CDLL(str(build.FOLDER / build.library_name(each))), each.instructions
            except OSError:
                continue
    return None, None


def _has(feature: str) -> bool:
    if sys.platform == "win32" and feature == "ASIMDDP":  # not every numpy asks Windows
        return bool(ctypes.WinDLL("kernel32").IsProcessorFeaturePresent(43))
    return bool(_FEATURES.get(feature))


def set_threads(count: int) -> None:
    """0 chooses."""
    global _chosen_threads
    _chosen_threads = count


def threads() -> int:
    return _chosen_threads or _default_threads()


@cache
def _default_threads() -> int:
    """A pass is bound by memory, not by cores, and the editor needs some too."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return min(cores, max(2, cores // 2), 6)


def call(name: str, *arguments: object, threads: int | None = None) -> None:
    """Returns when the work is done. A helper that wakes later finds no task, and touches no array."""
    function, team = getattr(library(), name), Team(nap=_nap())
    count = threads or _chosen_threads or _default_threads()

    def work() -> None:
        function(ctypes.byref(team), *arguments)

    _helpers[:] = [helper for helper in _helpers if helper.is_alive()]  # none outlives a fork
    while len(_helpers) < count - 1:
        _helpers.append(threading.Thread(target=_help, name="kernel", daemon=True))
        _helpers[-1].start()
    try:
        for _ in range(count - 1):
            _calls.put(work)
    finally:  # even on Ctrl-C, or a helper could go on with arrays that have been freed
        work()


def product(x: matrices.Floats, matrix: Matrix) -> matrices.Floats:
    """[rows, inputs] -> [rows, outputs]"""
    assert x.dtype == np.float32 and x.shape[1:] == (matrix.inputs,)
    out, arrays = np.empty((len(x), matrix.outputs), np.float32), Arrays()
    source, target = ctypes.c_void_p(arrays.hold(x)), ctypes.c_void_p(arrays.hold(out))
    call("product", source, ctypes.byref(arrays.quantized(*x.shape)), ctypes.byref(matrix), target)
    return out


@cache
def _nap() -> ctypes.c_void_p:
    if sys.platform == "win32":  # its shortest sleep is longer than a pass
        return ctypes.cast(ctypes.WinDLL("kernel32").SwitchToThread, ctypes.c_void_p)
    return ctypes.cast(ctypes.CDLL(None).usleep, ctypes.c_void_p)


def _help() -> None:
    while True:
        _calls.get()()
