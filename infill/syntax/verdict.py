"""What a check says about a text."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    status: Literal["valid", "incomplete", "invalid", "unchecked"]
    error_at: int | None = None
    """Where in an invalid text it goes wrong."""


VALID = Verdict("valid")
INCOMPLETE = Verdict("incomplete")
UNCHECKED = Verdict("unchecked")
