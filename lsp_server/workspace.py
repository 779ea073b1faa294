"""The open documents and notebooks, and the project around them. Only the main loop changes these."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import to_fs_path, urlparse

from infill.project import Project
from lsp_server.activity import Activity
from lsp_server.documents import Document
from lsp_server.extensions import DismissParams, HintsParams
from lsp_server.settings import Settings
from lsp_server.snapshot import Snapshot

REINDEX_SECONDS = 120
_CELL_SCHEME = "vscode-notebook-cell:"


class Workspace:
    def __init__(self, folders: Iterable[str], encoding: str) -> None:
        self._folders = list(folders)
        self._encoding = encoding
        self._documents: dict[str, Document] = {}
        self._notebooks: dict[str, list[types.NotebookCell]] = {}
        self._globs: Sequence[str] = ()
        self._project: Project | None = None
        self._outdated = threading.Event()
        self._indexed_at = math.inf
        """When the last walk ended. Infinite while one runs."""
        self._activities: dict[str, Activity] = {}
        self.listeners: list[Callable[[], None]] = []
        """Called after a document changed or was closed."""

    def version(self, uri: str) -> int | None:
        document = self._documents.get(uri)
        return document.version if document else None

    def snapshot(self, uri: str, settings: Settings) -> Snapshot | None:
        """None for a document that the editor has not opened: we never read one from disk."""
        document = self._documents.get(uri)
        if not document or not self._project:
            return None
        notebook, cells = self._notebook_of(uri) or (uri, [uri])
        at = cells.index(uri)

        def code(uris: list[str]) -> tuple[Document, ...]:
            opened = (self._documents[cell] for cell in uris if cell in self._documents)
            return tuple(cell for cell in opened if cell.language == document.language)

        before, after = code(cells[:at]), code(cells[at + 1 :])
        activity = self._activities[uri]
        return Snapshot(
            document, _path(notebook), _key(uri), before, after, settings, self._project, activity
        )

    def note(self, uri: str, update: Callable[[Activity, Document], Activity]) -> None:
        if document := self._documents.get(uri):
            self._activities[uri] = update(self._activities[uri], document)

    def take_hints(self, params: HintsParams) -> None:
        self.note(params.text_document.uri, lambda activity, document: activity.hinted(document, params))

    def dismiss(self, params: DismissParams) -> None:
        self.note(params.text_document.uri, lambda activity, _: activity.dismissed())

    def exclude(self, globs: Sequence[str]) -> None:
        """Nothing is indexed before the first call."""
        if not self._project or globs != self._globs:
            self._globs = globs
            self._start_project()

    def change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = {folder.uri for folder in params.event.removed}
        self._folders = [uri for uri in self._folders if uri not in removed]
        self._folders += [folder.uri for folder in params.event.added]
        if self._project:
            self._start_project()

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._open(params.text_document)
        # Files change on disk too. Catching up now, and not on a timer, keeps an idle server idle.
        if self._project and time.monotonic() >= self._indexed_at + REINDEX_SECONDS:
            self._index(self._project)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._change(params.text_document, params.content_changes)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._close(params.text_document.uri)

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._notebooks[params.notebook_document.uri] = list(params.notebook_document.cells)
        for item in params.cell_text_documents:
            self._open(item)

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        cells, change = self._notebooks.get(params.notebook_document.uri), params.change.cells
        if cells is None or change is None:
            return
        if structure := change.structure:
            array = structure.array
            cells[array.start : array.start + array.delete_count] = array.cells or ()
            # A cell that moved may be listed as both closed and opened, or as neither.
            for closed in structure.did_close or ():
                self._close(closed.uri)
            for item in structure.did_open or ():
                self._open(item)
        updated = {cell.document: cell for cell in change.data or ()}
        cells[:] = [updated.get(cell.document, cell) for cell in cells]
        for content in change.text_content or ():
            self._change(content.document, content.changes)

    def close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._notebooks.pop(params.notebook_document.uri, None)
        for cell in params.cell_text_documents:
            self._close(cell.uri)

    def _change(
        self,
        changed: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> None:
        if not (before := self._documents.get(changed.uri)):
            return
        document, removed = before, ""
        for change in changes:
            removed += document.removed_by(change)
            document = document.changed(change, changed.version)
        inserted = "".join(change.text for change in changes)
        self.note(changed.uri, lambda activity, _: activity.changed(before, removed, inserted))
        self._keep(document if changes else replace(document, version=changed.version))

    def _open(self, item: types.TextDocumentItem) -> None:
        self._activities[item.uri] = Activity()
        self._keep(Document.opened(item, self._encoding))

    def _tell_listeners(self) -> None:
        for listener in self.listeners:
            listener()

    def _keep(self, document: Document) -> None:
        self._documents[document.uri] = document
        self._share(document)
        self._tell_listeners()

    def _close(self, uri: str) -> None:
        self._activities.pop(uri, None)
        if self._documents.pop(uri, None) and self._project:
            self._project.close(_key(uri))
        self._tell_listeners()

    def _share(self, document: Document) -> None:
        """Lets other documents use this one as context.

        Only files and unsaved buffers: other URIs are mostly old revisions in a diff, or a tool's output.
        """
        uri = document.uri
        if self._project and uri.startswith(("file:", "untitled:")) and not self._notebook_of(uri):
            self._project.update(_key(uri), document.text, document.language)

    def _notebook_of(self, uri: str) -> tuple[str, list[str]] | None:
        """The notebook's URI, and those of its code cells and of this cell, in order."""
        for notebook, cells in self._notebooks.items():
            if any(cell.document == uri for cell in cells):
                code = types.NotebookCellKind.Code
                return notebook, [c.document for c in cells if c.kind == code or c.document == uri]
        if uri.startswith(_CELL_SCHEME):
            # Synced as plain documents, cells differ only in the fragment, and come in the order of opening.
            notebook = uri.partition("#")[0]
            return notebook, [cell for cell in self._documents if cell.partition("#")[0] == notebook]
        return None

    def _start_project(self) -> None:
        roots = [Path(path) for path in map(to_fs_path, self._folders) if path]
        self._project = Project(roots, self._globs)
        self._outdated.set()
        self._outdated = threading.Event()
        for document in self._documents.values():
            self._share(document)
        self._index(self._project)

    def _index(self, project: Project) -> None:
        outdated = self._outdated

        def walk() -> None:
            project.index(outdated.is_set)
            if not outdated.is_set():
                self._indexed_at = time.monotonic()

        self._indexed_at = math.inf
        threading.Thread(target=walk, name="midfill-index", daemon=True).start()


def _key(uri: str) -> str:
    return to_fs_path(uri) or uri


def _path(uri: str) -> str:
    """A file's path. Of any other URI, the part that looks like one: `git:/a/.env` is still `.env`."""
    _, _, path, *_ = urlparse(uri)
    return to_fs_path(uri) or (to_fs_path(f"file://{quote(path)}") if path.startswith("/") else path) or uri
