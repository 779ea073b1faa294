"""`midfill/nextEdit`: the change that follows from the last ones, wherever it is."""

import asyncio
from collections import deque
from dataclasses import dataclass, field

from lsprotocol import types

from engine.steps import Steps, Stop
from infill.next_edit import Buffer, NextEdit, predict
from infill.suggesting.pipeline import Pipeline
from infill.text.plain import BOM, unix_lines
from infill.text.surrogates import without_surrogates
from lsp_server import relay
from lsp_server.configuration import Configuration
from lsp_server.documents import Document, Point
from lsp_server.editor import Editor
from lsp_server.extensions import DismissParams, NextEditParams, OfferedEdit
from lsp_server.hint_sources import names_in
from lsp_server.model import ResidentModel
from lsp_server.new_diagnostics import NewDiagnostics
from lsp_server.requests import report
from lsp_server.workspace import Workspace

_REMEMBERED = 8
_MOST_QUESTIONS = 8


@dataclass
class _Sent:
    edit: NextEdit
    offered: OfferedEdit
    before: str = field(repr=False)
    after: str = field(repr=False)
    """The document's text without the edit and with it, to know an undo by."""
    was_applied: bool = False


class NextEdits:
    def __init__(
        self, workspace: Workspace, model: ResidentModel, editor: Editor, configuration: Configuration
    ) -> None:
        self._workspace = workspace
        self._model = model
        self._editor = editor
        self._configuration = configuration
        self._asked_in: str | None = None
        self._sent: deque[_Sent] = deque(maxlen=_REMEMBERED)
        self._diagnostics = NewDiagnostics()
        workspace.listeners.append(self._document_changed)

    async def anywhere(self, params: NextEditParams) -> dict[str, list[OfferedEdit]]:
        """Never an error: editors ask after every key."""
        try:
            found = [self._located(edit) for edit in await self._predict(params)]
        except Exception as error:
            report(self._editor, "A next edit", error)
            return {"edits": []}
        self._sent.extend(filter(None, found[:1]))
        return {"edits": [each.offered for each in found if each]}

    async def in_this_document(self, params: NextEditParams) -> dict[str, list[OfferedEdit]]:
        """For the plug-ins that were written for Copilot, which show nothing else, and apply all they get."""
        edits = (await self.anywhere(params))["edits"]
        return {"edits": [edit for edit in edits if edit.text_document.uri == params.text_document.uri][:1]}

    def dismiss(self, params: DismissParams) -> None:
        if not params.edit:
            self._workspace.note(params.text_document.uri, lambda activity, _: activity.dismissed())
            return
        for sent in self._sent:
            if _identity(sent.offered) == _identity(params.edit):
                self._workspace.history.dismiss(sent.edit)

    async def _predict(self, params: NextEditParams) -> list[NextEdit]:
        uri, settings = params.text_document.uri, self._configuration.settings
        snapshot = self._workspace.snapshot(uri, settings) if settings.next_edits else None
        if not snapshot or params.text_document.version not in (None, snapshot.document.version):
            return []
        document, cursor = snapshot.document, snapshot.document.point(params.position)
        caused = self._diagnostics.caused(document, cursor, params.diagnostics or (), snapshot.recent)
        if not snapshot.recent.edits:
            return []

        def work(pipeline: Pipeline, stop: Stop) -> Steps[list[NextEdit]]:
            snapshot.require_allowed()
            buffer = Buffer(
                document.key, document.readable, document.language, cursor.line, cursor.index, caused
            )
            given = pipeline.model, snapshot.recent, buffer, snapshot.project, stop
            return predict(*given, all_of_a_kind=params.all, can_confirm=can_confirm)

        self._asked_in, can_confirm = uri, bool(self._editor.can("experimental.midfillRelay"))
        edits = await self._model.run_between_requests(work)
        if edits and edits[0].is_unconfirmed:
            edits = (await self._confirmed(edits))[: None if params.all else 1]
        return edits if self._workspace.version(uri) == document.version else []

    async def _confirmed(self, edits: list[NextEdit]) -> list[NextEdit]:
        """The language's own server knows a receiver's type, and so which members it has now."""

        async def is_renamed(edit: NextEdit, document: Document) -> bool:
            results = await relay.ask(
                self._editor, types.TEXT_DOCUMENT_COMPLETION, document, Point(*edit.start)
            )
            names = names_in(results or [])
            return edit.text in names and edit.lines[0][edit.start[1] : edit.end[1]] not in names

        opened = [(edit, its) for edit in edits if (its := self._workspace.document_named(edit.key))]
        answers = await asyncio.gather(*(is_renamed(*each) for each in opened[:_MOST_QUESTIONS]))
        return [edit for (edit, _), answer in zip(opened, answers, strict=False) if answer]

    def _located(self, edit: NextEdit) -> _Sent | None:
        """None if its document is open, and no longer reads as it did."""
        (first, start), (last, end) = edit.start, edit.end
        opened = self._workspace.document_named(edit.key)
        document = opened or self._workspace.stand_in(edit.key, "\n" * first + "\n".join(edit.lines))
        lines = [without_surrogates(line.rstrip("\r\n")) for line in document.lines[first : last + 1]]
        # An editor may count a byte-order mark as a column.
        mark = first == 0 and lines[0].startswith(BOM) and not edit.lines[0].startswith(BOM)
        if "\n".join(lines)[mark:] != "\n".join(edit.lines):
            return None
        span = Point(first, start + mark), Point(last, end + (mark and last == 0))
        line_end = document.line_end if opened else "\r\n" if "\r\n" in edit.text else "\n"
        text = unix_lines(edit.text).replace("\n", line_end)
        versioned = types.OptionalVersionedTextDocumentIdentifier(
            uri=document.uri, version=document.version if opened else None
        )
        offered = OfferedEdit(text, document.range(*span), versioned, document.between(*span))
        offered.remaining = edit.remaining or None
        if edit.cursor is not None:
            offered.cursor = len(text) - len(unix_lines(edit.text[edit.cursor :]).replace("\n", line_end))
        whole = document.text
        after = whole[: document.offset(span[0])] + text + whole[document.offset(span[1]) :]
        return _Sent(edit, offered, whole, after)

    def _document_changed(self, uri: str, document: Document | None) -> None:
        if uri == self._asked_in:
            self._model.abandon("edit")
        if not document:
            self._diagnostics.forget(uri)
        for sent in self._sent:
            if document and sent.offered.text_document.uri == uri:
                if sent.was_applied and document.text == sent.before:
                    self._workspace.history.dismiss(sent.edit)
                sent.was_applied = document.text != sent.before and (
                    sent.was_applied or document.text == sent.after
                )


def _identity(edit: OfferedEdit) -> tuple[object, ...]:
    return edit.text_document.uri, edit.range, edit.text
