"""What the user has been doing in each document, as far as it bears on the next suggestion."""

from dataclasses import dataclass, field, replace

from lsprotocol import types

from lsp_server.documents import Document, Point
from lsp_server.extensions import HintsParams
from lsp_server.hints import EditorHints
from lsp_server.offer import Offer
from lsp_server.rejections import Rejections


@dataclass(frozen=True)
class Activity:
    """Of one open document. It never changes, so a snapshot may hold it."""

    hints: EditorHints = field(default_factory=EditorHints)
    rejections: Rejections = field(default_factory=Rejections)
    last_offer: Offer | None = None
    first_entry: tuple[Point, str] | None = None
    """Where the completion menu was last seen open, and the entry that the editor had selected by itself."""

    def changed(self, before: Document, removed: str, inserted: str) -> "Activity":
        return Activity(self.hints, self.rejections.after_change(before, removed, inserted), self.last_offer)

    def hinted(self, document: Document, params: HintsParams) -> "Activity":
        return replace(self, hints=self.hints.updated(document, params))

    def asked(self, cursor: Point, selected: types.SelectedCompletionInfo | None) -> "Activity":
        if not selected:
            return replace(self, first_entry=None) if self.first_entry else self
        is_same_menu = self.first_entry and self.first_entry[0] == cursor
        return self if is_same_menu else replace(self, first_entry=(cursor, selected.text))

    def offered(self, offer: Offer) -> "Activity":
        return replace(self, last_offer=offer)

    def dismissed(self) -> "Activity":
        if not self.last_offer:
            return self
        return replace(self, rejections=self.rejections.after_dismissal(self.last_offer.line()))

    def chose(self, entry: str) -> bool:
        """Whether the user moved the menu's selection to this entry."""
        return self.first_entry is not None and self.first_entry[1] != entry
