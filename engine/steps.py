"""Work that pauses before each pass of the model, and the one scheduler that advances it.

A job is a generator. Jobs that take turns all reach their pauses before any goes on, so they share a pass
(see decoding/passes.py), and a long one, such as reading a context, keeps no other waiting.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
Steps = Generator[None, None, T]
Stop = Callable[[], bool]
"""Says whether the result is no longer wanted. For the stretches of a job that have no pause."""


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


class Scheduler:
    """Any thread may submit jobs; one thread runs them. Up to `width` take turns, and the rest wait."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._waiting: dict[Future[Any], Steps[Any]] = {}
        self._running: deque[tuple[Future[Any], Steps[Any]]] = deque()
        self._unanswered: set[Future[Any]] = set()
        self._changed = threading.Condition()
        self._closed = False

    def __len__(self) -> int:
        """The jobs that are running or waiting."""
        return len(self._unanswered)

    def submit(self, job: Callable[[Stop], Steps[T]]) -> Future[T]:
        """Cancelling the answer frees the job's place at once, and closes it at its next pause."""
        answer: Future[T] = Future()

        def steps() -> Steps[T]:
            return (yield from job(answer.cancelled))

        answer.add_done_callback(self._forget)
        with self._changed:
            self._unanswered.add(answer)
            self._waiting[answer] = steps()
            self._changed.notify()
        return answer

    def step(self) -> None:
        """Takes one job to its next pause: a new one if there is room, else the one whose turn it is."""
        with self._changed:
            if self._waiting and len(self._running) < self._width:
                first = next(iter(self._waiting))
                self._running.appendleft((first, self._waiting.pop(first)))
        if not self._running:
            return
        answer, steps = self._running.popleft()
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                if answer.cancelled():
                    steps.close()
                else:
                    next(steps)
                    self._running.append((answer, steps))
            except StopIteration as end:
                answer.set_result(end.value)
            except Exception as error:
                answer.set_exception(error)

    def serve(self) -> None:
        """Runs jobs as they come, until `close`."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._running or self._waiting or self._closed)
                if self._closed:
                    return
            self.step()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _forget(self, answer: Future[Any]) -> None:
        with self._changed:
            self._unanswered.discard(answer)
            self._waiting.pop(answer, None)


def in_turn(jobs: Iterable[Steps[T]], width: int) -> Iterator[T]:
    """Runs the jobs on this thread, and gives their results in order, each as soon as it can be."""
    scheduler = Scheduler(width)
    answers: deque[Future[T]] = deque()
    waiting, failure = iter(jobs), None
    while True:
        # The second bound keeps memory constant behind a slow job.
        if len(scheduler) < width and len(answers) < 4 * width:
            try:
                if job := next(waiting, None):
                    answers.append(scheduler.submit(lambda _, job=job: job))  # type: ignore[misc]
            except Exception as error:  # what was read before it is still done
                waiting, failure = iter(()), error
        if not answers:
            break
        scheduler.step()
        while answers and answers[0].done():
            yield answers.popleft().result()
    if failure:
        raise failure
