"""To see what a name meant before the user changed it, it is put back wherever they did.

as it is    total = 0       restored    count = 0       The uses that resolve to the same definition
            print(count)                print(count)    in the restored code are those to follow.
"""

import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from infill.languages import Occurrence
from infill.next_edit.changes import Swap, paired_lines
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.edit import Edit
from infill.next_edit.tokens import tokens


@dataclass(frozen=True)
class Spot:
    """Where the user has changed the name."""

    swap: Swap
    start: int
    restored: int
    """Its offset in the restored code."""


class Restored:
    """The code with one old name put back, and the way from its offsets to those of the code as it is."""

    def __init__(self, made: Sequence[Swap], edits: Sequence[Edit], actual: Codebase) -> None:
        self.old, self.new, self.edits, self.actual = made[0].old, made[0].new, edits, actual
        self._growth = len(self.new) - len(self.old)
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        self.spots: list[Spot] = []
        located = {(swap.edit.key, start): swap for swap in made if (start := self._locate(swap)) is not None}
        for (key, start), swap in sorted(located.items(), key=lambda item: item[0]):
            self._starts[key].append(start - self._growth * len(self._starts[key]))
            self.spots.append(Spot(swap, start, self._starts[key][-1]))
        self.codebase = actual.with_documents(
            {
                key: actual.documents[key].with_changes(
                    (start, start + len(self.new), self.old) for its, start in located if its == key
                )
                for key in self._starts
            }
        )

    def is_changed(self, key: str, word: Occurrence) -> bool:
        return word.start in self._starts.get(key, ())

    def now(self, key: str, word: Occurrence) -> Occurrence:
        """A word of the restored code, in the code as it is."""
        start = word.start + self._growth * bisect.bisect_left(self._starts.get(key, []), word.start)
        return self.actual.documents[key].analysis.at(start) or word

    def is_newly_written(self, code: Code, word: Occurrence) -> bool:
        """Whether the user wrote its line, and not from one that had the old name."""
        line = code.line_at(word.start)
        around = [edit for edit in self.edits if edit.key == code.key and edit.line <= line < edit.end]
        return any(
            all(at != line or self.old not in tokens(old) for at, old, _ in paired_lines(edit))
            for edit in around
        )

    def _locate(self, swap: Swap) -> int | None:
        """Its line may have changed again since."""
        code = self.actual.documents[swap.edit.key]
        near = [word.start for word in code.named(self.new) if code.line_at(word.start) == swap.line]
        wanted = code.starts[swap.line] + swap.column if near else 0
        if code.holds(swap.edit):
            return wanted if wanted in near else None
        return min(near, key=lambda start: abs(start - wanted), default=None)
