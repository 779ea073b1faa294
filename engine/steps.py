"""Work that pauses before each pass of the model, so that several requests can share one. See passes.py."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[None, None, T]


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def in_turn(jobs: Iterable[Steps[T]], width: int) -> Iterator[T]:
    """The jobs' results in order, each as soon as it can be. Up to `width` jobs share their passes."""
    begun: deque[list[T]] = deque()
    running: deque[tuple[Steps[T], list[T]]] = deque()
    waiting, failure = iter(jobs), None
    while True:
        job = None
        # The second bound keeps memory constant behind a slow job.
        if len(running) < width and len(begun) < 4 * width:
            try:
                job = next(waiting, None)
            except Exception as error:  # what was read before it is still done
                waiting, failure = iter(()), error
        if job:
            result: list[T] = []
            begun.append(result)
        elif running:
            job, result = running.popleft()
        elif failure:
            raise failure
        else:
            return
        try:
            next(job)
            running.append((job, result))
        except StopIteration as end:
            result.append(end.value)
        while begun and begun[0]:
            yield begun.popleft()[0]
