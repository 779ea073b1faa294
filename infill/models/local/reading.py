"""The interface between a request and a family's way of reading its context."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from engine.decoding.canvas import Canvas
from engine.steps import Steps
from infill.models.local.config import DecodingConfig
from infill.models.local.gap import Gap
from infill.request import Effort

Purpose = Literal["typing", "filling", "verifying"]
"""Each has contexts of its own, so that nothing displaces what typing needs."""


class CachedReading(Protocol):
    """One gap's context. What has been read of it is kept when a request gives up."""

    @property
    def canvas(self) -> Canvas:
        """Once it is read."""

    @property
    def tokens(self) -> int:
        """How many the model sees."""

    def read(self, in_time: Callable[[], bool]) -> Steps[bool]:
        """False if `in_time`, asked before each step, says no."""

    def read_ahead(self, in_time: Callable[[], bool]) -> Steps[None]:
        """In idle time: all of it, and whatever more the next keys could use."""

    def judging(self) -> Canvas:
        """On which a fill can be scored together with what follows it. `canvas` may be lost."""


class Reader(Protocol):
    description: str
    """How the network runs, for people to read."""
    ends_spans: bool
    """Whether the model has learnt to end a span with a token, rather than by running into the code below."""
    judged_tokens: int
    """How many tokens of the code below tell it whether a given fill joins up."""

    def suited(self, config: DecodingConfig, gap: Gap, effort: Effort) -> DecodingConfig:
        """With what this layout cannot do, or cannot afford, left out."""

    def lend(
        self, gap: Gap, config: DecodingConfig, purpose: Purpose, *, stale: bool
    ) -> AbstractContextManager[CachedReading]:
        """Unless it may be `stale`, what the model sees depends on this request alone."""
