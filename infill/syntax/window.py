"""The part of a long document that is parsed. Of the rest, only the blocks around that part are kept."""

import re

from infill.syntax.lexing import CLOSING_LINE, depth

REACH = 100_000
"""The most characters parsed on each side of the cursor."""
OUTER_REACH = 4_000_000
"""How far off the headers and closers of the blocks around them are looked for."""

_STEP = REACH // 4
_MAX_OUTER_LINES = 100
_START = re.compile(r"""\n(\n*)([ \t]*)(?=[\w@"'{]|/[/*])(?!(?:else|end|fi|done|case|public:|private:)\b)""")
_DEFINITION = re.compile(r"\n(\n*)([ \t]*)(?=def |class )")
_CODE = r"""(?![\s#*]|/[/*]|--|\w+:$)[^\n]+"""


def last_part(prefix: str, language: str | None) -> str:
    if len(prefix) <= REACH:
        return prefix
    # Rounded, so that the cut stays where it is from one keystroke to the next.
    cut = _seam(prefix, (len(prefix) - REACH) // _STEP * _STEP + _STEP, language)
    headers: list[str] = []
    level = depth(prefix[cut : cut + 200])
    for line in reversed(prefix[max(0, cut - OUTER_REACH) : cut].split("\n")) if level else ():
        if depth(line) < level and re.match(rf"\s*{_CODE}", line):
            headers.append(line[:1000] + "\n")
            # A lone `{`, or `) {`, needs the line that it goes on from.
            level = depth(line) + bool(line.strip() == "{" or CLOSING_LINE.match(line))
            if not level or len(headers) > _MAX_OUTER_LINES:
                break
    return "<?php\n" * (language == "php") + "".join(reversed(headers)) + prefix[cut:]


def first_part(suffix: str, language: str | None) -> str:
    if len(suffix) <= REACH:
        return suffix
    cut = _seam(suffix, len(suffix) - (len(suffix) - REACH) // _STEP * _STEP - 2 * _STEP, language)
    closers: list[str] = []
    level, at = depth(suffix[cut : cut + 200]), cut - 1
    while level and language != "python" and len(closers) < _MAX_OUTER_LINES:
        outer = re.compile(rf"\n((?: {{0,{level - 1}}}|\t{{0,{(level - 1) // 4}}}){_CODE})", re.MULTILINE)
        found = outer.search(suffix, at, cut + OUTER_REACH)
        if not found:
            break
        closers.append(found[1][:1000] + "\n")
        level, at = depth(found[1]) + found[1].rstrip().endswith("{"), found.end()
    return suffix[:cut] + "".join(closers)


def _seam(text: str, start: int, language: str | None) -> int:
    """The line start in the next stretch that most likely lies between two definitions."""
    starts = [*_DEFINITION.finditer(text, start, start + _STEP)] if language == "python" else []
    starts = starts or [*_START.finditer(text, start, start + _STEP)]
    best = min(starts, key=lambda found: (not found[1], len(found[2])), default=None)
    return best.start(2) if best else max(start, text.find("\n", start, start + _STEP) + 1)
