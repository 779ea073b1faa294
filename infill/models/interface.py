"""The text-level interface between completion and a model: context in, candidates out."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from engine.decoding.trace import Mark
from engine.errors import Stopped
from engine.steps import Steps
from infill.models.context import Context
from infill.models.passage import Passage, Rewrites
from infill.request import Effort

Trace = Callable[[int, list[str | None]], None]
"""Called after each pass with its number and the span's pieces, where None is a mask."""


class Piece(str):
    """A token's text in a trace, and what the pass made of it."""

    mark: Mark = "committed"


@dataclass(frozen=True)
class Candidate:
    text: str
    """Raw: not yet cleaned or validated."""
    score: float = 0.0
    """Higher is better, among the candidates of one request."""
    confidence: float | None = None
    heads: tuple[tuple[int, float], ...] = ()
    """For each token: the length of the text up to its end, and the confidence in that much."""
    masked: tuple[tuple[int, int], ...] = ()
    """In a sketch: where each word starts and ends that is only a guess, and is left to the user."""


@dataclass(frozen=True)
class Proposal:
    candidates: list[Candidate]
    passes: int
    context_tokens: int = 0
    reason: str | None = None
    """Why there is no candidate."""


@dataclass(frozen=True)
class Control:
    """How much work to do, and the questions that a model may ask while it does it."""

    effort: Effort
    context_tokens: int | None
    steps: int | None
    min_confidence: float
    fault: Callable[[str], int | None]
    """Where a text goes wrong, or None if it can be offered."""
    enough: Callable[[str], bool]
    """Whether a text of several lines has run past its natural end."""
    stop: Callable[[], bool]
    """The answer is no longer wanted: raise `Stopped`."""
    overdue: Callable[[], bool]
    """Time is up: return what there is."""
    trace: Trace | None = None
    max_tokens: int | None = None
    stale: bool = False
    """Speed matters more than a context that is up to date, or the same answer every time."""
    seconds_left: Callable[[], float] = lambda: math.inf
    """Until it is overdue."""

    def in_time(self) -> bool:
        """Asked before each step of work. Raises `Stopped` if the answer is no longer wanted."""
        if self.stop():
            raise Stopped
        return not self.overdue()


class Model(Protocol):
    description: str

    def propose(self, context: Context, control: Control) -> Steps[Proposal]: ...

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        """Read the context ahead of time. False if this model does nothing until it is asked."""


@runtime_checkable
class Rewriter(Protocol):
    """A model that can also edit. Nobody asks for an edit, so a remote model is none."""

    def rewrite(self, passage: Passage, control: Control, count: int) -> Steps[Rewrites | None]:
        """The `count` likeliest versions that reach `min_confidence`. None if it has no opinion."""


@runtime_checkable
class Refiller(Protocol):
    """A model that can tell which part of a given text is doubtful."""

    def refill(self, context: Context, control: Control, old: str) -> Steps[list[str]]:
        """Versions of the text in the gap that differ from it in one place, the likeliest first."""
