"""`initialize`: agrees with the editor on what we both can do, and starts a session."""

import threading
from importlib import metadata
from typing import BinaryIO

from lsprotocol import types
from pygls.uris import from_fs_path

from lsp_server import extensions
from lsp_server.configuration import MENU_OPTIONS, Configuration
from lsp_server.connection import Connection
from lsp_server.editor import Editor, watch
from lsp_server.indexing import Indexing
from lsp_server.inquiries import Inquiries
from lsp_server.keys import with_stored_keys
from lsp_server.loading import Load
from lsp_server.model import ResidentModel
from lsp_server.next_edits import NextEdits
from lsp_server.refill import COMMAND
from lsp_server.requests import Requests
from lsp_server.settings import Settings
from lsp_server.workspace import Workspace


async def serve(source: BinaryIO, sink: BinaryIO, load: Load, defaults: Settings) -> int:
    """Serves one editor, and gives the exit code."""
    connection = Connection(sink)
    connection.on_request(types.INITIALIZE, lambda params: _initialize(connection, load, defaults, params))
    return await connection.serve(source)


def _initialize(
    connection: Connection, load: Load, defaults: Settings, params: types.InitializeParams
) -> types.InitializeResult:
    editor = Editor(connection, params)
    encoding = editor.client.encoding
    indexing = Indexing(_folders(params), editor)
    workspace = Workspace(indexing, encoding)
    model = ResidentModel(editor, with_stored_keys(load, editor))

    def apply(settings: Settings) -> None:
        indexing.exclude(settings.exclude)
        model.choose(settings.choice, settings.unload_minutes * 60)

    configuration = Configuration(connection, editor, params, defaults, apply)
    requests = Requests(workspace, model, editor, configuration)
    next_edits = NextEdits(workspace, model, editor, configuration)
    inquiries = Inquiries(workspace, configuration)

    connection.on_request(types.TEXT_DOCUMENT_INLINE_COMPLETION, requests.inline_completion)
    connection.on_request(types.TEXT_DOCUMENT_COMPLETION, requests.completion)
    connection.on_request(types.WORKSPACE_EXECUTE_COMMAND, requests.execute_command)
    connection.on_request(extensions.NEXT_EDIT, next_edits.anywhere)
    connection.on_request(extensions.COPILOT_NEXT_EDIT, next_edits.in_this_document)
    connection.on_request(extensions.CONTEXT, inquiries.context)
    connection.on_request(extensions.MODEL, inquiries.model)
    connection.on_notification(extensions.CURSOR, requests.cursor_moved)
    connection.on_notification(extensions.HINTS, workspace.take_hints)
    connection.on_notification(extensions.DISMISS, next_edits.dismiss)
    connection.on_notification(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, editor.cancel_work)
    connection.on_notification(types.SET_TRACE, editor.set_trace)
    connection.on_notification(types.INITIALIZED, lambda _: configuration.start())
    connection.on_notification(types.WORKSPACE_DID_CHANGE_CONFIGURATION, configuration.change)
    connection.on_notification(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, indexing.change_folders)
    connection.on_notification(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, indexing.change_files)
    connection.on_notification(types.TEXT_DOCUMENT_DID_OPEN, workspace.open)
    connection.on_notification(types.TEXT_DOCUMENT_DID_CHANGE, workspace.change)
    connection.on_notification(types.TEXT_DOCUMENT_DID_CLOSE, workspace.close)
    connection.on_notification(types.NOTEBOOK_DOCUMENT_DID_OPEN, workspace.open_notebook)
    connection.on_notification(types.NOTEBOOK_DOCUMENT_DID_CHANGE, workspace.change_notebook)
    connection.on_notification(types.NOTEBOOK_DOCUMENT_DID_CLOSE, workspace.close_notebook)

    if params.process_id:
        arguments = (params.process_id, connection.close)
        threading.Thread(target=watch, args=arguments, name="midfill-watch", daemon=True).start()
    return types.InitializeResult(
        _capabilities(encoding, menu=configuration.fixed_menu),
        types.ServerInfo("midfill", metadata.version("midfill")),
    )


def _capabilities(encoding: str, *, menu: bool) -> types.ServerCapabilities:
    return types.ServerCapabilities(
        position_encoding=encoding,
        text_document_sync=types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Incremental
        ),
        notebook_document_sync=types.NotebookDocumentSyncOptions(
            notebook_selector=[types.NotebookDocumentFilterWithNotebook(notebook="*")]
        ),
        inline_completion_provider=types.InlineCompletionOptions(),
        completion_provider=MENU_OPTIONS if menu else None,
        execute_command_provider=types.ExecuteCommandOptions(commands=[COMMAND]),
        experimental=extensions.CAPABILITIES,
        workspace=types.WorkspaceOptions(
            workspace_folders=types.WorkspaceFoldersServerCapabilities(
                supported=True, change_notifications=True
            )
        ),
    )


def _folders(params: types.InitializeParams) -> list[str]:
    if params.workspace_folders:
        return [folder.uri for folder in params.workspace_folders]
    root = params.root_uri or (params.root_path and from_fs_path(params.root_path))
    return [root] if root else []
