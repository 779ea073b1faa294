"""Suggestions at the cursor, as ghost text or as entries of the completion menu."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lsprotocol import types

from engine.steps import Steps
from infill.names import imports_for
from infill.request import Request, Suggestion
from lsp_server.documents import Document, Point
from lsp_server.extensions import InlineItem
from lsp_server.rejections import line_made
from lsp_server.snapshot import Asker

_MAX_WORD = 200
_WORD = re.compile(r"\w*")
_MID_WORD = re.compile(r"\w\w")


@dataclass(frozen=True)
class Offer:
    """A suggestion, as an edit of one line of the document."""

    start: Point
    end: Point
    text: str
    imports: tuple[types.TextEdit, ...] = ()

    def from_earlier(self, document: Document, start: Point) -> "Offer":
        """The same edit, with a range that takes in what was typed since `start`."""
        typed = document.lines[start.line][start.index : self.start.index]
        return replace(self, start=start, text=typed + self.text)

    def line(self, document: Document) -> str:
        return line_made(document.lines[self.start.line][: self.start.index], self.text)

    def inline_item(self, document: Document) -> InlineItem:
        return InlineItem(self.text, document.range(self.start, self.end), list(self.imports) or None)

    def menu_item(self, document: Document) -> types.CompletionItem:
        # Menus filter their entries by the word being typed, so each must start with it.
        word = _word_before(document.lines[self.start.line], self.start.index)
        whole = self.from_earlier(document, Point(self.start.line, self.start.index - len(word)))
        first, *others = whole.text.strip().splitlines() or [whole.text]
        return types.CompletionItem(
            label=f"{first} …" if others else first,
            kind=types.CompletionItemKind.Text,
            detail="Midfill",
            documentation=whole.text if others else None,
            filter_text=first,
            insert_text_format=types.InsertTextFormat.PlainText,
            insert_text_mode=types.InsertTextMode.AsIs,
            text_edit=types.TextEdit(document.range(whole.start, whole.end), whole.text),
            additional_text_edits=list(self.imports) or None,
        )


def offers(
    asker: Asker, cursor: Point, selected: types.SelectedCompletionInfo | None, *, automatic: bool
) -> Steps[list[Offer]]:
    """While its menu is open, an editor shows only what extends the `selected` entry."""
    if not selected:
        return (yield from _going_on_from(asker, cursor, "", cursor, automatic=automatic))
    document, entry = asker.document, selected.text
    start = document.point(selected.range.start)
    typed = document.lines[cursor.line][start.index : cursor.index]
    if start.line != cursor.line or start > cursor or not entry.startswith(typed):
        return []
    if not asker.snapshot.activity.chose(entry):
        # The entry that merely comes first would pass for our choice, so it has to be the model's too.
        found = yield from _going_on_from(asker, cursor, "", cursor, automatic=automatic)
        own = [offer.from_earlier(document, start) for offer in found]
        if not own or not _begins_with(own[0].text, entry):
            return []
        if own[0].text != entry:
            return [offer for offer in own if _begins_with(offer.text, entry)]
    return (yield from _going_on_from(asker, start, entry, cursor, automatic=automatic))


def _going_on_from(
    asker: Asker, start: Point, typed: str, end: Point, *, automatic: bool
) -> Steps[list[Offer]]:
    document, rejections = asker.document, asker.snapshot.activity.rejections
    request = asker.request(start, end, automatic=automatic, typed=typed)
    found = []
    for suggestion in (yield from asker.complete(request)).suggestions:
        offer = Offer(start, Point(end.line, end.index + suggestion.covers), typed + suggestion.text)
        if not (automatic and rejections.holds(document, offer.line(document))):
            found.append(replace(offer, imports=tuple(_imports(asker, request, suggestion, offer))))
    return found


def _imports(
    asker: Asker, request: Request, suggestion: Suggestion, offer: Offer
) -> Iterator[types.TextEdit]:
    document = asker.document
    typed = len(offer.text) - len(suggestion.text)
    cells_above = len(request.prefix) - typed - document.offset(offer.start)
    for offset, text in imports_for(request, suggestion, asker.snapshot.project):
        # An item can change only its own cell, so a whole statement moves to the top of that.
        if offset >= cells_above or text.endswith(("\r", "\n")):
            at = document.point_at(max(offset - cells_above, 0))
            yield types.TextEdit(document.range(at, at), text)


def _begins_with(text: str, entry: str) -> bool:
    """`items()` begins with the entry `items`, and not with `item`."""
    return text.startswith(entry) and not _MID_WORD.match(text, max(len(entry) - 1, 0))


def _word_before(line: str, index: int) -> str:
    backwards = _WORD.match(line[max(index - _MAX_WORD, 0) : index][::-1])
    return backwards[0][::-1] if backwards else ""
