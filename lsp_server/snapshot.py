"""All that one request needs, frozen when it arrived, and the way from there into `infill`."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lsprotocol import types

from infill import MidfillError, Request, Result, Suggestion
from infill.project import Project
from infill.request import Span
from infill.text.surrogates import without_surrogates
from lsp_server.documents import Document
from lsp_server.settings import Settings
from lsp_server.worker import Stop, Superseded

if TYPE_CHECKING:
    from infill import Completer

MAX_DOCUMENT_CHARACTERS = 32 * 2**20
MAX_NEIGHBOUR_CHARACTERS = 100_000
"""Of the notebook cells on each side."""
ALTERNATIVES = 3

_LINE_END = re.compile(r"\r\n?|\n")


class Declined(MidfillError):
    """This document is not completed."""


@dataclass(frozen=True)
class Snapshot:
    document: Document
    path: str
    """The file that holds the document, or the nearest thing to one that its URI names."""
    key: str
    """The document's name in the project."""
    cells_before: tuple[Document, ...]
    cells_after: tuple[Document, ...]
    settings: Settings
    project: Project


@dataclass(frozen=True)
class Asker:
    """Asks the model about one snapshot. Lives on the worker thread."""

    snapshot: Snapshot
    completer: "Completer"
    stop: Stop
    asked: list[tuple[Request, Result]] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.snapshot.document

    def suggest(
        self, prefix: str, suffix: str, *, automatic: bool, may_cover: bool = True, span: Span = "auto"
    ) -> tuple[Suggestion, ...]:
        """What could stand between two parts of the document."""
        request = self._request(prefix, suffix, automatic=automatic, may_cover=may_cover, span=span)
        result = self.completer.complete(request, stop=self.stop)
        self.asked.append((request, result))
        return result.suggestions

    def prepare(self, position: types.Position) -> None:
        """Has the model read the code around a cursor, in case the user types there."""
        text, at = self.document.text, self.document.offset(self.document.point(position))
        request = self._request(text[:at], text[at:], automatic=True, may_cover=True, span="auto")
        self.completer.prepare(request, stop=self.stop)

    def _request(self, prefix: str, suffix: str, *, automatic: bool, may_cover: bool, span: Span) -> Request:
        snapshot, settings, document = self.snapshot, self.snapshot.settings, self.document
        if len(document.text) > MAX_DOCUMENT_CHARACTERS:
            raise Declined(f"{snapshot.path} has over {MAX_DOCUMENT_CHARACTERS:,} characters.")
        if reason := self._exclusion(document):
            raise Declined(f"{snapshot.path} is left alone: {reason}")

        gap = (document.lines[0][len(document.lines[0].rstrip("\r\n")) :] or "\n") * 2
        before, after = self._cells(snapshot.cells_before[::-1], gap), self._cells(snapshot.cells_after, gap)
        request = Request(
            without_surrogates(gap.join([*before[::-1], prefix])),
            without_surrogates(gap.join([suffix, *after])),
            language=document.language,
            path=snapshot.path,
            span=span,
            effort=settings.effort,
            context_tokens=settings.context_tokens,
            deadline_ms=settings.deadline(automatic=automatic),
            min_confidence=settings.min_confidence if automatic else 0,
            automatic=automatic,
            may_cover=may_cover,
            limit=1 if automatic else ALTERNATIVES,
        )
        if self.stop():
            raise Superseded
        related = snapshot.project.related(snapshot.key, request.prefix, request.suffix, document.language)
        return replace(request, related=related)

    def _exclusion(self, document: Document) -> str | None:
        return self.snapshot.project.exclusions.reason(self.snapshot.path, document.text, document.language)

    def _cells(self, nearest_first: tuple[Document, ...], gap: str) -> list[str]:
        """Whole cells only, since half of one would not parse."""
        texts, room = [], MAX_NEIGHBOUR_CHARACTERS
        for cell in nearest_first:
            if len(cell.text) <= room and cell.text.strip() and not self._exclusion(cell):
                texts.append(_LINE_END.sub(gap[: len(gap) // 2], cell.text.rstrip()))
                room -= len(cell.text)
        return texts
