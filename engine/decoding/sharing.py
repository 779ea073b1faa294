"""Decoders that wait at the same time share a pass.

A decoder is a generator, which yields just before it needs a pass. Whoever drives several of them in turn
gets batching, with no threads: the first to go on runs one pass for all that are waiting.
"""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from engine.steps import Steps

Work = TypeVar("Work")
Outcome = TypeVar("Outcome")


class Sharing(Generic[Work, Outcome]):
    def __init__(self, run: Callable[[Sequence[Work]], Sequence[Outcome]]) -> None:
        self._run = run
        self._waiting: list[tuple[Work, list[Outcome]]] = []

    def share(self, work: Work) -> Steps[Outcome]:
        outcome: list[Outcome] = []
        self._waiting.append((work, outcome))
        try:
            yield
        finally:
            self._waiting = [each for each in self._waiting if each[1] is not outcome]
        if not outcome:
            # Should this pass fail, each of the others tries by itself.
            shares, self._waiting = [(work, outcome), *self._waiting], []
            for (_, box), result in zip(shares, self._run([each for each, _ in shares]), strict=True):
                box.append(result)
        return outcome[0]
