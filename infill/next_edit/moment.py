"""What is known at the moment of a request: the edits so far, the cursor, and new errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from infill.next_edit.edit import Edit
from infill.next_edit.place import Rule


class Diagnostic(NamedTuple):
    """An error or a warning of the language's own server, from one line and column to another."""

    start: tuple[int, int]
    end: tuple[int, int]
    message: str


@dataclass(frozen=True)
class Moment:
    edits: Sequence[Edit]
    """The oldest first."""
    key: str | None = None
    """The document that holds the cursor, if there is one."""
    line: int = 0
    column: int | None = None

    @property
    def has_moved(self) -> bool:
        """Whether the cursor has left the lines of the last edit."""
        last = self.edits[-1]
        return last.key != self.key or not last.line <= self.line < max(last.end, last.line + 1)

    def age(self, rule: Rule) -> int:
        """How many edits came after the last that has to do with it."""
        return next((at for at, edit in enumerate(reversed(self.edits)) if rule.accounts_for(edit)), 0)

    @cached_property
    def replaced(self) -> set[str]:
        """The words that edits took out of single lines."""
        return {word for edit in self.edits if len(edit.old) == 1 and edit.new for word in edit.gone}
