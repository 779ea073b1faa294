"""All that one request needs, frozen when it arrived, and the way from there into `infill`."""

import re
import time
from dataclasses import dataclass, field, replace

from engine.errors import MidfillError
from infill.next_edit import Recent
from infill.project import Project, with_context
from infill.request import Request
from infill.text.surrogates import without_surrogates
from lsp_server.activity import Activity
from lsp_server.documents import Document, Point
from lsp_server.settings import Settings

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
    cells_before: tuple[Document, ...]
    cells_after: tuple[Document, ...]
    settings: Settings
    project: Project
    activity: Activity
    recent: Recent
    taken_at: float = field(default_factory=time.monotonic)

    def age_ms(self) -> int:
        return int((time.monotonic() - self.taken_at) * 1000)

    def request(
        self,
        start: Point,
        end: Point,
        *,
        automatic: bool,
        may_cover: bool = True,
        typed: str = "",
        as_if_remote: bool = False,
    ) -> Request:
        """For the gap from `start` to `end`, as if it began with `typed`."""
        self.require_allowed()
        settings, document, typed = self.settings, self.document, without_surrogates(typed)
        gap = document.line_end * 2
        above = "".join(cell + gap for cell in self._cells(self.cells_before[::-1])[::-1])
        below = "".join(gap + cell for cell in self._cells(self.cells_after))
        text, first, last = document.readable, document.offset(start), document.offset(end)
        hints, head = self.activity.hints, document.before(start) + typed
        request = Request(
            above + text[:first] + typed,
            text[last:] + below,
            language=document.language,
            path=self.path,
            effort=settings.effort,
            context_tokens=settings.context_tokens,
            deadline_ms=self._deadline_ms(automatic=automatic),
            min_confidence=settings.min_confidence if automatic else 0,
            automatic=automatic,
            may_cover=may_cover,
            limit=1 if automatic else ALTERNATIVES,
            names=hints.names(start.line, head) if may_cover else (),
        )
        # A cell's edits count their lines from its own top, and the request's from the notebook's.
        shift = len(_LINE_END.findall(above))
        edits = [
            replace(edit, line=edit.line + shift) if shift and edit.key == document.key else edit
            for edit in self.recent.edits
        ]
        return with_context(
            request,
            self.project,
            document.key,
            is_remote=as_if_remote or settings.choice.is_remote,
            edits=edits,
            signature=without_surrogates(hints.signature(start.line, head)),
            replaced="" if typed else text[first:last],
        )

    def require_allowed(self) -> None:
        if len(self.document.text) > MAX_DOCUMENT_CHARACTERS:
            raise Declined(f"{self.path} has over {MAX_DOCUMENT_CHARACTERS:,} characters.")
        if reason := self._exclusion(self.document):
            raise Declined(f"{self.path} is left alone: {reason}")

    def _deadline_ms(self, *, automatic: bool) -> int:
        """An automatic request's time runs from its arrival. Any other may have waited for the model."""
        deadline = self.settings.deadline(automatic=automatic)
        return max(deadline - self.age_ms(), 1) if deadline and automatic else deadline

    def _exclusion(self, document: Document) -> str | None:
        return self.project.exclusions.reason(self.path, document.text, document.language)

    def _cells(self, nearest_first: tuple[Document, ...]) -> list[str]:
        """Whole cells only, since half of one would not parse. A %% starts another language."""
        texts, room = [], MAX_NEIGHBOUR_CHARACTERS
        for cell in nearest_first:
            is_code = cell.text.strip() and not cell.text.lstrip().startswith("%%")
            if len(cell.text) <= room and is_code and not self._exclusion(cell):
                texts.append(_LINE_END.sub(self.document.line_end, cell.readable.rstrip()))
                room -= len(cell.text)
        return texts
