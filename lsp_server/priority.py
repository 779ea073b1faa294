"""Lets work that nobody waits for give way to the editor and the compiler.

Only Linux's batch class suits. A thread cannot take back a higher `nice` value without privilege. And one
that can be starved may be holding the interpreter's lock, or the model, when the next request comes.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def low_priority() -> Iterator[None]:
    """Of the calling thread."""
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        yield
        return
    older = _threads()
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        yield
    finally:
        # Compute threads start on first use, and inherit the class.
        for thread in {0} | (_threads() - older):
            with suppress(OSError):
                os.sched_setscheduler(thread, os.SCHED_OTHER, os.sched_param(0))


def _threads() -> set[int]:
    return {int(task.name) for task in Path("/proc/self/task").iterdir()}
