"""Fetches the names and the signature at the cursor, and has a suggestion replaced if they rule it out.

No suggestion waits for them.
"""

import asyncio
from typing import Any

from lsprotocol import types

from lsp_server import relay
from lsp_server.documents import Document, Point
from lsp_server.editor import Editor
from lsp_server.extensions import ASK_AGAIN, HintsParams
from lsp_server.hint_sources import WORD, call_start, name_start, names_in, signature_in
from lsp_server.offer import Offer
from lsp_server.workspace import Workspace

_NAMES, _SIGNATURE = types.TEXT_DOCUMENT_COMPLETION, types.TEXT_DOCUMENT_SIGNATURE_HELP
_MAX_COLUMN = 4000
"""Further along a line, the code is minified."""

_Spot = tuple[str, tuple[str, ...], str]
"""A place, known by its document, the lines above it and its line up to it."""


class Hinting:
    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        self._workspace = workspace
        self._editor = editor
        self._asked: dict[str, _Spot | None] = {}
        self._names: asyncio.Task[list[str]] | None = None
        """The fetch for the word at the cursor."""
        self.shown: Offer | None = None
        """The automatic suggestion that the editor has, unless a newer request is under way."""

    def follow(self, document: Document, cursor: Point) -> asyncio.Task[list[str]] | None:
        """Asks once for each place. Gives the names for this word, if they are still to come."""
        if cursor.index > _MAX_COLUMN:
            return None
        before = document.before(cursor)
        if at := self._new_place(_SIGNATURE, document, cursor.line, call_start(before)):
            self._editor.spawn(self._fetch_signature(document, at))
        if at := self._new_place(_NAMES, document, cursor.line, name_start(before)):
            self._names = self._editor.spawn(self._fetch_names(document, at))
        return self._names if self._asked[_NAMES] and self._names and not self._names.done() else None

    def typed_along(self, document: Document, cursor: Point) -> None:
        """For an editor that sends no request while the user types what is shown."""
        shown = self.shown
        is_on_its_line = shown and (shown.document.uri, shown.start.line) == (document.uri, cursor.line)
        if (
            shown
            and is_on_its_line
            and cursor > shown.start
            and shown.whole.startswith(document.before(cursor))
        ):
            self.follow(document, cursor)

    def _new_place(self, method: str, document: Document, line: int, index: int | None) -> Point | None:
        at = None if index is None else Point(line, index)
        earlier, self._asked[method] = self._asked.get(method), _spot(document, at) if at else None
        return at if self._asked[method] != earlier else None

    async def _fetch_signature(self, document: Document, at: Point) -> None:
        if signature := signature_in(await self._fetch(_SIGNATURE, document, at)):
            self._take(document, at, signature=signature)

    async def _fetch_names(self, document: Document, at: Point) -> list[str]:
        names = names_in(await self._fetch(_NAMES, document, at))
        if names:
            self._take(document, at, names=names)
            if self.shown and self.shown.document.uri == document.uri and rule_out(names, self.shown, at):
                self.shown = None
                self._editor.notify(ASK_AGAIN, {"textDocument": {"uri": document.uri}})
        return names

    async def _fetch(self, method: str, document: Document, at: Point) -> list[Any]:
        """Nothing if the text before the place has changed meanwhile."""
        results, spot = await relay.ask(self._editor, method, document, at), _spot(document, at)
        now = self._workspace.document_named(document.key)
        if self._asked[method] != spot or not now or at.line >= len(now.lines) or _spot(now, at) != spot:
            return []
        if results is None:  # a server that was still starting gets another chance at the next key
            self._asked[method] = None
        return results or []

    def _take(self, document: Document, at: Point, **hint: Any) -> None:
        place = types.TextDocumentIdentifier(document.uri), document.position(at)
        self._workspace.take_hints(HintsParams(*place, **hint))


def rule_out(names: list[str], offer: Offer, at: Point) -> bool:
    """Whether the word that the offer makes at this place is none of the names."""
    line = offer.whole
    start = name_start(line[: at.index])
    return offer.start.line == at.line and start is not None and WORD.findall(line, start)[0] not in names


def _spot(document: Document, at: Point) -> _Spot:
    return document.uri, document.lines[: at.line], document.before(at)
