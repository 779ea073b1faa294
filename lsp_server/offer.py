"""A suggestion as an edit of a document, and the two forms in which it goes to an editor."""

import re
from dataclasses import dataclass, replace

from lsprotocol import types

from infill.text.languages import detect
from infill.text.plain import unix_lines
from lsp_server.clients import Client, Snippets
from lsp_server.closers import closers_for
from lsp_server.documents import Document, Point
from lsp_server.extensions import InlineItem
from lsp_server.rejections import line_made

_MAX_WORD = 200
_WORD = re.compile(r"\w*")
_SNIPPET_SYNTAX = re.compile(r"[$}\\]")


@dataclass(frozen=True)
class Offer:
    document: Document
    start: Point
    end: Point
    text: str
    imports: tuple[types.TextEdit, ...] = ()
    closers: str = ""
    """They follow `text`, and the cursor stays before them."""
    typed_along: int = 0
    """How many characters before `start` were offered too, and have since been typed or accepted."""

    def closed(self, path: str, last: "Offer | None", *, parses: bool) -> "Offer":
        """With the closers of what it opens, and of what the user has left open in typing along with it."""
        document, typed = self.document, 0
        if last and self.repeats(last):
            typed = max(self.start.index - last.start.index + last.typed_along, 0)
        whole = self.from_earlier(Point(self.start.line, self.start.index - typed))
        prefix = unix_lines(document.readable[: document.offset(whole.start)])
        suffix = unix_lines(document.readable[document.offset(self.end) :])
        language = detect(document.language, path, prefix[:200])
        closers = closers_for(prefix, unix_lines(whole.text), suffix, language, parses=parses, typed=typed)
        return replace(self, closers=closers.replace("\n", document.line_end), typed_along=typed)

    def without_covering(self, cursor: Point) -> "Offer":
        """The head of it that stops at the text right of the cursor, which then stays as it is."""
        text = self.text
        for character in reversed(self.document.between(cursor, self.end)):
            text = text.rpartition(character)[0]
        return replace(self, end=cursor, text=text)

    def from_earlier(self, start: Point) -> "Offer":
        """The same edit, with a range that takes in what was typed since `start`."""
        typed = self.document.lines[start.line][start.index : self.start.index]
        return replace(self, start=start, text=typed + self.text, typed_along=self.typed_along - len(typed))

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

    def inline_item(self, client: Client) -> InlineItem:
        snippet = self._snippet(client.inline_snippets)
        return InlineItem(
            types.StringValue(snippet) if snippet else self.text + self.closers,
            self.document.range(self.start, self.end),
            list(self.imports) or None,
        )

    def menu_item(self, client: Client) -> types.CompletionItem:
        # Menus filter their entries by the word being typed, so each must start with it.
        word = _word_before(self.document.lines[self.start.line], self.start.index)
        whole = self.from_earlier(Point(self.start.line, self.start.index - len(word)))
        text, snippet = whole.text + self.closers, whole._snippet(client.menu_snippets, in_menu=True)
        first, *others = text.strip().splitlines() or [text]
        return types.CompletionItem(
            label=f"{first} …" if others else first,
            kind=types.CompletionItemKind.Text,
            detail="Midfill",
            documentation=text if others else None,
            filter_text=first,
            insert_text_format=types.InsertTextFormat.Snippet
            if snippet
            else types.InsertTextFormat.PlainText,
            insert_text_mode=types.InsertTextMode.AsIs,
            text_edit=types.TextEdit(self.document.range(whole.start, whole.end), snippet or text),
            additional_text_edits=list(self.imports) or None,
        )

    def _snippet(self, taken: Snippets, *, in_menu: bool = False) -> str | None:
        """None if plain text does as well, or the client would not insert a snippet as it is."""
        is_simple = (in_menu or self.start == self.end) and len((self.text + self.closers).splitlines()) == 1
        if not self.closers or taken == "none" or (taken == "simple" and not is_simple):
            return None
        return "$0".join(_SNIPPET_SYNTAX.sub(r"\\\g<0>", part) for part in (self.text, self.closers))


def _word_before(line: str, index: int) -> str:
    backwards = _WORD.match(line[max(index - _MAX_WORD, 0) : index][::-1])
    return backwards[0][::-1] if backwards else ""
