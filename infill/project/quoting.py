"""From the best places to snippets that fit a budget and do not repeat each other."""

from collections.abc import Callable, Iterable

from infill.project.cursor import MAX_LINE_CHARACTERS
from infill.project.search import Place
from infill.project.secrets import holds_credential
from infill.request import Snippet

MAX_CHARACTERS = 6000


class Quoter:
    def __init__(self, name_of: Callable[[str], str | None]) -> None:
        """`name_of` gives a document's name for its key, or None if it must not be quoted."""
        self._name_of = name_of
        self._room = MAX_CHARACTERS
        self._seen: set[str] = set()

    def quote(self, places: Iterable[Place], most: int, lines_after: int) -> list[Snippet]:
        """Each place's line, with the one before it and `lines_after` more, unless it was quoted before."""
        snippets: list[Snippet] = []
        for shelf, document, line in places:
            if shelf.quote(document, line, line + 1).strip() in self._seen:
                continue
            lines = [
                text
                for text in shelf.quote(document, line - 1, line + lines_after + 1).split("\n")
                if text.strip() and len(text) <= MAX_LINE_CHARACTERS and not holds_credential(text)
            ]
            stripped = {text.strip() for text in lines}
            quoted = "\n".join([*lines, ""])
            if stripped <= self._seen or len(quoted) > self._room:
                continue
            if (name := self._name_of(shelf.documents[document].key)) is not None:
                snippets.append(Snippet(name, quoted))
                self._room -= len(quoted)
                self._seen |= stripped
                if len(snippets) == most:
                    break
        return snippets
