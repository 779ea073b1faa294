"""An edit as it is offered."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal[
    "rename",
    "repeat",
    "signature",
    "insertion",
    "deletion",
    "removal",
    "sibling",
    "import",
    "error",
    "nearby",
]


@dataclass(frozen=True)
class NextEdit:
    key: str
    """The document's name in the project. It need not be open."""
    start: tuple[int, int]
    """A line, and an index into that line's string."""
    end: tuple[int, int]
    text: str
    """With the document's own line ends."""
    lines: tuple[str, ...]
    """The lines from `start` to `end` as they were read, without their ends."""
    confidence: float
    reason: Reason
    cursor: int | None = None
    """A tab stop: where in `text` the user has to write a value that Midfill does not know."""
    is_proven: bool = False
    """Whether the edits have provably broken this place, and this is what mends it."""
    is_unconfirmed: bool = False
    """It renames a member of an unknown type. That type must have `text`, and lack the old name."""
    remaining: int = 0
    """How many more places like it are known."""
