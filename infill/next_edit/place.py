"""What the finders have in common: a rule that edits teach, and the places where it would apply."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.offer import NextEdit, Reason
from infill.next_edit.tokens import differing
from infill.text.plain import BOM

MOST_LINES = 40
"""Looked at for each word of a rule, in each file."""


@dataclass(frozen=True)
class Place:
    """`text` for the characters from `start` to `end`."""

    code: Code
    rule: "Rule"
    start: int
    end: int
    text: str
    evidence: Mapping[str, float] = field(default_factory=dict)
    """Named signs for it or against it. weights.json says what each is worth, but for these:

    `sure`: the last edit plainly left it undone. `broken`: the code there cannot work as it is.
    `proven`: it is broken, and the code itself says that this mends it.
    `unconfirmed`: it is a member of an unknown type. `suspect`: and no type of the project has it."""
    cursor: int | None = None
    """As in `NextEdit`."""
    pieces: tuple["Place", ...] = ()
    """The changes on one line that it was joined from."""

    @property
    def line(self) -> int:
        return self.code.line_at(self.start)

    @property
    def outcome(self) -> str:
        """The lines that it touches, as they would be."""
        code = self.code
        first, stop = code.starts[self.line], code.starts[code.line_at(self.end) + 1]
        return code.text[first : self.start] + self.text + code.text[self.end : stop]

    @property
    def changes_nothing(self) -> bool:
        """The place is broken, and no mending is known."""
        return self.code.text[self.start : self.end] == self.text

    def touches(self, other: "Place") -> bool:
        return self.code is other.code and self.start <= other.end and other.start <= self.end

    def overlaps(self, other: "Place") -> bool:
        """As `touches`, but a span may start where another ends."""
        return self.touches(other) and (
            self.start == other.start or (self.start < other.end and other.start < self.end)
        )

    def narrowed(self) -> "Place":
        """Without the tokens that stay as they are. Whole lines that come or go stay whole."""
        old = self.code.text[self.start : self.end]
        if self.cursor is not None or not old or not self.text or old == self.text:
            return self
        head, tail = differing(old, self.text)
        text = self.text[head : len(self.text) - tail]
        return replace(self, start=self.start + head, end=self.end - tail, text=text)

    def offer(self, confidence: float) -> NextEdit:
        code = self.code
        start, end = code.point(self.start), code.point(self.end)
        lines = code.lines[start[0] : end[0] + 1]
        if code.bom and not start[0]:
            lines[0] = BOM + lines[0]
            start, end = ((line, index + (not line)) for line, index in (start, end))
        text = self.text.replace("\n", code.line_end)
        cursor = self.cursor and len(self.text[: self.cursor].replace("\n", code.line_end))
        is_proven = bool(self.evidence.get("proven"))
        return NextEdit(
            code.key, start, end, text, tuple(lines), confidence, self.rule.reason, cursor, is_proven
        )


class Rule(ABC):
    reason: Reason
    edits: list[Edit]
    """Those that taught it, the oldest first."""
    words: tuple[str, ...] = ()
    """What another file has to hold for the rule to apply there. None: it stays in its own."""
    is_piece = False
    """Whether a place is a few tokens, of which one line may need several changed."""

    @abstractmethod
    def places(self, code: Code, near: int) -> Iterator[Place]:
        """In a long file, those nearest to the line `near`."""

    def applies_to(self, code: Code) -> bool:
        is_own = any(edit.key == code.key for edit in self.edits)
        return is_own or (bool(self.words) and all(map(code.find, self.words)))

    def accounts_for(self, edit: Edit) -> bool:
        last = self.edits[-1]
        return edit.key == last.key and edit.line <= last.line <= max(edit.line, edit.end - 1)

    def taught_at(self, code: Code, line: int) -> bool:
        return any(edit.key == code.key and edit.line <= line < edit.end for edit in self.edits)


class Renaming(Rule):
    reason = "rename"
    is_piece = True
    old: str
    new: str
