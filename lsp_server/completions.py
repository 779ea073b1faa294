"""Suggestions at the cursor, as ghost text or as entries of the completion menu."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from lsprotocol import types

from engine.steps import Steps
from infill.names import imports_for
from infill.request import Request, Result, Suggestion
from lsp_server.clients import Snippets
from lsp_server.documents import Point
from lsp_server.offer import Offer
from lsp_server.snapshot import Snapshot

Complete = Callable[[Request], Steps[Result]]

_MID_WORD = re.compile(r"\w\w")


@dataclass(frozen=True)
class Query:
    """What an editor asks for, and what it can take."""

    position: types.Position
    automatic: bool
    selected: types.SelectedCompletionInfo | None = None
    """While its menu is open, an editor shows only what extends this entry."""
    may_cover: bool = True
    sketches: Snippets = "none"


def offers(snapshot: Snapshot, query: Query, complete: Complete) -> Steps[list[Offer]]:
    document, continuing = snapshot.document, partial(_continuing, snapshot, query, complete)
    cursor = document.point(query.position)
    if not query.selected:
        return (yield from continuing(cursor, ""))
    start, entry = document.point(query.selected.range.start), query.selected.text
    typed = document.lines[cursor.line][start.index : cursor.index]
    if start.line != cursor.line or start > cursor or not entry.startswith(typed):
        return []
    if not snapshot.activity.chose(entry):
        # The entry that merely comes first would pass for our choice, so it has to be the model's too.
        found = yield from continuing(cursor, "")
        own = [offer.from_earlier(start) for offer in found]
        if not own or not _begins_with(own[0].text, entry):
            return []
        if own[0].text != entry:
            return [offer for offer in own if _begins_with(offer.text, entry)]
    return (yield from continuing(start, entry))


def _continuing(
    snapshot: Snapshot, query: Query, complete: Complete, start: Point, typed: str
) -> Steps[list[Offer]]:
    document, activity = snapshot.document, snapshot.activity
    cursor = document.point(query.position)
    request = snapshot.request(start, cursor, automatic=query.automatic, typed=typed)
    request = replace(request, may_sketch=query.sketches != "none")

    def finished(offer: Offer, suggestion: Suggestion) -> Offer:
        offer = offer.closed(snapshot.path, activity.last_offer, parses=suggestion.syntax == "valid")
        return replace(offer, imports=tuple(_imports(snapshot, request, suggestion, offer, typed)))

    found = []
    for suggestion in (yield from complete(request)).suggestions:
        end = Point(cursor.line, cursor.index + suggestion.covers)
        offer = Offer(document, start, end, typed + suggestion.text, _stops(suggestion))
        offer = finished(offer if query.may_cover else offer.head(cursor), suggestion)
        # VS Code cannot put a snippet and an import into one undo step.
        if offer.stops and (offer.imports or not offer.fits(query.sketches)):
            head = offer.head(cursor)
            offer = finished(head, Suggestion(head.text[len(typed) :], None, "incomplete"))
        if offer.text and not (query.automatic and activity.rejections.holds(document, offer.line())):
            found.append(offer)
    return found


def _stops(sketch: Suggestion) -> tuple[tuple[int, int], ...]:
    numbered = sorted((at, number) for number, linked in enumerate(sketch.stops, 1) for at in linked)
    return tuple((len(sketch.text) - at, number) for at, number in numbered)


def _imports(
    snapshot: Snapshot, request: Request, suggestion: Suggestion, offer: Offer, typed: str
) -> Iterator[types.TextEdit]:
    document, last = snapshot.document, snapshot.activity.last_offer
    if last and offer.repeats(last):
        yield from last.imports
        return
    cells_above = len(request.prefix) - len(typed) - document.offset(offer.start)
    for offset, text in imports_for(request, suggestion, snapshot.project):
        # An item can change only its own cell, so a whole statement moves to the top of that.
        if offset >= cells_above or text.endswith(("\r", "\n")):
            at = document.point_at(max(offset - cells_above, 0))
            yield types.TextEdit(document.range(at, at), text)


def _begins_with(text: str, entry: str) -> bool:
    """`items()` begins with the entry `items`, and not with `item`."""
    return text.startswith(entry) and not _MID_WORD.match(text, max(len(entry) - 1, 0))
