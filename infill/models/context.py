"""What a model is told about a cursor. Its size does not depend on the document's."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from infill.cleanup.vetting import Site
from infill.request import Request, Snippet

_BEFORE, _AFTER = 16_000, 6_000
"""Characters; about what the largest token budget can hold."""
_AUTO_CLOSED = re.compile(r"""[ \t)\]}>"'`;:,]+(?=\n|\Z)""")


class RequestKind(Enum):
    """Who asks. A `Request` says that with flags; from here on it has this one name."""

    AUTOMATIC = auto()
    """Nobody: someone is typing, and speed matters most."""
    INVOKED = auto()
    """Someone in an editor, who waits for it."""
    START = auto()
    """A program that serves someone who types, and takes the start of a statement."""
    FILL = auto()
    """A program that fills a gap in finished code, which must come out whole."""


class Extent(Enum):
    """How much is wanted."""

    LINE = auto()
    """One line, by name."""
    LIKELY_LINE = auto()
    """A line, though a model that is sure may go on."""
    GAP = auto()
    """As many lines as join up with the code below."""
    BODY = auto()
    """The block that the cursor's line opens."""
    BLOCK = auto()
    """Several lines, by name."""


@dataclass(frozen=True)
class Context:
    before: str
    after: str
    kind: RequestKind = RequestKind.FILL
    extent: Extent = Extent.LIKELY_LINE
    outline: tuple[tuple[int, str], ...] = ()
    """Imports and enclosing signatures: how many lines above the cursor each is, and its text."""
    related: tuple[Snippet, ...] = ()
    language: str | None = None
    path: str | None = None
    names: tuple[str, ...] = ()
    """If any, the word at the cursor must become one of these."""
    may_sketch: bool = False

    @property
    def multiline(self) -> bool:
        return self.extent not in (Extent.LINE, Extent.LIKELY_LINE)

    @property
    def unfinished(self) -> bool:
        """Whether someone is at the keyboard, who can finish a start."""
        return self.kind is not RequestKind.FILL


def gather(request: Request, site: Site, language: str | None = None) -> Context:
    prefix, suffix = request.prefix, request.suffix
    row = prefix.count("\n")
    outline = tuple((row - line, text) for line, text in site.outline() if line < row)
    after = suffix[:_AFTER].rstrip() + "\n"  # how a file ends must not change the fill
    if request.may_cover and (closed := _AUTO_CLOSED.match(after)):
        # The editor put these here, and the line may well go on past them.
        after = after[closed.end() :]
    line_start = max(prefix.rfind("\n"), len(prefix) - _BEFORE)
    kind = _kind(request)
    if request.span != "auto":
        extent = Extent.LINE if request.span == "line" else Extent.BLOCK
    elif site.opens_block():
        extent = Extent.BODY
    else:  # in an editor, the code below is seldom finished, and cannot say where to stop
        extent = Extent.GAP if kind is RequestKind.FILL and after.strip() else Extent.LIKELY_LINE
    before = prefix[max(0, line_start - _BEFORE) :]
    return Context(
        before,
        after,
        kind,
        extent,
        outline,
        request.related,
        language,
        request.path,
        request.names,
        request.may_sketch,
    )


def _kind(request: Request) -> RequestKind:
    if request.automatic:
        return RequestKind.AUTOMATIC
    return (
        RequestKind.INVOKED
        if request.may_cover
        else RequestKind.START
        if request.unfinished
        else RequestKind.FILL
    )
