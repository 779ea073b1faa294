"""A bounded view of a document around its cursor."""

from dataclasses import dataclass
from typing import NamedTuple

from infill.text.plain import plain, unix_lines, without_bom

REACH = 48_000
"""Characters searched on each side of the cursor's line."""
NEAR_ABOVE, NEAR_BELOW = 20, 8
"""Lines that the model sees anyway, and that are not worth quoting."""
MAX_LINE_CHARACTERS = 240


class Sides(NamedTuple):
    """A document, cut at the cursor's line. Only `typed` changes while someone types on that line."""

    before: str
    typed: str
    after: str

    @classmethod
    def between(cls, prefix: str, suffix: str) -> "Sides":
        start = prefix.rfind("\n") + 1
        start = prefix.rfind("\r", start) + 1 or start
        end = suffix.find("\n") if "\n" in suffix else len(suffix)
        if (earlier := suffix.find("\r", 0, end)) >= 0:
            end = earlier
        # One character more than the reach shows that the outermost line may be cut.
        return cls(
            prefix[max(0, start - REACH - 1) : start],
            without_bom(prefix[max(start, len(prefix) - MAX_LINE_CHARACTERS) :]),
            suffix[end : end + REACH + 1],
        )


@dataclass(frozen=True)
class NearLines:
    """The lines around the cursor's own."""

    far_above: str
    above: list[str]
    below: list[str]
    far_below: str

    @classmethod
    def of(cls, sides: Sides) -> "NearLines":
        before, after = plain(sides.before[-REACH:]), unix_lines(sides.after[:REACH])
        if len(sides.before) > REACH:
            before = before.partition("\n")[2]
        if len(sides.after) > REACH:
            after = after.rpartition("\n")[0]
        above = before.rsplit("\n", NEAR_ABOVE + 1)[:-1]
        below = after.split("\n", NEAR_BELOW + 1)[1:]
        return cls(
            far_above=above.pop(0) if len(above) > NEAR_ABOVE else "",
            far_below=below.pop() if len(below) > NEAR_BELOW else "",
            above=_code(above),
            below=_code(below),
        )


def _code(lines: list[str]) -> list[str]:
    return [line[:MAX_LINE_CHARACTERS] for line in lines if line[:MAX_LINE_CHARACTERS].strip()]
