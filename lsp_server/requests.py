"""The messages that reach the model. Each takes a snapshot at once, then waits for the worker."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types
from lsprotocol.types import MessageType
from pygls import exceptions as errors

from infill import MidfillError, Request, Result
from lsp_server.completions import inline_items, is_automatic, menu_items
from lsp_server.configuration import Configuration
from lsp_server.connection import describe
from lsp_server.editor import Editor
from lsp_server.model import Model, Unavailable
from lsp_server.refill import COMMAND, Selection, read_selection, refill
from lsp_server.snapshot import Asker
from lsp_server.worker import Stop, Superseded
from lsp_server.workspace import Workspace

if TYPE_CHECKING:
    from infill import Completer

T = TypeVar("T")


class Requests:
    def __init__(
        self, workspace: Workspace, model: Model, editor: Editor, configuration: Configuration
    ) -> None:
        self._workspace = workspace
        self._model = model
        self._editor = editor
        self._configuration = configuration
        self._refills: list[Selection] = []
        """Those not yet answered. Only the last can still be running."""
        workspace.on_change = self._drop_a_stale_refill

    async def inline_completion(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        uri, automatic = params.text_document.uri, is_automatic(params)
        items = await self._suggest(uri, lambda asker: inline_items(asker, params), automatic=automatic)
        return types.InlineCompletionList(items)

    async def completion(self, params: types.CompletionParams) -> types.CompletionList:
        if not self._configuration.settings.completion_menu:
            return types.CompletionList(is_incomplete=False, items=[])
        uri = params.text_document.uri
        items = await self._suggest(uri, lambda asker: menu_items(asker, params), automatic=True)
        return types.CompletionList(is_incomplete=True, items=items)

    async def execute_command(self, params: types.ExecuteCommandParams) -> types.WorkspaceEdit | None:
        if params.command != COMMAND:
            raise errors.JsonRpcInvalidParams(f"Midfill has no command {params.command!r}")
        selection = read_selection(params.arguments)
        self._require_current(selection.document)
        self._refills.append(selection)
        try:
            edit = await self._ask(selection.document.uri, lambda a: refill(a, selection.range), wait=True)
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
            self._model.when_idle(
                lambda completer, stop: Asker(snapshot, completer, stop).prepare(params.position)
            )

    def _drop_a_stale_refill(self) -> None:
        for selection in self._refills[-1:]:
            if self._workspace.version(selection.document.uri) != selection.document.version:
                self._model.abandon()

    def _require_current(self, document: types.VersionedTextDocumentIdentifier) -> None:
        if self._workspace.version(document.uri) != document.version:
            raise errors.JsonRpcContentModified("The document has changed, or is not open.")

    async def _suggest(self, uri: str, work: Callable[[Asker], list[T]], *, automatic: bool) -> list[T]:
        """Never an error: editors would show one on every keystroke."""
        if automatic and self._refills:
            return []  # editors ask when the cursor merely moves, which must not cost the user a refill
        try:
            return await self._ask(uri, work, wait=not automatic) or []
        except (Superseded, Unavailable):
            pass
        except MidfillError as error:
            self._editor.log(MessageType.Info, str(error))
        except Exception as error:
            self._editor.log(MessageType.Error, f"A completion failed: {describe(error)}")
        return []

    async def _ask(self, uri: str, work: Callable[[Asker], T], *, wait: bool) -> T | None:
        version = self._workspace.version(uri)
        await self._configuration.known()
        snapshot = self._workspace.snapshot(uri, self._configuration.settings)
        if not snapshot or snapshot.document.version != version:
            return None
        asked: list[tuple[Request, Result]] = []
        answer = await self._model.run(
            lambda completer, stop: work(Asker(snapshot, completer, stop, asked)), wait=wait
        )
        for request, result in asked:
            self._editor.trace(f"{result.passes} passes, {result.tokens} tokens, {result.ms:.0f} ms")
            if request.automatic:
                self._model.when_idle(partial(_prepare, request))
        return answer


def _prepare(request: Request, completer: "Completer", stop: Stop) -> None:
    completer.prepare(request, stop=stop)
