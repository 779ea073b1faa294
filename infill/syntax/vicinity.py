"""The few lines around a cursor, which are all that the rules about text look at."""

from dataclasses import dataclass

from infill.languages import language_named

REACH = 4000
LINES = 40
COLUMNS = 500
"""Of the cursor's line, on each side."""


@dataclass(frozen=True)
class Vicinity:
    before: str
    """The cursor's line up to it."""
    after: str
    """The rest of that line."""
    above: tuple[str, ...]
    """Earlier lines that are not blank, in the document's order."""
    below: tuple[str, ...]
    language: str | None

    @property
    def is_markup(self) -> bool:
        return language_named(self.language).is_markup

    @classmethod
    def between(cls, prefix: str, suffix: str, language: str | None) -> "Vicinity":
        start = prefix.rfind("\n", -COLUMNS) + 1 or max(0, len(prefix) - COLUMNS)
        before = prefix[start:]
        # Counted from the line's start, so that they stay the same while someone types on it.
        above = prefix[max(0, start - REACH) : start].split("\n")[start > REACH : -1]
        after, *below = suffix[:REACH].split("\n")
        return cls(
            before,
            after[:COLUMNS],
            tuple(filter(str.strip, above))[-LINES:],
            tuple(filter(str.strip, below))[:LINES],
            language,
        )
