"""A bounded view of a document around its cursor."""

from dataclasses import dataclass

from infill.project.walk import unix_lines

REACH = 48_000
"""Characters searched on each side of the cursor's line."""
NEAR_ABOVE, NEAR_BELOW = 20, 8
"""Lines that the model sees anyway, and that are not worth quoting."""
MAX_LINE_CHARACTERS = 240


@dataclass(frozen=True)
class Cursor:
    """Only `typed` changes while someone types on the line."""

    far_above: str
    above: list[str]
    typed: str
    below: list[str]
    far_below: str

    @classmethod
    def between(cls, prefix: str, suffix: str) -> "Cursor":
        start = prefix.rfind("\n") + 1
        start = prefix.rfind("\r", start) + 1 or start
        end = suffix.find("\n") if "\n" in suffix else len(suffix)
        if (earlier := suffix.find("\r", 0, end)) >= 0:
            end = earlier
        before = unix_lines(prefix[max(0, start - REACH) : start]).removeprefix("\ufeff")
        after = unix_lines(suffix[end : end + REACH])
        if start > REACH:
            before = before.partition("\n")[2]
        if len(suffix) > end + REACH:
            after = after.rpartition("\n")[0]
        above = before.rsplit("\n", NEAR_ABOVE + 1)[:-1]
        below = after.split("\n", NEAR_BELOW + 1)[1:]
        return cls(
            far_above=above.pop(0) if len(above) > NEAR_ABOVE else "",
            far_below=below.pop() if len(below) > NEAR_BELOW else "",
            above=_code(above),
            below=_code(below),
            typed=prefix[max(start, len(prefix) - MAX_LINE_CHARACTERS) :].removeprefix("\ufeff"),
        )


def _code(lines: list[str]) -> list[str]:
    return [line[:MAX_LINE_CHARACTERS] for line in lines if line[:MAX_LINE_CHARACTERS].strip()]
