"""Suggestions at the cursor, as ghost text or as entries of the completion menu."""

import re

from lsprotocol import types

from lsp_server.documents import Point
from lsp_server.snapshot import Asker

_MAX_WORD = 200
_WORD = re.compile(r"\w*")


def is_automatic(params: types.InlineCompletionParams) -> bool:
    return params.context.trigger_kind == types.InlineCompletionTriggerKind.Automatic


def inline_items(asker: Asker, params: types.InlineCompletionParams) -> list[types.InlineCompletionItem]:
    document = asker.document
    start = cursor = document.point(params.position)
    chosen = ""
    if selected := params.context.selected_completion_info:
        # The editor shows only what extends the entry selected in its menu, so go on from that entry.
        start, chosen = document.point(selected.range.start), selected.text
        typed = document.lines[cursor.line][start.index : cursor.index]
        if start.line != cursor.line or start > cursor or not chosen.startswith(typed):
            return []
    prefix = document.text[: document.offset(start)] + chosen
    suffix = document.text[document.offset(cursor) :]
    return [
        types.InlineCompletionItem(
            insert_text=chosen + suggestion.text,
            range=document.range(start, Point(cursor.line, cursor.index + suggestion.covers)),
        )
        for suggestion in asker.suggest(prefix, suffix, automatic=is_automatic(params))
    ]


def menu_items(asker: Asker, params: types.CompletionParams) -> list[types.CompletionItem]:
    """Always gated: a menu's request does not say whether the user asked for it or merely typed a letter."""
    document = asker.document
    cursor = document.point(params.position)
    offset = document.offset(cursor)
    # Menus filter their entries by the word being typed, so each must start with it.
    word = _word_before(document.lines[cursor.line], cursor.index)
    start = Point(cursor.line, cursor.index - len(word))
    items = []
    for suggestion in asker.suggest(document.text[:offset], document.text[offset:], automatic=True):
        text = word + suggestion.text
        first, *others = text.strip().splitlines() or [text]
        end = Point(cursor.line, cursor.index + suggestion.covers)
        items.append(
            types.CompletionItem(
                label=f"{first} …" if others else first,
                kind=types.CompletionItemKind.Text,
                detail="Midfill",
                documentation=text if others else None,
                filter_text=first,
                insert_text_format=types.InsertTextFormat.PlainText,
                insert_text_mode=types.InsertTextMode.AsIs,
                text_edit=types.TextEdit(document.range(start, end), text),
            )
        )
    return items


def _word_before(line: str, index: int) -> str:
    backwards = _WORD.match(line[max(index - _MAX_WORD, 0) : index][::-1])
    return backwards[0][::-1] if backwards else ""
