"""Suggestions at the cursor, as ghost text or as entries of the completion menu."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lsprotocol import types

from engine.steps import Steps
from infill.names import imports_for
from infill.request import Request, Suggestion
from lsp_server.documents import Point
from lsp_server.offer import Offer
from lsp_server.snapshot import Asker

_MID_WORD = re.compile(r"\w\w")


def offers(
    asker: Asker,
    cursor: Point,
    selected: types.SelectedCompletionInfo | None,
    *,
    automatic: bool,
    may_cover: bool,
) -> Steps[list[Offer]]:
    """While its menu is open, an editor shows only what extends the `selected` entry."""
    going_on_from = partial(_going_on_from, asker, end=cursor, automatic=automatic, may_cover=may_cover)
    if not selected:
        return (yield from going_on_from(cursor, ""))
    document, entry = asker.document, selected.text
    start = document.point(selected.range.start)
    typed = document.lines[cursor.line][start.index : cursor.index]
    if start.line != cursor.line or start > cursor or not entry.startswith(typed):
        return []
    if not asker.snapshot.activity.chose(entry):
        # The entry that merely comes first would pass for our choice, so it has to be the model's too.
        found = yield from going_on_from(cursor, "")
        own = [offer.from_earlier(start) for offer in found]
        if not own or not _begins_with(own[0].text, entry):
            return []
        if own[0].text != entry:
            return [offer for offer in own if _begins_with(offer.text, entry)]
    return (yield from going_on_from(start, entry))


def _going_on_from(
    asker: Asker, start: Point, typed: str, *, end: Point, automatic: bool, may_cover: bool
) -> Steps[list[Offer]]:
    document, activity = asker.document, asker.snapshot.activity
    request = asker.request(start, end, automatic=automatic, typed=typed)
    found = []
    for suggestion in (yield from asker.complete(request)).suggestions:
        offer = Offer(
            document, start, Point(end.line, end.index + suggestion.covers), typed + suggestion.text
        )
        offer = offer if may_cover else offer.without_covering(end)
        if offer.text and not (automatic and activity.rejections.holds(document, offer.line())):
            offer = offer.closed(
                asker.snapshot.path, activity.last_offer, parses=suggestion.syntax == "valid"
            )
            found.append(replace(offer, imports=tuple(_imports(asker, request, suggestion, offer, typed))))
    return found


def _imports(
    asker: Asker, request: Request, suggestion: Suggestion, offer: Offer, typed: str
) -> Iterator[types.TextEdit]:
    document, last = asker.document, asker.snapshot.activity.last_offer
    if last and offer.repeats(last):
        yield from last.imports
        return
    cells_above = len(request.prefix) - len(typed) - document.offset(offer.start)
    for offset, text in imports_for(request, suggestion, asker.snapshot.project):
        # An item can change only its own cell, so a whole statement moves to the top of that.
        if offset >= cells_above or text.endswith(("\r", "\n")):
            at = document.point_at(max(offset - cells_above, 0))
            yield types.TextEdit(document.range(at, at), text)


def _begins_with(text: str, entry: str) -> bool:
    """`items()` begins with the entry `items`, and not with `item`."""
    return text.startswith(entry) and not _MID_WORD.match(text, max(len(entry) - 1, 0))
