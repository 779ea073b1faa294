"""Indentation and spacing that agree with the document's."""

import re

from infill.syntax.blocks import header_depth, is_header
from infill.syntax.cursor import Cursor
from infill.syntax.lexing import code_only, depth, indentation


def match_indent_style(cursor: Cursor, fill: str) -> str:
    """A file indented with tabs gets no spaces, and one indented with spaces no tabs."""
    if cursor.before.strip() and "\n" not in fill:
        return fill
    indents = [indentation(line) for line in _nearby(cursor) if not line.lstrip().startswith("*")]
    used = set(indents) - {""}
    start = r"(?:\A|(?<=\n))" if not cursor.before.strip() else r"(?<=\n)"
    runs = re.compile(start + r"[ \t]+?(?= \*|[^ \t])")  # a lone space lines up the stars of a block comment
    if used and not any(" " in indent for indent in used):
        step = 2 if any(depth(run) % 4 == 2 for run in runs.findall(fill)) else 4
        return runs.sub(
            lambda run: "\t" * (run[0].count("\t") + run[0].count(" ") // step) or _star(run), fill
        )
    if sum(indent[:1] == "\t" for indent in indents) > sum(indent[:1] == " " for indent in indents):
        # Tabs for the depth, and spaces to line things up.
        return runs.sub(lambda run: run[0].expandtabs(4).replace("    ", "\t"), fill)
    if used and not any("\t" in indent for indent in used) and cursor.language:
        return re.sub(start + r"[ \t]+", lambda run: run[0].replace("\t", _indent_unit(cursor)), fill)
    return fill


def _star(run: re.Match[str]) -> str:
    return " " if run.string.startswith("*", run.end()) else ""


def drop_extra_indent(cursor: Cursor, fill: str) -> str:
    """The user has indented already: more must line up with a neighbour, or be needed by the block."""
    extra = indentation(fill)
    if not extra or not cursor.before or cursor.before.strip():
        return fill
    first, *rest = fill[len(extra) :].split("\n")
    header = header_depth(cursor)
    neighbours = {indentation(line) for line in cursor.above[-1:] + cursor.below[:1]}
    if cursor.before + extra in neighbours and (header is None or depth(cursor.before + extra) > header):
        return fill
    if header is not None and depth(cursor.before) <= header:
        return fill
    if first.startswith("*") and extra == " ":
        return fill
    body = [line for line in rest if line.strip()]
    expected = depth(cursor.before + extra) + is_header(first, cursor.language)
    if body and depth(body[0]) >= expected and all(line.startswith(cursor.before + extra) for line in body):
        rest = [line.removeprefix(extra) for line in rest] if len(extra) > 1 or extra == "\t" else rest
    return "\n".join([first, *rest])


def drop_doubled_space(cursor: Cursor, fill: str) -> str:
    """`x = ` needs no second space, though a string or the gap before a comment may."""
    if not cursor.before.strip() or not cursor.before.endswith(" "):
        return fill
    code = code_only(cursor.before + fill, cursor.language)[len(cursor.before) :].partition("\n")[0]
    return fill.lstrip(" ") if code.startswith(" ") and code.strip() else fill


def drop_trailing_space(cursor: Cursor, fill: str) -> str:
    """Blanks at the end stay only where they set the fill off from text right of the cursor."""
    return fill if cursor.after.strip() else fill.rstrip()


def _nearby(cursor: Cursor) -> tuple[str, ...]:
    return (*cursor.above, cursor.before, *cursor.below)


def _indent_unit(cursor: Cursor) -> str:
    return " " * min((depth(line) for line in _nearby(cursor) if depth(line) > 1), default=4)
