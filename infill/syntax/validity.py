"""What validation says about a text."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Validity:
    status: Literal["valid", "incomplete", "invalid", "unchecked"]
    error_at: int | None = None
    """Where in an invalid text it goes wrong."""
    parses: bool = False
    """The parser took all of it. A text may also be valid because the errors around it seem to be old."""


VALID = Validity("valid", parses=True)
SEEMS_VALID = Validity("valid")
INCOMPLETE = Validity("incomplete")
UNCHECKED = Validity("unchecked")
