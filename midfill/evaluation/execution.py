"""Running a generated program with its test.

The limits contain accidents such as endless loops. They are no sandbox: the program has the user's rights.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

Verdict = Literal["passed", "failed", "out of time", "out of memory"]

# Not 0: a program that calls exit() before its test has not passed it.
_PASSED, _NO_MEMORY = 73, 74
_HARNESS = f"""
import os, random, sys
try:
    import resource
    memory, seconds = map(int, sys.argv[1:])
    for kind, most in ("CORE", 0), ("FSIZE", 2**24), ("CPU", seconds), ("AS", memory):
        resource.setrlimit(getattr(resource, "RLIMIT_" + kind), (most, most))
except (ImportError, ValueError, OSError):
    pass  # Windows has no such limits and macOS refuses the last: the parent watches too.
random.seed(0)
leave = os._exit
try:
    with open("program.py", "rb") as file:
        exec(compile(file.read(), "program.py", "exec"), {{"__name__": "program"}})
except MemoryError:
    leave({_NO_MEMORY})
leave({_PASSED})
"""


@dataclass(frozen=True)
class Limits:
    # CPU time decides, so that a busy machine fails no right program; the clock catches one that sleeps.
    cpu_seconds: float = 3
    seconds: float = 30
    memory_bytes: int = 2**30


def execute(program: str, limits: Limits | None = None) -> Verdict:
    """Run it in a fresh interpreter and an empty folder, with the standard library alone and no input."""
    limits = limits or Limits()
    environment = {"PYTHONHASHSEED": "0"}
    environment |= {
        name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ
    }
    # The child's own CPU limit only matters if this process is killed while it runs.
    arguments = [str(limits.memory_bytes), str(int(limits.cpu_seconds) + 2)]
    with tempfile.TemporaryDirectory(prefix="midfill-", ignore_cleanup_errors=True) as folder:
        Path(folder, "program.py").write_bytes(program.encode(errors="replace"))
        child = subprocess.Popen(
            [sys.executable, "-S", "-P", "-B", "-c", _HARNESS, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            return _watch(child, limits)
        finally:
            _end(child)


def _watch(child: subprocess.Popen[bytes], limits: Limits) -> Verdict:
    deadline = time.monotonic() + limits.seconds
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = child.wait(0.05)
            return "passed" if code == _PASSED else "out of memory" if code == _NO_MEMORY else "failed"
        with contextlib.suppress(psutil.Error):
            # On Windows a virtual environment's python.exe only starts the real one.
            family = [parent := psutil.Process(child.pid), *parent.children(recursive=True)]
            if sum(process.memory_info().rss for process in family) > limits.memory_bytes:
                return "out of memory"
            if sum(sum(process.cpu_times()[:2]) for process in family) > limits.cpu_seconds:
                return "out of time"
        if time.monotonic() > deadline:
            return "out of time"


def _end(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError, psutil.Error):
        if sys.platform != "win32":
            os.killpg(child.pid, signal.SIGKILL)
        elif child.poll() is None:
            for process in psutil.Process(child.pid).children(recursive=True):
                process.kill()
    child.kill()
    child.wait()
