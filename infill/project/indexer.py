"""Indexing in the background, out of the way of typing and of the user's other programs."""

import contextlib
import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable

from engine.backends.memory import trim_heap

SETTLE_SECONDS = 0.3
"""Changes come in bursts, as in a `git checkout`, and one walk serves a whole burst."""
GIVE_WAY_SECONDS = 0.1
_NICENESS = 10
"""Not the lowest priority: a thread that is never run could keep Python's lock from the others."""


class Indexer:
    """Its thread lasts only while there is work."""

    def __init__(self, index: Callable[[Callable[[], bool]], None]) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_wanted = False
        self._stopped = threading.Event()
        self._busy_until = 0.0

    def wake(self) -> None:
        with self._lock:
            self._is_wanted = True
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="midfill-index", daemon=True)
                self._thread.start()

    def give_way(self) -> None:
        """A request has begun."""
        self._busy_until = time.monotonic() + GIVE_WAY_SECONDS

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        _lower_priority()
        try:
            while self._take_work():
                self._index(self._pause)
                trim_heap()  # building a segment takes twice its size
                self._stopped.wait(SETTLE_SECONDS)
        except BaseException:
            self._thread = None
            raise

    def _take_work(self) -> bool:
        with self._lock:
            is_wanted, self._is_wanted = self._is_wanted and not self._stopped.is_set(), False
            if not is_wanted:
                self._thread = None
            return is_wanted

    def _pause(self) -> bool:
        """Waits for a request under way. True if the index is no longer wanted."""
        left = self._busy_until - time.monotonic()
        return self._stopped.wait(left) if left > 0 else self._stopped.is_set()


def _lower_priority() -> None:
    """Of this thread alone."""
    with contextlib.suppress(OSError):
        if sys.platform == "linux":
            os.nice(_NICENESS)
        elif sys.platform == "darwin":
            ctypes.CDLL(None).pthread_set_qos_class_self_np(0x11, 0)  # QOS_CLASS_UTILITY
        elif sys.platform == "win32":
            ctypes.windll.kernel32.SetThreadPriority(ctypes.c_void_p(-2), -1)  # this thread: below normal
