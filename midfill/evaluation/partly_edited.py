"""A file on its way through a commit's edits: where the cursor goes, and whether an offer is right."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from infill.next_edit import Buffer, History, NextEdit, Recent
from infill.next_edit.edit import Edit
from infill.next_edit.tokens import WORD, differing
from midfill.evaluation.commits import FileChange

_NEARBY = 5
PLACES = range(2, 13)
"""A file is replayed if its commit changed it in so many places."""


@dataclass(frozen=True)
class PartlyEdited:
    """A file after some of its commit's edits."""

    change: FileChange
    edits: list[Edit]
    """All of them, from the top down. Each one's line counts those before it as made."""
    made: int
    lines: list[str]

    @classmethod
    def first(cls, change: FileChange) -> "PartlyEdited":
        edits: list[Edit] = []
        for hunk in change.hunks:
            old, new = (
                change.before[hunk.old.start : hunk.old.stop],
                change.after[hunk.new.start : hunk.new.stop],
            )
            edits += Edit(change.path, hunk.new.start, tuple(old), tuple(new)).by_line()
        return cls(change, edits, 0, change.before)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def after_the_edit(self, key: str) -> Buffer:
        """With the cursor where the last key left it."""
        last = self.edits[self.made - 1]
        old, new = "\n".join(last.old), "\n".join(last.new)
        typed = new[: len(new) - differing(old, new)[1]]
        line = min(last.line + typed.count("\n"), len(self.lines) - 1)
        return Buffer(key, self.text, self.change.language, line, len(typed.rpartition("\n")[2]))

    def at_the_cursor(self, key: str, seed: int) -> Iterator[tuple[Buffer, bool]]:
        """If the next edit rewrites one line: the cursor on that line (True), and on one that stays."""
        coming = self.edits[self.made :]
        if not coming or not len(coming[0].old) == len(coming[0].new) == 1:
            return
        line, last, changing, grown = coming[0].line, self.edits[self.made - 1], set[int](), 0
        for edit in coming:
            changing.update(range(edit.line - grown, edit.line - grown + len(edit.old)))
            grown += len(edit.new) - len(edit.old)
        near = range(max(0, line - _NEARBY), min(len(self.lines), line + _NEARBY + 1))
        staying = [at for at in near if at not in changing and not last.line <= at < last.end]
        staying = [at for at in staying if WORD.search(self.lines[at])]
        dice = random.Random(f"{seed} {self.change.path} {line}")
        for at in [line, *dice.sample(staying, min(1, len(staying)))]:
            yield Buffer(key, self.text, self.change.language, at, 0), at == line

    def following(self, key: str) -> Iterator[tuple["PartlyEdited", Recent]]:
        """After each edit to come, with the history of a document named `key`."""
        history, stage = History(), self
        for made, edit in enumerate(self.edits[self.made :], self.made + 1):
            lines = [*stage.lines[: edit.line], *edit.new, *stage.lines[edit.line + len(edit.old) :]]
            history.record(key, stage.text, "\n".join(lines))
            stage = PartlyEdited(self.change, self.edits, made, lines)
            yield stage, history.recent()

    def given_by(self, offer: NextEdit) -> range:
        """The numbers of the edits to come, one or a run of them, that an offer makes exactly."""
        (first, start), (last, end) = offer.start, offer.end
        middle = (self.lines[first][:start] + offer.text + self.lines[last][end:]).split("\n")
        outcome = [*self.lines[:first], *middle, *self.lines[last + 1 :]]
        behind = 0  # how far the edits that are passed over would move a line
        for number in range(self.made, len(self.edits)):
            lines = list(self.lines)
            for stop, edit in enumerate(self.edits[number : number + PLACES.stop], number + 1):
                lines[edit.line - behind : edit.line - behind + len(edit.old)] = edit.new
                if lines == outcome:
                    return range(number, stop)
            behind += len(self.edits[number].new) - len(self.edits[number].old)
        return range(0)
