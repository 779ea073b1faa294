"""Which of a document's errors and warnings the user's last edits caused. Editors send all of them."""

from collections.abc import Sequence

from lsprotocol import types

from infill.next_edit import Diagnostic, Recent
from infill.next_edit.moment import Moment
from lsp_server.documents import Document, Point

_MOST = 3
_MOST_KNOWN = 500


class NewDiagnostics:
    def __init__(self) -> None:
        self._known: dict[str, dict[str, bool]] = {}
        """For each document, whether each message is new. A range is no mark, since edits move it."""

    def forget(self, uri: str) -> None:
        self._known.pop(uri, None)

    def caused(
        self, document: Document, cursor: Point, reported: Sequence[types.Diagnostic], recent: Recent
    ) -> list[Diagnostic]:
        """Those that first came while the cursor was still at an edit. Others only came into view."""
        is_at_edit = bool(recent.edits) and not Moment(recent.edits, document.key, cursor.line).has_moved
        is_new = is_at_edit and document.uri in self._known
        known = self._known.setdefault(document.uri, {})
        found = []
        for each in sorted(reported, key=lambda each: each.severity or types.DiagnosticSeverity.Error):
            start, end = ((point.line, point.index) for point in document.span(each.range))
            is_being_typed = is_at_edit and start <= (cursor.line, cursor.index) <= end
            if known.setdefault(each.message, is_new) and not is_being_typed:
                found.append(Diagnostic(start, end, each.message))
        for message in list(known)[:-_MOST_KNOWN]:
            del known[message]
        return found[:_MOST]
