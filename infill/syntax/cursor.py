"""The few lines around a cursor, which are all that the rules about text look at."""

from dataclasses import dataclass

REACH = 4000
LINES = 40


@dataclass(frozen=True)
class Cursor:
    before: str
    """The cursor's line up to it."""
    after: str
    """The rest of that line."""
    above: tuple[str, ...]
    """Earlier lines that are not blank, in the document's order."""
    below: tuple[str, ...]
    language: str | None

    @classmethod
    def between(cls, prefix: str, suffix: str, language: str | None) -> "Cursor":
        *above, before = prefix[-REACH:].split("\n")
        after, *below = suffix[:REACH].split("\n")
        if len(prefix) > REACH:
            above = above[1:]
        return cls(
            before,
            after,
            tuple(filter(str.strip, above))[-LINES:],
            tuple(filter(str.strip, below))[:LINES],
            language,
        )
