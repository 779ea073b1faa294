"""Where a fill that does not parse can be cut, or how it can be closed, so that something useful is left."""

import re
from collections.abc import Iterator

from infill.syntax.blocks import Blocks
from infill.syntax.lexing import code_only, unmatched
from infill.syntax.pairs import pairs_in
from infill.syntax.vicinity import Vicinity

MAX_CUTS = 3
_BLOCK = re.compile(r"\b(?:function|do|then)\b")
_TOKEN_END = re.compile(r"""\w+|[-+*/%&|^<>=!]+|[)\]}"'`]""")


def closers(near: Vicinity, fill: str) -> list[str]:
    """The ways to close the brackets, elements and blocks that the fill opens. Not strings."""
    opened = [pair for pair in pairs_in(near, near.before + fill).open if pair.at >= len(near.before)]
    if any(pair.inside not in ("code", "text") or pair.loose for pair in opened):
        return []
    text = "".join(pair.closer for pair in reversed(opened))
    word = Blocks.of(near.language).closing_word
    return [text] * bool(text) + [f" {word}{text}"] * bool(word and _BLOCK.search(fill))


def heads_in_line(near: Vicinity, fill: str, error_at: int) -> list[str]:
    """Heads that might join up with the rest of the line: they leave no pair open. The longest first."""
    heads = []
    for end in reversed([found.end() for found in _TOKEN_END.finditer(fill[:error_at])][-6 * MAX_CUTS :]):
        head = fill[:end]
        left = pairs_in(near, near.before + head).unclosed
        # A name without its arguments is seldom what was meant.
        if not any(pair.at >= len(near.before) for pair in left) and not fill.startswith("(", end):
            heads.append(head)
    return heads[:MAX_CUTS]


def whole_lines(fill: str, error_at: int) -> str:
    """The lines before the one with the error."""
    return fill[:error_at].rpartition("\n")[0].rstrip()


def finished_phrases(near: Vicinity, fill: str, error_at: int) -> Iterator[str]:
    """Heads of the fill that stop in the line of the error, with their brackets closed; the longest first."""
    code = code_only(near.before + fill[:error_at], near.language)[len(near.before) :]
    line_start = code.rfind("\n") + 1
    ends = [found.end() for found in re.finditer(r"""[)\]};]|"+|[\w:](?=\s*+\Z)""", code)]
    heads = (fill[:end] for end in reversed(ends[-2 * MAX_CUTS :]) if end > line_start)
    closed = [head for head in heads if not unmatched(head, near.language).openers]
    for head in closed[:MAX_CUTS]:
        # A lone word parses in many languages, and helps nobody.
        if not re.fullmatch(r"\s*+\w+", (near.before + head).rpartition("\n")[2]):
            yield head
