"""`midfill.refill`: the likeliest other versions of the selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from engine.steps import Steps, Stop
from infill.suggesting.pipeline import Pipeline
from infill.suggesting.refill import refill
from infill.text.surrogates import without_surrogates
from lsp_server.connection import structure
from lsp_server.snapshot import Snapshot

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


def refilled(
    snapshot: Snapshot, selection: Selection, pipeline: Pipeline, stop: Stop
) -> Steps[dict[str, object] | None]:
    """A `WorkspaceEdit` with the best, and all of them as `alternatives`."""
    document = snapshot.document
    offsets = _hole(document.text, *map(document.offset, document.span(selection.range)))
    start, end = map(document.point_at, offsets)
    old = document.between(start, end)
    request = snapshot.request(start, end, automatic=False, may_cover=False)
    fills = yield from refill(pipeline, request, without_surrogates(old), stop)
    if not fills:
        return None
    edit = types.TextEdit(document.range(start, end), fills[0])
    versioned = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
    return {"documentChanges": [types.TextDocumentEdit(versioned, [edit])], "alternatives": fills}


def _hole(text: str, start: int, end: int) -> tuple[int, int]:
    """The selection without the space around it, so that whole lines keep their indent and last line end."""
    selected = text[start:end]
    if not selected.strip():
        end = start + len(selected.rstrip("\r\n"))
        return end, end
    return end - len(selected.lstrip()), start + len(selected.rstrip())
