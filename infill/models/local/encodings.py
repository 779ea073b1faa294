"""The last few contexts that the model has read, so that a keystroke need not pay for reading them again."""

from dataclasses import dataclass, replace

from engine.backends.interface import Hole
from engine.decoding.layout import Layout, Rows
from engine.decoding.passes import Encoding, Passes
from infill.models.context import Context
from infill.models.local.vocabulary import Vocabulary
from infill.models.local.window import Window, fit, heal

_ANCHOR = 400
"""Characters to either side of a hole by which it is known again."""
_WRITTEN_SINCE = 200
"""Bytes. Past this, the canvas would cost about as much as a new context."""


@dataclass(frozen=True)
class _Entry:
    window: Window
    budget: int
    after: str
    encoding: Encoding


class Encodings:
    def __init__(self, passes: Passes, vocabulary: Vocabulary, layout: Layout, size: int) -> None:
        self._passes, self._vocabulary, self._layout, self._size = passes, vocabulary, layout, size
        self._entries: list[_Entry] = []
        """The last used comes last."""
        self._typed: tuple[Hole, Rows] | None = None

    def find(self, context: Context, budget: int, *, stale: bool) -> tuple[Window, Encoding]:
        """With `stale`, a context from a few lines ago will do: what was written since goes on the canvas."""
        window = fit(context, budget, self._vocabulary, self._layout)
        entry = next((each for each in self._entries if each.window.tokens == window.tokens), None)
        if stale and not (entry and entry.encoding.hole):
            for earlier in reversed(self._entries):
                if (since := _written_since(earlier, context, budget)) is not None:
                    lead, typed = heal(earlier.window.carried, since, self._vocabulary)
                    return replace(earlier.window, lead=lead, typed=typed), earlier.encoding
        if not entry and len(self._entries) == self._size:
            self._typed = None  # or it could keep alive the context that is dropped
        encoding = entry.encoding if entry else Encoding(self._passes, window.tokens, *window.hole)
        # A half-read context holds more memory than a finished one, and must not push one out.
        others = [each for each in self._entries if each is not entry and (entry or each.encoding.hole)]
        self._entries = [*others, _Entry(window, budget, context.after[:_ANCHOR], encoding)][-self._size :]
        return window, encoding

    def rows(self, hole: Hole, lead: list[int], *, stale: bool) -> Rows:
        """With `stale`, what the last keystroke computed of the line is kept. Results may differ a bit."""
        if not stale:
            return Rows(hole, self._layout)
        rows = (
            self._typed[1].stem(lead) if self._typed and self._typed[0] is hole else Rows(hole, self._layout)
        )
        self._typed = hole, rows
        return rows


def _written_since(entry: _Entry, context: Context, budget: int) -> str | None:
    if not entry.encoding.hole or (entry.budget, entry.after) != (budget, context.after[:_ANCHOR]):
        return None
    anchor, before = entry.window.above[-_ANCHOR:], context.before
    at = before.rfind(anchor, max(0, len(before) - len(anchor) - _WRITTEN_SINCE))
    # A short anchor is a whole document's start, and must be this one's too.
    if not anchor or at < 0 or (len(anchor) < _ANCHOR and at):
        return None
    since = before[at + len(anchor) :]
    return since if 0 < len(since.encode(errors="replace")) <= _WRITTEN_SINCE else None
