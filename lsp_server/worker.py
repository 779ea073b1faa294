"""The one thread that touches the model. It has no queue: a new job displaces the one before."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

T = TypeVar("T")
Stop = Callable[[], bool]
Lane = Literal["load", "request", "idle"]
IDLE_AFTER_SECONDS = 0.2
"""Longer than the gap between two keys, so that idle work is seldom in a request's way."""


class Superseded(Exception):
    """A newer job took this one's place."""


@dataclass
class _Job:
    work: Callable[[Stop], object]
    answer: asyncio.Future[Any]
    stopped: threading.Event


class Worker:
    """Holds at most one job a lane. The lanes are served in their order."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._newest: dict[Lane, asyncio.Future[Any]] = {}
        self._waiting: dict[Lane, _Job] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="midfill-worker", daemon=True).start()

    def run(self, lane: Lane, work: Callable[[Stop], T]) -> asyncio.Future[T]:
        """`work`'s result. Once that is cancelled or fails with `Superseded`, `work` is told to stop."""
        self.displace(lane)
        self.displace("idle")
        answer: asyncio.Future[T] = self._loop.create_future()
        stopped = threading.Event()
        answer.add_done_callback(lambda _: stopped.set())
        self._newest[lane] = answer
        with self._changed:
            self._waiting[lane] = _Job(work, answer, stopped)
            self._changed.notify()
        return answer

    def displace(self, lane: Lane) -> None:
        if (older := self._newest.pop(lane, None)) and not older.done():
            older.set_exception(Superseded())

    def post(self, callback: Callable[[], object]) -> None:
        """Runs `callback` on the main loop. Any thread may call it."""
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(callback)

    def _serve(self) -> None:
        while True:
            self._do(self._next())

    def _next(self) -> _Job:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            self._changed.wait_for(lambda: self._waiting.keys() - {"idle"}, IDLE_AFTER_SECONDS)
            return self._waiting.pop(next(lane for lane in get_args(Lane) if lane in self._waiting))

    def _do(self, job: _Job) -> None:
        if job.stopped.is_set():
            return
        try:
            result = job.work(job.stopped.is_set)
        except BaseException as error:
            # A Rust library's panic is no Exception, and a future cannot hold a StopIteration.
            ordinary = isinstance(error, Exception) and not isinstance(error, StopIteration)
            failure = error if ordinary else RuntimeError().with_traceback(error.__traceback__)
            self.post(lambda: None if job.answer.done() else job.answer.set_exception(failure))
        else:
            self.post(lambda: None if job.answer.done() else job.answer.set_result(result))
