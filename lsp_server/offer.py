"""A suggestion as an edit of a document, and the two forms in which it goes to an editor."""

import re
from dataclasses import dataclass, replace

from lsprotocol import types

from infill.text.languages import detect
from infill.text.plain import unix_lines
from lsp_server.clients import Snippets
from lsp_server.closers import Extent, closers_for, pairs_closed_by
from lsp_server.documents import Document, Point
from lsp_server.extensions import InlineItem
from lsp_server.rejections import line_made

_MAX_WORD = 200
_WORD = re.compile(r"\w*")
_SNIPPET_SYNTAX = re.compile(r"[$}\\]")


@dataclass(frozen=True)
class Offer:
    document: Document
    start: Point
    end: Point
    text: str
    stops: tuple[tuple[int, int], ...] = ()
    """A sketch's tab stops from left to right, each as its distance from the end of `text` and its number."""
    imports: tuple[types.TextEdit, ...] = ()
    closers: str = ""
    """They follow `text`, and the cursor stays before them."""
    pairs: tuple[Extent, ...] = ()
    typed_along: int = 0
    """How many characters before `start` were offered too, and have since been typed or accepted."""

    def closed(self, path: str, last: "Offer | None", *, parses: bool) -> "Offer":
        """With the closers of what it opens, and of what the user has left open in typing along with it."""
        document, typed = self.document, 0
        if last and self.repeats(last):
            typed = max(self.start.index - last.start.index + last.typed_along, 0)
        whole = self.from_earlier(Point(self.start.line, self.start.index - typed))
        prefix = unix_lines(document.readable[: document.offset(whole.start)])
        suffix = unix_lines(document.readable[document.offset(self.end) :])
        language, text = detect(document.language, path, prefix[:200]), unix_lines(whole.text)
        closers = closers_for(prefix, text, suffix, language, parses=parses, typed=typed)
        pairs = pairs_closed_by(prefix + text[:typed], text[typed:] + closers, suffix, language)
        return replace(self, closers=closers.replace("\n", document.line_end), pairs=pairs, typed_along=typed)

    def head(self, cursor: Point) -> "Offer":
        """The part before its first stop and before the text right of the cursor, which then stays."""
        text = self.text
        for character in reversed(self.document.between(cursor, self.end)):
            text = text.rpartition(character)[0]
        first_stop = len(self.text) - (self.stops[0][0] if self.stops else 0)
        return Offer(self.document, self.start, cursor, text[:first_stop])

    def from_earlier(self, start: Point) -> "Offer":
        """The same edit, with a range that takes in what was typed since `start`."""
        typed = self.document.lines[start.line][start.index : self.start.index]
        return replace(
            self,
            start=start,
            text=typed + self.text,
            pairs=tuple((opened + len(typed), at + len(typed), closer) for opened, at, closer in self.pairs),
            typed_along=self.typed_along - len(typed),
        )

    @property
    def whole(self) -> str:
        """With its line up to it."""
        return self.document.before(self.start) + self.text

    def repeats(self, other: "Offer") -> bool:
        """Whether the two make the same text from the top down, as when the user types along."""
        above = self.document.lines[: self.start.line]
        return self.whole == other.whole and above == other.document.lines[: other.start.line]

    def line(self) -> str:
        return line_made(self.document.before(self.start), self.text)

    def fits(self, taken: Snippets, *, in_menu: bool = False) -> bool:
        """Whether a client that takes such snippets would insert this one as it is."""
        is_one_line = len((self.text + self.closers).splitlines()) == 1
        return taken == "all" or (taken == "simple" and is_one_line and (in_menu or self.start == self.end))

    def inline_item(self, taken: Snippets) -> InlineItem:
        is_snippet = (self.closers or self.stops) and self.fits(taken)
        return InlineItem(
            types.StringValue(self._snippet()) if is_snippet else self.text + self.closers,
            self.document.range(self.start, self.end),
            list(self.imports) or None,
            self.pairs or None if taken == "all" else None,
        )

    def menu_item(self, taken: Snippets) -> types.CompletionItem:
        # Menus filter their entries by the word being typed, so each must start with it.
        word = _WORD.findall(self.document.before(self.start)[:-_MAX_WORD:-1])[0]
        whole = self.from_earlier(Point(self.start.line, self.start.index - len(word)))
        text, is_snippet = whole.text + self.closers, self.closers and self.fits(taken, in_menu=True)
        first, *others = text.strip().splitlines() or [text]
        span = self.document.range(whole.start, whole.end)
        return types.CompletionItem(
            label=f"{first} …" if others else first,
            kind=types.CompletionItemKind.Text,
            detail="Midfill",
            documentation=text if others else None,
            filter_text=first,
            insert_text_format=types.InsertTextFormat["Snippet" if is_snippet else "PlainText"],
            insert_text_mode=types.InsertTextMode.AsIs,
            text_edit=types.TextEdit(span, whole._snippet() if is_snippet else text),
            additional_text_edits=list(self.imports) or None,
        )

    def _snippet(self) -> str:
        """The cursor ends before the closers, unless a stop stands there already."""
        text, snippet, done = self.text + self.closers, "", 0
        stops = [(len(self.text) - distance, f"${{{number}}}") for distance, number in self.stops]
        end = len(text) if stops and stops[-1][0] == len(self.text) else len(self.text)
        for offset, stop in [*stops, (end, "$0"), (len(text), "")]:
            snippet, done = snippet + _SNIPPET_SYNTAX.sub(r"\\\g<0>", text[done:offset]) + stop, offset
        return snippet
