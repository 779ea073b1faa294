"""The one thread that touches the model. It advances the running requests in turn, so they share passes."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import TYPE_CHECKING

from engine.steps import Steps
from infill.request import Result

if TYPE_CHECKING:
    from infill.completer import Completer

Work = Callable[["Completer", Callable[[], bool]], Steps[Result]]
"""Gets the model, and a function that says whether to stop."""


class Full(Exception):
    """There is no room in the queue."""


class Dispatcher:
    def __init__(self, parallel: int, queue: int) -> None:
        self.description: str | None = None
        """None until the model is loaded."""
        self._parallel, self._capacity = parallel, parallel + queue
        self._waiting: deque[tuple[Work, Future[Result]]] = deque()
        self._open: set[Future[Result]] = set()
        self._changed = threading.Condition()
        self._closed = False

    def __len__(self) -> int:
        """The requests that are running or waiting."""
        return len(self._open)

    def submit(self, work: Work) -> Future[Result]:
        """Cancelling the answer stops the work, and frees its place."""
        answer: Future[Result] = Future()
        with self._changed:
            if len(self._open) >= self._capacity:
                raise Full
            self._open.add(answer)
            self._waiting.append((work, answer))
            self._changed.notify()
        answer.add_done_callback(self._forget)
        return answer

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def serve(self, completer: "Completer") -> None:
        """Blocks until `close`. Call it on the thread that loaded the model: another would bring a second
        pool of compute threads, and the two would get in each other's way."""
        self.description = completer.description
        running: deque[tuple[Steps[Result], Future[Result]]] = deque()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: running or self._waiting or self._closed)
                if self._closed:
                    return
                if self._waiting and len(running) < self._parallel:
                    work, answer = self._waiting.popleft()
                    running.appendleft((work(completer, answer.cancelled), answer))
            steps, answer = running.popleft()
            with suppress(InvalidStateError):  # cancelled meanwhile
                try:
                    if answer.cancelled():
                        steps.close()
                    else:
                        next(steps)
                        running.append((steps, answer))
                except StopIteration as end:
                    answer.set_result(end.value)
                except Exception as error:
                    answer.set_exception(error)

    def _forget(self, answer: Future[Result]) -> None:
        with self._changed:
            self._open.discard(answer)
            self._waiting = deque(job for job in self._waiting if job[1] is not answer)
