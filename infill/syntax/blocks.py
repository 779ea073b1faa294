"""Where blocks begin and end. Indentation decides, because the tree at a cursor is usually broken."""

import re

from infill.syntax.lexing import CLOSER_OF, CLOSING_LINE, MARKUP, code_only, depth, unmatched, written_lines
from infill.syntax.vicinity import Vicinity

_HEADERS = {
    "python": r":$",
    "ruby": r"^\s*(?:def|class|module|if|elsif|else|unless|while|until|for|case|when|begin|rescue|ensure)\b"
    r"(?!.*\bend$)|(?:\bdo|\{)(?:\s*\|[^|]*\|)?$",
    "lua": r"(?:\b(?:then|do|else|repeat)|\bfunction\b[\w.: ]*\([^()]*\)|\{)$",
    "bash": r"(?:\b(?:then|do|else|in)|\{)$",
    **dict.fromkeys((None, "yaml", "toml", "sql", *MARKUP), r"(?:[{:]|\b(?:do|then))$"),
}
_CLAUSE = re.compile(r"\s*(?:else|elif|elsif|elseif|except|catch|finally|rescue|ensure|when|until)\b|\s*\{")
CONTROL = re.compile(
    r"[\s}]*(?:async\s+(?=for|with))?(?:if|else|elif|elsif|elseif|unless|for|foreach|while|until|do|loop|repeat"
    r"|switch|select|match|case|default(?=:)|when|try|begin|except|catch|finally|rescue|ensure|with)\b"
)


def is_header(line: str, language: str | None) -> bool:
    """Whether the lines after this one are the body of a block."""
    return bool(re.search(_HEADERS.get(language, r"\{$"), code_only(line, language).rstrip()))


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
                return _line_end(text, end) - len(near.before)
            if closes and not is_header(line, near.language) and not unmatched(line, near.language).openers:
                if not own_header and _is_closed_below(near, level):
                    return _line_end(text, end) - len(near.before)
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


def _line_end(text: str, offset: int) -> int:
    return text.find("\n", offset) % (len(text) + 1)
