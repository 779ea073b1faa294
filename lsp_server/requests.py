"""The messages that reach the model. Each takes a snapshot at once, then waits for the worker."""

import asyncio
from contextlib import nullcontext
from functools import partial

from lsprotocol import types
from lsprotocol.types import MessageType
from pygls import exceptions as errors

from engine.errors import MidfillError
from engine.steps import Steps, Stop
from infill.request import Request, Result
from infill.suggesting.pipeline import Pipeline
from lsp_server.completions import Query, offers
from lsp_server.configuration import Configuration
from lsp_server.connection import describe
from lsp_server.documents import Document
from lsp_server.editor import Editor
from lsp_server.extensions import InlineParams
from lsp_server.hinting import Hinting, rule_out
from lsp_server.model import NotLoaded, ResidentModel
from lsp_server.offer import Offer
from lsp_server.refill import COMMAND, Selection, read_selection, refilled
from lsp_server.snapshot import Snapshot
from lsp_server.worker import Superseded
from lsp_server.workspace import Workspace

OVERTIME = 1.4
"""After so many times its deadline, an automatic request is answered without the worker."""


class Requests:
    def __init__(
        self, workspace: Workspace, model: ResidentModel, editor: Editor, configuration: Configuration
    ) -> None:
        self._workspace = workspace
        self._model = model
        self._editor = editor
        self._configuration = configuration
        self._hinting = Hinting(workspace, editor)
        self._latest: Query | None = None
        self._refills: list[Selection] = []
        """Those not yet answered. Only the last can still be running."""
        self._invoked_kind = 1
        self._read_ahead_in: str | None = None
        workspace.listeners.append(self._drop_stale_work)

    async def inline_completion(self, params: InlineParams) -> dict[str, object]:
        kind, selected = params.context.trigger_kind, params.context.selected_completion_info
        # vscode-languageclient 9 counts from 0, so its 1 means automatic. Only a 0 gives it away.
        self._invoked_kind = {0: 0, 2: 1}.get(kind, self._invoked_kind)
        automatic, client = kind != self._invoked_kind, self._editor.client
        may_sketch = automatic and params.sketches and self._configuration.settings.sketches
        sketches = client.inline_snippets if may_sketch else "none"
        query = Query(params.position, automatic, selected, client.covers, sketches)
        with nullcontext() if automatic else self._editor.working("Writing a suggestion"):
            found = await self._suggest(params.text_document.uri, query)
        return {"items": [offer.inline_item(client.inline_snippets) for offer in found]}

    async def completion(self, params: types.CompletionParams) -> types.CompletionList:
        """Always gated: a menu's request does not say whether the user asked for it or typed a letter."""
        if not self._configuration.settings.completion_menu:
            return types.CompletionList(is_incomplete=False, items=[])
        found = await self._suggest(params.text_document.uri, Query(params.position, automatic=True))
        taken = self._editor.client.menu_snippets
        return types.CompletionList(True, [offer.menu_item(taken) for offer in found])

    async def execute_command(self, params: types.ExecuteCommandParams) -> object:
        if params.command != COMMAND:
            raise errors.JsonRpcInvalidParams(f"Midfill has no command {params.command!r}")
        selection = read_selection(params.arguments)
        self._require_current(selection.document)
        self._refills.append(selection)
        try:
            if not (snapshot := await self._snapshot(selection.document.uri)):
                raise Superseded
            with self._editor.working("Refilling"):
                edit = await self._model.run(partial(refilled, snapshot, selection), wait=True)
        except Superseded:
            self._require_current(selection.document)
            raise errors.JsonRpcRequestCancelled("A newer request took its place.") from None
        except MidfillError as error:
            raise errors.JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
        finally:
            self._refills.remove(selection)
        self._require_current(selection.document)
        return edit

    def cursor_moved(self, params: types.TextDocumentPositionParams) -> None:
        if snapshot := self._workspace.snapshot(params.text_document.uri, self._configuration.settings):
            self._hinting.typed_along(snapshot.document, snapshot.document.point(params.position))
            self._read_ahead(snapshot, params.position)

    async def _suggest(self, uri: str, query: Query) -> list[Offer]:
        """Never an error: editors would show one on every keystroke."""
        # Editors ask when the cursor merely moves, which must not cost the user a refill.
        if query.automatic and (self._refills or not self._configuration.is_known()):
            return []
        self._workspace.note(
            uri, lambda activity, document: activity.asked(document.point(query.position), query.selected)
        )
        if not (snapshot := await self._snapshot(uri)):
            return []
        cursor = snapshot.document.point(query.position)
        self._latest, self._hinting.shown = query, None
        coming = self._hinting.follow(snapshot.document, cursor)
        found = await self._offers(snapshot, query)
        # Editors do not ask twice about one text, so with nothing to show, the names are worth the wait.
        if query.automatic and coming and self._latest is query and (coming.done() or not found):
            names = await asyncio.shield(coming)
            hinted = self._workspace.snapshot(uri, snapshot.settings)
            is_current = self._latest is query and hinted and hinted.document is snapshot.document
            if names and hinted and is_current and (not found or rule_out(names, found[0], cursor)):
                found = await self._offers(hinted, query)
        if found:
            self._workspace.note(uri, lambda activity, _: activity.offered(found[0]))
            self._hinting.shown = found[0] if query.automatic else None
        return found

    async def _offers(self, snapshot: Snapshot, query: Query) -> list[Offer]:
        def work(pipeline: Pipeline, stop: Stop) -> Steps[list[Offer]]:
            def complete(request: Request) -> Steps[Result]:
                results.append((yield from pipeline.steps(request, stop)))
                return results[-1]

            return offers(snapshot, query, complete)

        results: list[Result] = []
        automatic, position = query.automatic, query.position
        deadline_ms = snapshot.settings.deadline(automatic=automatic)
        patience = asyncio.timeout(deadline_ms * OVERTIME / 1000 if automatic and deadline_ms else None)
        try:
            async with patience:
                found = await self._model.run(work, wait=not automatic)
        except Exception as error:
            if patience.expired():
                self._editor.trace("the deadline passed")
                self._read_ahead(snapshot, position, at_once=True)
            else:
                report(self._editor, "A completion", error)
            return []
        for result in results:
            self._editor.trace(f"{result.passes} passes, {result.tokens} tokens, {result.ms:.0f} ms")
        if automatic:
            # With nothing to show, the context may be only half read.
            self._read_ahead(snapshot, position, at_once=not found and snapshot.age_ms() > deadline_ms > 0)
        return found

    async def _snapshot(self, uri: str) -> Snapshot | None:
        version = self._workspace.version(uri)
        await self._configuration.known()
        snapshot = self._workspace.snapshot(uri, self._configuration.settings)
        return snapshot if snapshot and snapshot.document.version == version else None

    def _read_ahead(self, snapshot: Snapshot, position: types.Position, *, at_once: bool = False) -> None:
        """Has the model read the code around a cursor, in case the user types there."""

        def prepare(pipeline: Pipeline, stop: Stop) -> Steps[None]:
            return pipeline.prepare(snapshot.request(cursor, cursor, automatic=True), stop)

        cursor, self._read_ahead_in = snapshot.document.point(position), snapshot.document.uri
        self._model.when_idle(prepare, at_once=at_once)

    def _drop_stale_work(self, uri: str, _: Document | None) -> None:
        if uri == self._read_ahead_in:
            self._model.stop_idling()
        for selection in self._refills[-1:]:
            if self._workspace.version(selection.document.uri) != selection.document.version:
                self._model.abandon("request")

    def _require_current(self, document: types.VersionedTextDocumentIdentifier) -> None:
        if self._workspace.version(document.uri) != document.version:
            raise errors.JsonRpcContentModified("The document has changed, or is not open.")


def report(editor: Editor, what: str, error: Exception) -> None:
    """Logs why a request gets an empty answer, unless that is routine or the user has been told."""
    if isinstance(error, Superseded | NotLoaded):
        return
    if isinstance(error, MidfillError):
        editor.log(MessageType.Info, str(error))
    else:
        editor.log(MessageType.Error, f"{what} failed: {describe(error)}")
