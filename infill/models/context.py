"""What a model is told about a cursor. Its size does not depend on the document's."""

import re
from dataclasses import dataclass

from infill.cleanup.vetting import Site
from infill.request import Request, Snippet

_BEFORE, _AFTER = 16_000, 6_000
"""Characters; about what the largest token budget can hold."""
_AUTO_CLOSED = re.compile(r"""[ \t)\]}>"'`;:,]+(?=\n|\Z)""")


@dataclass(frozen=True)
class Context:
    before: str
    after: str
    multiline: bool
    outline: tuple[tuple[int, str], ...] = ()
    """Imports and enclosing signatures: how many lines above the cursor each is, and its text."""
    related: tuple[Snippet, ...] = ()
    language: str | None = None
    unfinished: bool = False
    """Someone at the keyboard can finish a start. A file that is filled in must come out whole."""
    open_ended: bool = False
    """Several lines are allowed, but nothing says that they are wanted."""
    several_lines: bool = False
    """A block was asked for by name."""
    names: tuple[str, ...] = ()
    """If any, the word at the cursor must become one of these."""
    single_line: bool = False
    """A line was asked for by name, so that not even a model that is sure may go on."""


def gather(request: Request, site: Site, language: str | None = None) -> Context:
    prefix, suffix = request.prefix, request.suffix
    row = prefix.count("\n")
    outline = tuple((row - line, text) for line, text in site.outline() if line < row)
    after = suffix[:_AFTER].rstrip() + "\n"  # how a file ends must not change the fill
    if request.may_cover and (closed := _AUTO_CLOSED.match(after)):
        # The editor put these here, and the line may well go on past them.
        after = after[closed.end() :]
    line_start = max(prefix.rfind("\n"), len(prefix) - _BEFORE)
    unfinished = request.unfinished or request.automatic or request.may_cover
    block = request.span == "block" or (request.span == "auto" and site.opens_block())
    # In an editor, the code below is seldom finished. In a file with a gap, it tells the model where to stop.
    open_ended = request.span == "auto" and not (block or unfinished) and bool(after.strip())
    return Context(
        prefix[max(0, line_start - _BEFORE) :],
        after,
        block or open_ended,
        outline,
        request.related,
        language,
        unfinished,
        open_ended,
        request.span == "block",
        request.names,
        request.span == "line",
    )
