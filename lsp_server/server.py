"""`initialize`: agrees with the editor on what we both can do, and starts a session."""

import asyncio
from contextlib import suppress
from functools import partial
from importlib import metadata
from typing import BinaryIO

import psutil
from lsprotocol import types
from pygls.uris import from_fs_path

from lsp_server import extensions, inquiries
from lsp_server.configuration import MENU_OPTIONS, Configuration
from lsp_server.connection import Connection
from lsp_server.editor import Editor
from lsp_server.indexing import Indexing
from lsp_server.keys import with_stored_keys
from lsp_server.loading import Load
from lsp_server.model import ResidentModel
from lsp_server.next_edits import NextEdits
from lsp_server.refill import COMMAND
from lsp_server.requests import Requests
from lsp_server.settings import Settings
from lsp_server.workspace import Workspace

WATCH_SECONDS = 2


async def serve(source: BinaryIO, sink: BinaryIO, load: Load, defaults: Settings) -> int:
    """Serves one editor, and gives the exit code."""
    connection = Connection(sink)
    connection.requests[types.INITIALIZE] = partial(_initialize, connection, load, defaults)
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

    configuration = Configuration(editor, params, defaults, apply)
    requests = Requests(workspace, model, editor, configuration)
    next_edits = NextEdits(workspace, model, editor, configuration)

    connection.requests |= {
        types.TEXT_DOCUMENT_INLINE_COMPLETION: requests.inline_completion,
        types.TEXT_DOCUMENT_COMPLETION: requests.completion,
        types.WORKSPACE_EXECUTE_COMMAND: requests.execute_command,
        extensions.NEXT_EDIT: next_edits.anywhere,
        extensions.COPILOT_NEXT_EDIT: next_edits.in_this_document,
        extensions.CONTEXT: partial(inquiries.context, workspace, configuration),
        extensions.MODEL: lambda _: inquiries.model(configuration),
    }
    connection.notifications |= {
        extensions.CURSOR: requests.cursor_moved,
        extensions.HINTS: workspace.take_hints,
        extensions.DISMISS: next_edits.dismiss,
        types.WINDOW_WORK_DONE_PROGRESS_CANCEL: editor.cancel_work,
        types.SET_TRACE: editor.set_trace,
        types.INITIALIZED: lambda _: configuration.start(),
        types.WORKSPACE_DID_CHANGE_CONFIGURATION: configuration.change,
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: indexing.change_folders,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: indexing.change_files,
        types.TEXT_DOCUMENT_DID_OPEN: lambda sent: workspace.open(sent.text_document),
        types.TEXT_DOCUMENT_DID_CHANGE: lambda sent: workspace.change(
            sent.text_document, sent.content_changes
        ),
        types.TEXT_DOCUMENT_DID_CLOSE: lambda sent: workspace.close(sent.text_document.uri),
        types.NOTEBOOK_DOCUMENT_DID_OPEN: workspace.open_notebook,
        types.NOTEBOOK_DOCUMENT_DID_CHANGE: workspace.change_notebook,
        types.NOTEBOOK_DOCUMENT_DID_CLOSE: workspace.close_notebook,
    }
    if params.process_id:
        editor.spawn(_close_with_the_editor(connection, params.process_id))
    return types.InitializeResult(
        _capabilities(encoding, menu=configuration.fixed_menu),
        types.ServerInfo("midfill", metadata.version("midfill")),
    )


async def _close_with_the_editor(connection: Connection, process_id: int) -> None:
    """Its pipes may outlive it, if a child inherited them. An id from another machine is not watched."""
    with suppress(psutil.Error, ValueError):
        editor = psutil.Process(process_id)
        with suppress(psutil.NoSuchProcess):
            while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(WATCH_SECONDS)
        connection.close()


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
