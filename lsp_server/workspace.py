"""The open documents and notebooks. Only the main loop changes them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lsprotocol import types

from infill.next_edit import History, is_saved
from infill.project import real_path
from infill.project.secrets import holds_private_key
from lsp_server.activity import Activity
from lsp_server.documents import Document, path_of
from lsp_server.extensions import HintsParams
from lsp_server.indexing import Indexing
from lsp_server.settings import Settings
from lsp_server.snapshot import Snapshot

Changes = Sequence[types.TextDocumentContentChangeEvent]

_EDITED = ("file:", "untitled:")
"""Other URIs are mostly old revisions in a diff, or a tool's output."""
_CELL_SCHEME = "vscode-notebook-cell:"


class Workspace:
    def __init__(self, indexing: Indexing, encoding: str) -> None:
        self._indexing = indexing
        self._encoding = encoding
        self._documents: dict[str, Document] = {}
        self._notebooks: dict[str, list[types.NotebookCell]] = {}
        self._activities: dict[str, Activity] = {}
        self.history = History()
        self.listeners: list[Callable[[str, Document | None], None]] = []
        """Each gets a URI and what it now holds, after a document was opened, changed or closed."""

    def version(self, uri: str) -> int | None:
        document = self._documents.get(uri)
        return document.version if document else None

    def snapshot(self, uri: str, settings: Settings) -> Snapshot | None:
        """None for a document that the editor has not opened: we never read one from disk."""
        document = self._documents.get(uri)
        if not document or not (project := self._indexing.project_for(document)):
            return None
        notebook, cells = self._notebook_of(uri) or (uri, [uri])
        at = cells.index(uri)

        def code(uris: list[str]) -> tuple[Document, ...]:
            opened = (self._documents[cell] for cell in uris if cell in self._documents)
            return tuple(cell for cell in opened if cell.language == document.language)

        before, after = code(cells[:at]), code(cells[at + 1 :])
        activity, recent = self._activities[uri], self.history.recent()
        return Snapshot(document, path_of(notebook), before, after, settings, project, activity, recent)

    def document_named(self, key: str) -> Document | None:
        """The index names a file by its real path, and the editor perhaps through a link."""
        documents = self._documents.values()
        if found := next((each for each in documents if each.key == key), None):
            return found
        files = (each for each in documents if each.uri.startswith("file:"))
        return next((each for each in files if real_path(each.key) == real_path(key)), None)

    def stand_in(self, key: str, text: str) -> Document:
        """For counting columns in a file that is not open."""
        return Document.opened(
            types.TextDocumentItem(self._indexing.uri_of(key), "", 0, text), self._encoding
        )

    def note(self, uri: str, update: Callable[[Activity, Document], Activity]) -> None:
        if document := self._documents.get(uri):
            self._activities[uri] = update(self._activities[uri], document)

    def take_hints(self, params: HintsParams) -> None:
        self.note(params.text_document.uri, lambda activity, document: activity.hinted(document, params))

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._notebooks[params.notebook_document.uri] = list(params.notebook_document.cells)
        for item in params.cell_text_documents:
            self.open(item)

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        cells, change = self._notebooks.get(params.notebook_document.uri), params.change.cells
        if cells is None or change is None:
            return
        if structure := change.structure:
            array = structure.array
            cells[array.start : array.start + array.delete_count] = array.cells or ()
            # A cell that moved may be listed as both closed and opened, or as neither.
            for closed in structure.did_close or ():
                self.close(closed.uri)
            for item in structure.did_open or ():
                self.open(item)
        updated = {cell.document: cell for cell in change.data or ()}
        cells[:] = [updated.get(cell.document, cell) for cell in cells]
        for content in change.text_content or ():
            self.change(content.document, content.changes)

    def close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._notebooks.pop(params.notebook_document.uri, None)
        for cell in params.cell_text_documents:
            self.close(cell.uri)

    def change(self, changed: types.VersionedTextDocumentIdentifier, changes: Changes) -> None:
        if not (before := self._documents.get(changed.uri)):
            return
        document, removed = before, ""
        for change in changes:
            removed += document.removed_by(change)
            document = document.changed(change, changed.version)
        inserted = "".join(change.text for change in changes)
        self.note(changed.uri, lambda activity, _: activity.changed(before, removed, inserted))
        self._remember(before, document, changes)
        self._keep(document if changes else replace(document, version=changed.version))

    def open(self, item: types.TextDocumentItem) -> None:
        self._activities[item.uri] = Activity()
        self._keep(Document.opened(item, self._encoding))
        self._indexing.catch_up()

    def close(self, uri: str) -> None:
        self._documents.pop(uri, None)
        self._activities.pop(uri, None)
        self._indexing.withdraw(uri)
        for listener in self.listeners:
            listener(uri, None)

    def _remember(self, before: Document, after: Document, changes: Changes) -> None:
        project = after.uri.startswith((*_EDITED, _CELL_SCHEME)) and self._indexing.project_for(after)
        if not project:
            return
        notebook, _ = self._notebook_of(after.uri) or (after.uri, ())
        excluded = project.exclusions.reason(path_of(notebook), after.text, after.language)
        # A key that was just deleted would live on as the old side of an edit.
        if excluded or holds_private_key(before.text) or any(map(before.is_reloaded_by, changes)):
            self.history.forget(after.key)
        else:
            # An editor reloads a file that a tool has changed as a small edit, to the file's text.
            by_hand = not is_saved(after.key, after.text)
            self.history.record(after.key, before.readable, after.readable, by_hand=by_hand)

    def _keep(self, document: Document) -> None:
        self._documents[document.uri] = document
        if document.uri.startswith(_EDITED) and not self._notebook_of(document.uri):
            self._indexing.share(document)
        for listener in self.listeners:
            listener(document.uri, document)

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
