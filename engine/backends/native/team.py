"""Loads the compiled kernel, and calls it on as many threads as torch is set to use."""

import ctypes
import sys
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue

import torch

from engine.backends.native import build
from engine.backends.native.structs import Team

_calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
_helpers: list[threading.Thread] = []


@cache
def library() -> ctypes.CDLL | None:
    """None if it was not built from today's source, or the processor lacks what it needs."""
    name, able = build.library_name(), torch.cpu.get_capabilities()
    if not name or not all(map(able.get, ("avx2", "fma3", "bmi2"))):
        return None
    try:
        return ctypes.CDLL(str(build.FOLDER / name))
    except OSError:
        return None


@cache
def _give_way() -> ctypes.c_void_p:
    if sys.platform == "win32":
        return ctypes.cast(ctypes.WinDLL("kernel32").SwitchToThread, ctypes.c_void_p)
    return ctypes.cast(ctypes.CDLL(None).sched_yield, ctypes.c_void_p)


def call(name: str, *arguments: object, vnni: bool, threads: int) -> None:
    """Returns when the work is done. A helper that wakes later finds no task, and touches no array."""
    function, team = getattr(library(), name), Team(give_way=_give_way(), vnni=vnni)

    def work() -> None:
        function(ctypes.byref(team), *arguments)

    _helpers[:] = [helper for helper in _helpers if helper.is_alive()]  # none outlives a fork
    while len(_helpers) < threads - 1:
        _helpers.append(threading.Thread(target=_help, name="kernel", daemon=True))
        _helpers[-1].start()
    try:
        for _ in range(threads - 1):
            _calls.put(work)
    finally:  # even on Ctrl-C, or a helper could go on with arrays that have been freed
        work()


def _help() -> None:
    while True:
        _calls.get()()
