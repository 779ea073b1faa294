"""The lines far from a cursor that still say much about it: imports, and the signatures around it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from infill.syntax.blocks import CONTROL, Blocks, is_header, is_signature
from infill.syntax.imports import ImportSyntax
from infill.syntax.lexing import CLOSING_LINE, depth, unmatched

IMPORT_REACH = 32_000
SIGNATURE_REACH = 400_000
MAX_IMPORT_LINES = 80
MAX_SIGNATURE_LINES = 12
MAX_LINE = 400


def outline(prefix: str, suffix: str, language: str | None) -> list[tuple[int, str]]:
    """Each line with its number from 0, in order."""
    start = prefix.rfind("\n") + 1
    level = depth(prefix[start : start + MAX_LINE])
    if start == len(prefix):
        # Nothing is indented yet: the cursor is as deep as the lines around it allow.
        previous = prefix[-SIGNATURE_REACH:].rstrip().rpartition("\n")[2][:MAX_LINE]
        following = suffix[:MAX_LINE].lstrip("\n")
        level = max(depth(following), depth(previous) + is_header(previous, language))
    return [*_outline(prefix[:start], level, language)]


@lru_cache(maxsize=2)
def _outline(above: str, level: int, language: str | None) -> list[tuple[int, str]]:
    """Kept while someone types on the line below."""
    top = above[: above.rfind("\n", 0, IMPORT_REACH) + 1]
    found = dict(_imports(top, language)) | dict(_signatures(above, level, language))
    return sorted((number, line) for number, line in found.items() if len(line) <= MAX_LINE)


@lru_cache(maxsize=2)
def _imports(top: str, language: str | None) -> list[tuple[int, str]]:
    start = re.compile(ImportSyntax.of(language).start)
    found: list[tuple[int, str]] = []
    brackets = 0
    for number, line in enumerate(top.split("\n")[:-1]):
        if line.strip() and (brackets > 0 or start.match(line[:MAX_LINE])):
            found.append((number, line))
            left = unmatched(line, language)
            brackets = max(0, brackets + len(left.openers) - len(left.closers))
    return found[:MAX_IMPORT_LINES]


def _signatures(above: str, level: int, language: str | None) -> Iterator[tuple[int, str]]:
    blocks = Blocks.of(language)
    lines = above[-SIGNATURE_REACH:].split("\n")[:-1]
    first = above.count("\n") - len(lines)
    last = None  # The line that ends a header of several, such as `) -> int:` or a lone `{`.
    for index in reversed(range(len(lines))):
        line = lines[index]
        if not level:
            return
        if (
            depth(line) >= level
            or not line.strip()
            or len(line) > MAX_LINE
            or re.match(blocks.ignored_lines, line)
        ):
            continue
        if line.strip() == "{" or (CLOSING_LINE.match(line) and not CONTROL.match(line)):
            last = index
            level = depth(line) + 1
            continue
        end = _header_end(lines, index, language) if last is None else last
        if last is None and not is_header(lines[end][:MAX_LINE], language):
            continue
        level, last = depth(line), None
        if is_signature(line, language):
            for at in range(index, min(end + 1, index + MAX_SIGNATURE_LINES)):
                yield first + at, lines[at]


def _header_end(lines: list[str], start: int, language: str | None) -> int:
    """The line on which the round brackets of `lines[start]` close."""
    brackets = 0
    for at in range(start, min(len(lines), start + 3 * MAX_SIGNATURE_LINES)):
        brackets += lines[at].count("(") - lines[at].count(")")
        if brackets <= 0 or (at == start and is_header(lines[at], language)):
            return at
    return start
