"""Decides what the one thread that touches the model works on. All of this runs on the main loop.

There is no queue. Each lane holds one job, and a new job displaces the one before it. The first lane that has
a job gets the thread at once: the job that was running is closed, and begins again when its turn is back.
"""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from engine.steps import Scheduler, Steps, Stop

T = TypeVar("T")
Lane = Literal["load", "request", "edit", "idle"]
_LANES: tuple[Lane, ...] = get_args(Lane)


class Superseded(Exception):
    """A newer job took this one's place."""


@dataclass(eq=False)
class _Claim:
    work: Callable[[Stop], Steps[Any]]
    answer: asyncio.Future[Any]
    attempt: Future[Any] | None = None
    """Set while it has the thread."""


class Worker:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lanes: dict[Lane, _Claim] = {}
        self._scheduler = Scheduler(width=1)
        threading.Thread(target=self._scheduler.serve, name="midfill-worker", daemon=True).start()

    def run(self, lane: Lane, work: Callable[[Stop], Steps[T]]) -> asyncio.Future[T]:
        """`work`'s result. Once that is cancelled or fails with `Superseded`, `work` is stopped."""
        self.displace(lane)
        claim = self._lanes[lane] = _Claim(work, self._loop.create_future())
        # A turn later, so that whoever waited has used the result before the next lane begins.
        claim.answer.add_done_callback(lambda _: self._loop.call_soon(self._release, lane, claim))
        self._arrange()
        return claim.answer

    def displace(self, lane: Lane) -> None:
        if claim := self._lanes.get(lane):
            _interrupt(claim)
            if not claim.answer.done():
                claim.answer.set_exception(Superseded())
                claim.answer.exception()  # nobody need be waiting

    def is_busy(self, lane: Lane) -> bool:
        return lane in self._lanes

    def post(self, callback: Callable[[], object]) -> None:
        """Runs `callback` on the main loop. Any thread may call it."""
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(callback)

    def _release(self, lane: Lane, claim: _Claim) -> None:
        _interrupt(claim)
        if self._lanes.get(lane) is claim:
            del self._lanes[lane]
            self._arrange()

    def _arrange(self) -> None:
        claims = [self._lanes[lane] for lane in _LANES if lane in self._lanes]
        for later in claims[1:]:
            _interrupt(later)
        for first in claims[:1]:
            if not first.attempt and not first.answer.done():
                self._begin(first)

    def _begin(self, claim: _Claim) -> None:
        def steps(stop: Stop) -> Steps[Any]:
            try:
                return (yield from claim.work(stop))
            except (Exception, GeneratorExit):
                raise
            except BaseException as error:  # a Rust library's panic must not end the thread
                raise RuntimeError().with_traceback(error.__traceback__) from None

        def settle(attempt: Future[Any]) -> None:
            if claim.attempt is not attempt or claim.answer.done():
                return
            if error := attempt.exception():
                claim.answer.set_exception(error)
            else:
                claim.answer.set_result(attempt.result())

        claim.attempt = self._scheduler.submit(steps)
        claim.attempt.add_done_callback(lambda attempt: self.post(lambda: settle(attempt)))


def _interrupt(claim: _Claim) -> None:
    """An attempt that has just finished is left to give its result."""
    if claim.attempt and claim.attempt.cancel():
        claim.attempt = None
