"""What a model is told about lines that may change, and what it answers. Lines come without their ends."""

import math
from dataclasses import KW_ONLY, dataclass

Lines = tuple[str, ...]
RecentEdit = tuple[Lines, Lines]
"""The lines that went, and those that came."""


@dataclass(frozen=True)
class Passage:
    above: Lines
    old: Lines
    """None, where lines may be inserted."""
    below: Lines
    _: KW_ONLY
    edits: tuple[RecentEdit, ...] = ()
    """The most relevant last. They are read first, and not again while others are only added after them."""
    start: str = ""
    """What each version must begin with, indentation included."""
    hint: str = ""
    """One line, such as a diagnostic's message."""
    drafts: tuple[Lines, ...] = ()
    """Versions that the caller has in mind."""


@dataclass(frozen=True)
class Version:
    lines: Lines
    """None, if the old lines are deleted."""
    log_probability: float
    """Among all that the passage could become, itself included."""

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


@dataclass(frozen=True)
class Rewrites:
    stays: Version
    drafts: tuple[Version, ...]
    """One for each of the passage's, in their order."""
    versions: tuple[Version, ...]
    """The likeliest first. Drafts are among them, and the old lines are not."""
