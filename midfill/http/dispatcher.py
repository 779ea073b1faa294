"""Admits requests to the scheduler, as far as the queue has room."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING

from engine.steps import Scheduler, Steps, Stop
from infill.request import Result

if TYPE_CHECKING:
    from infill.completer import Completer

CompletionJob = Callable[["Completer", Stop], Steps[Result]]


class Full(Exception):
    """There is no room in the queue."""


class Dispatcher:
    _completer: "Completer"

    def __init__(self, parallel: int, queue: int) -> None:
        self.description: str | None = None
        """None until the model is loaded."""
        self._scheduler = Scheduler(parallel)
        self._capacity = parallel + queue

    def __len__(self) -> int:
        """The requests that are running or waiting."""
        return len(self._scheduler)

    def submit(self, work: CompletionJob) -> Future[Result]:
        """Call it from one thread. Cancelling the answer stops the work, and frees its place."""
        if len(self._scheduler) >= self._capacity:
            raise Full
        return self._scheduler.submit(lambda stop: work(self._completer, stop))

    def close(self) -> None:
        self._scheduler.close()

    def serve(self, completer: "Completer") -> None:
        """Blocks until `close`. Call it on the thread that loaded the model: another would bring a second
        pool of compute threads, and the two would get in each other's way."""
        self._completer, self.description = completer, completer.description
        self._scheduler.serve()
