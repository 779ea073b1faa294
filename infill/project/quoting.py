"""From the best places to snippets that fit a budget and do not repeat each other."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from infill.project.near_lines import MAX_LINE_CHARACTERS
from infill.project.search import Hit
from infill.project.secrets import SecretParameters, masked_arguments, without_hidden_lines
from infill.project.segment import IndexedText
from infill.request import Snippet, SnippetKind

MAX_CHARACTERS = 6000
_LEAD_IN = 12
"""Lines before a quotation in which a call may begin."""


class Quotation:
    """The line at a place, with some around it. Most are never quoted, so those are fetched on demand."""

    def __init__(self, place: Hit, before: int, after: int, known: SecretParameters) -> None:
        self._known = known
        self.place, self._first, self._stop = place, place.line - before, place.line + after + 1
        self.found = self._quote(place.line, place.line + 1).strip()

    @cached_property
    def text(self) -> str:
        lead_in = self._quote(self._first - _LEAD_IN, self._first)
        return _quotable(self._quote(self._first, self._stop), lead_in, self._known)

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset(map(str.strip, self.text.split("\n")[:-1]))

    def _quote(self, first: int, stop: int) -> str:
        return self.place.segment.quote(self.place.document, first, stop)


@lru_cache(maxsize=512)  # neighbouring lines find mostly the same places
def _quotable(text: str, lead_in: str, known: SecretParameters) -> str:
    """Without the lines that have a credential."""
    lines = without_hidden_lines(masked_arguments(lead_in + text, known)[len(lead_in) :]).split("\n")
    return "".join(f"{line}\n" for line in lines if line.strip() and len(line) <= MAX_LINE_CHARACTERS)


class Quoter:
    def __init__(self, name_of: Callable[[IndexedText], str | None]) -> None:
        """`name_of` gives a document's name, or None if it must not be quoted."""
        self._name_of = name_of
        self._room = MAX_CHARACTERS
        self._seen: frozenset[str] = frozenset()

    def quote(self, quotations: Iterable[Quotation], most: int, kind: SnippetKind) -> list[Snippet]:
        snippets: list[Snippet] = []
        for each in quotations:
            if each.found in self._seen or each.lines <= self._seen or len(each.text) > self._room:
                continue
            if (name := self._name_of(each.place.text)) is not None:
                snippets.append(Snippet(name, each.text, kind))
                self._room -= len(each.text)
                self._seen |= each.lines
                if len(snippets) == most:
                    break
        return snippets
