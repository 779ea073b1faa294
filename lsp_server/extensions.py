"""The messages that Midfill adds to LSP. docs/lsp.md describes them."""

from typing import Any

import attrs
from lsprotocol import types

CURSOR = "midfill/cursor"
HINTS = "midfill/hints"
DISMISS = "midfill/dismiss"
CONTEXT = "midfill/context"
NEXT_EDIT = "midfill/nextEdit"
COPILOT_NEXT_EDIT = "textDocument/copilotInlineEdit"
MODEL = "midfill/model"

# The server sends these.
STATUS = "midfill/status"
RELAY = "midfill/relay"
ASK_AGAIN = "midfill/askAgain"
KEY = "midfill/key"

CAPABILITIES = {"midfillNextEdit": True, "midfillHints": True, "midfillModel": True}


@attrs.define
class Response:
    """The editor's answer to one of those."""

    id: int | str
    jsonrpc: str
    result: Any = None


@attrs.define
class HintsParams(types.TextDocumentPositionParams):
    names: Any = None
    """Unconverted: cattrs would take a string for a list of letters."""
    signature: str | None = None


@attrs.define
class NextEditParams:
    text_document: types.OptionalVersionedTextDocumentIdentifier
    position: types.Position
    all: bool = False
    diagnostics: list[types.Diagnostic] | None = None


@attrs.define
class OfferedEdit:
    text: str
    range: types.Range
    text_document: types.OptionalVersionedTextDocumentIdentifier
    old_text: str | None = None
    cursor: int | None = None
    """How many characters into `text` the cursor goes, all of them ASCII. Absent: to its end."""
    remaining: int | None = None
    """How many more places get the same change."""


@attrs.define
class DismissParams:
    text_document: types.TextDocumentIdentifier
    edit: OfferedEdit | None = None


@attrs.define
class InlineParams(types.InlineCompletionParams):
    sketches: bool = True
    """False in a tab stop, where a second sketch would take Tab from the first."""


@attrs.define
class InlineItem:
    """LSP's `InlineCompletionItem`, with an import as a menu's entry has it, and the pairs that it closes."""

    insert_text: str | types.StringValue
    range: types.Range
    additional_text_edits: list[types.TextEdit] | None = None
    pairs: tuple[tuple[int, int, str], ...] | None = None


PARAMS: dict[str, type | None] = {
    types.TEXT_DOCUMENT_INLINE_COMPLETION: InlineParams,
    MODEL: None,
    CURSOR: types.TextDocumentPositionParams,
    CONTEXT: types.TextDocumentPositionParams,
    HINTS: HintsParams,
    DISMISS: DismissParams,
    NEXT_EDIT: NextEditParams,
    COPILOT_NEXT_EDIT: NextEditParams,
}
