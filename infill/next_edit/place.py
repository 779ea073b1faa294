"""What the finders have in common: a rule that edits teach, and the places where it would apply."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.offer import NextEdit, Reason
from infill.next_edit.tokens import differing
from infill.text.plain import BOM

MOST_LINES = 40
"""Looked at for each word of a rule, in each file."""


@dataclass(frozen=True)
class Place:
    """`text` for the characters from `start` to `end`: a draft. One that `changes_nothing` awaits a text."""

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
    opening: str = ""
    """What any version of its lines must begin with."""
    hint: str = ""
    """What the model is told about it."""

    @classmethod
    def of_lines(
        cls,
        code: Code,
        rule: "Rule",
        first: int,
        stop: int,
        lines: Sequence[str],
        evidence: Mapping[str, float],
    ) -> "Place":
        """`lines` for those from `first` to `stop`. Either may be none."""
        start, end, text = code.starts[first], code.starts[stop], "".join(line + "\n" for line in lines)
        if end > len(code.text):  # The last line has no end.
            before = not lines and first > 0
            start, end, text = min(start - before, end - 1), end - 1, "\n" * (start == end) + text[:-1]
        return cls(code, rule, start, end, text, evidence).narrowed()

    @property
    def line(self) -> int:
        return self.code.line_at(self.start)

    @cached_property
    def as_edit(self) -> Edit:
        """The whole lines that it changes."""
        code, last = self.code, self.code.line_at(self.end)
        old = tuple(code.lines[self.line : last + 1])
        new = (
            code.text[code.starts[self.line] : self.start]
            + self.text
            + code.text[self.end : code.starts[last + 1] - 1]
        )
        if self.changes_nothing:
            whole = old[: len(old) - (self.end == code.starts[last])]
            return Edit(code.key, self.line, whole, whole)
        edit = Edit(code.key, self.line, old, tuple(new.split("\n")))
        return (
            replace(edit, old=old[:-1], new=edit.new[:-1])
            if self.end == code.starts[last] and old[-1] == edit.new[-1]
            else edit.trimmed()
        )

    @property
    def lines(self) -> range:
        return range(self.as_edit.line, self.as_edit.line + len(self.as_edit.old))

    @property
    def changes_nothing(self) -> bool:
        return self.code.text[self.start : self.end] == self.text

    @property
    def is_written(self) -> bool:
        """By the model, and not drafted by a rule."""
        return "written" in self.evidence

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
    old: str
    new: str
