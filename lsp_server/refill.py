"""`midfill.refill`: takes the selection out and denoises the hole again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from engine.steps import Steps
from infill.request import Span
from lsp_server.connection import structure
from lsp_server.snapshot import Asker

COMMAND = "midfill.refill"


@dataclass(frozen=True)
class Selection:
    document: types.VersionedTextDocumentIdentifier
    range: types.Range


def read_selection(arguments: Sequence[Any] | None) -> Selection:
    try:
        [argument] = arguments or ()
        return Selection(
            structure(argument["textDocument"], types.VersionedTextDocumentIdentifier),
            structure(argument["range"], types.Range),
        )
    except Exception:
        wanted = "{textDocument: {uri, version}, range}"
        raise JsonRpcInvalidParams(f"{COMMAND} takes one argument: {wanted}") from None


def refill(asker: Asker, selection: Selection) -> Steps[types.WorkspaceEdit | None]:
    document, text = asker.document, asker.document.text
    start, end = _hole(text, *map(document.offset, document.span(selection.range)))
    old = text[start:end]
    span: Span = "auto" if not old else "block" if "\n" in old or "\r" in old else "line"
    request = asker.request(
        document.point_at(start), document.point_at(end), automatic=False, may_cover=False
    )
    suggestions = (yield from asker.complete(replace(request, span=span))).suggestions
    if not suggestions:
        return None
    # The user has seen the old code, and asks for something else.
    new = next((s for s in suggestions if s.text.split() != old.split()), suggestions[0])
    edit = types.TextEdit(document.range(document.point_at(start), document.point_at(end)), new.text)
    versioned = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(versioned, [edit])])


def _hole(text: str, start: int, end: int) -> tuple[int, int]:
    """The selection without the space around it, so that whole lines keep their indent and last line end."""
    selected = text[start:end]
    if not selected.strip():
        end = start + len(selected.rstrip("\r\n"))
        return end, end
    return end - len(selected.lstrip()), start + len(selected.rstrip())
