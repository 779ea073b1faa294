"""A suggestion as an edit of a document, and the two forms in which it goes to an editor."""

import re
from dataclasses import dataclass, replace

from lsprotocol import types

from lsp_server.documents import Document, Point
from lsp_server.extensions import InlineItem
from lsp_server.rejections import line_made

_MAX_WORD = 200
_WORD = re.compile(r"\w*")


@dataclass(frozen=True)
class Offer:
    document: Document
    start: Point
    end: Point
    text: str
    imports: tuple[types.TextEdit, ...] = ()

    def from_earlier(self, start: Point) -> "Offer":
        """The same edit, with a range that takes in what was typed since `start`."""
        typed = self.document.lines[start.line][start.index : self.start.index]
        return replace(self, start=start, text=typed + self.text)

    def repeats(self, other: "Offer") -> bool:
        """Whether the two make the same text from the top down, as when the user types along."""
        start = Point(self.start.line, 0)
        return (
            start.line == other.start.line
            and self.from_earlier(start).text == other.from_earlier(start).text
            and self.document.lines[: start.line] == other.document.lines[: start.line]
        )

    def line(self) -> str:
        return line_made(self.document.lines[self.start.line][: self.start.index], self.text)

    def inline_item(self) -> InlineItem:
        return InlineItem(self.text, self.document.range(self.start, self.end), list(self.imports) or None)

    def menu_item(self) -> types.CompletionItem:
        # Menus filter their entries by the word being typed, so each must start with it.
        word = _word_before(self.document.lines[self.start.line], self.start.index)
        whole = self.from_earlier(Point(self.start.line, self.start.index - len(word)))
        first, *others = whole.text.strip().splitlines() or [whole.text]
        return types.CompletionItem(
            label=f"{first} …" if others else first,
            kind=types.CompletionItemKind.Text,
            detail="Midfill",
            documentation=whole.text if others else None,
            filter_text=first,
            insert_text_format=types.InsertTextFormat.PlainText,
            insert_text_mode=types.InsertTextMode.AsIs,
            text_edit=types.TextEdit(self.document.range(whole.start, whole.end), whole.text),
            additional_text_edits=list(self.imports) or None,
        )


def _word_before(line: str, index: int) -> str:
    backwards = _WORD.match(line[max(index - _MAX_WORD, 0) : index][::-1])
    return backwards[0][::-1] if backwards else ""
