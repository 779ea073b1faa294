"""Where blocks begin and end. Indentation decides, because the tree at a cursor is usually broken."""

import re
from dataclasses import dataclass, field

from infill.languages import Table
from infill.syntax.lexing import CLOSER_OF, CLOSING_LINE, code_only, depth, line_end, unmatched, written_lines
from infill.syntax.vicinity import Vicinity

_CLAUSE = re.compile(r"\s*(?:else|elif|elsif|elseif|except|catch|finally|rescue|ensure|when|until)\b|\s*\{")
CONTROL = re.compile(
    r"[\s}]*(?:async\s+(?=for|with))?(?:if|else|elif|elsif|elseif|unless|for|foreach|while|until|do|loop|repeat"
    r"|switch|select|match|case|default(?=:)|when|try|begin|except|catch|finally|rescue|ensure|with)\b"
)


@dataclass(frozen=True)
class Blocks(Table):
    key = "blocks"

    header: str = r"\{$"
    """Found in a line that a block's body follows."""
    signature: str = ""
    """Matches the headers of functions and types. By default, all are that do not steer control."""
    ignored_lines: str = r"\s*(?:#|//|/\*|\*|--|\w+:\s*$)"
    """Matches comments, directives and labels, whose indentation says nothing."""
    cut_before: str = ""
    """Matches the starts of lines before which a long file is best cut."""
    by_indentation: bool = False
    """Nothing else ends a block."""
    brackets: str = "()[]{}"
    """Those that always come in pairs."""
    keywords: list[str] = field(default_factory=list)
    """If words come in pairs too: the pattern of those that open, and of those that close."""
    closing_word: str = ""
    semicolons: bool = True
    """Statements usually end with one."""


def is_header(line: str, language: str | None) -> bool:
    """Whether the lines after this one are the body of a block."""
    return bool(re.search(Blocks.of(language).header, code_only(line, language).rstrip()))


def is_signature(header: str, language: str | None) -> bool:
    """Whether a header, or its first line, is that of a function or a type."""
    pattern = Blocks.of(language).signature
    return bool(re.match(pattern, header) if pattern else not CONTROL.match(header))


def header_depth(near: Vicinity) -> int | None:
    """The depth of the block header that comes just before the cursor, if one does."""
    lines = [*near.above, near.before] if near.before.strip() else list(near.above)
    if not lines or not is_header(lines[-1], near.language):
        return None
    # A header of several lines starts where its brackets open.
    for first in reversed(range(len(lines))):
        text = "\n".join(lines[first:])
        if all(text[at] == "}" for at in unmatched(text, near.language).closers):
            return depth(lines[first])
    return depth(lines[-1])


def opens_block(near: Vicinity) -> bool:
    level = None if near.after.strip() else header_depth(near)
    return level is not None and (not near.below or depth(near.below[0]) <= level)


def block_end(near: Vicinity, raw: str) -> int | None:
    text = near.before + raw
    code = code_only(text, near.language)
    level: int | None = None  # Lines no deeper than this are outside.
    own_header = False
    end = brackets = 0
    for found in written_lines(code):
        line = found[0]
        if level is None:
            level, own_header = _outer_level(near, line)
        elif depth(line) <= level and not (own_header and _CLAUSE.match(line)):
            closes = CLOSING_LINE.match(line) and depth(line) == level
            if not brackets and not closes:
                return line_end(text, end) - len(near.before)
            if closes and not is_header(line, near.language) and not unmatched(line, near.language).openers:
                if not own_header and _is_closed_below(near, level):
                    return line_end(text, end) - len(near.before)
                if found.end() < len(code):
                    return found.end() - len(near.before)
        brackets = max(0, brackets + sum(line.count(a) - line.count(b) for a, b in CLOSER_OF.items()))
        end = found.end()
    return None


def _outer_level(near: Vicinity, first_line: str) -> tuple[int, bool]:
    """The depth of the header of the block being written, and whether the first line is that header."""
    level = depth(first_line)
    opens = is_header(first_line, near.language) or bool(unmatched(first_line, near.language).openers)
    defines = opens and not CONTROL.match(first_line) and header_depth(near) is None
    if not level or defines or (opens and near.before.strip()):
        header = header_depth(near) if near.before.strip() else None
        return (level if header is None else header), True
    return next((depth(line) for line in reversed(near.above) if depth(line) < level), level - 1), False


def _is_closed_below(near: Vicinity, level: int) -> bool:
    outer = next((line for line in near.below if depth(line) <= level), "")
    return bool(CLOSING_LINE.match(outer)) and depth(outer) == level
