"""What speaks against a finished fill, as a cost to take off its log-probability.

The model reads a line from the left. It is slow to notice what the lines below need, and likes short fills.
"""

from functools import cached_property

from infill.models.context import Context
from infill.syntax.lint_site import LintSite

_ONE_LINE = 4.0
"""For a block. Any one line is likelier than any two."""
_FAULT = 3.0
"""One for all kinds: fitting a weight for each, on held-out lines, gains nothing."""
_UNTIL_FINISHED = frozenset(
    ("unused value", "unused parameter", "falls off the end", "endless loop", "fixed condition")
)
"""These are no faults yet in a function that is still being written."""


class Objections:
    """For one request."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._excused = _UNTIL_FINISHED if context.unfinished else frozenset()
        self._costs: dict[str, float] = {}

    def cost(self, fill: str) -> float:
        if fill not in self._costs:
            short = self._context.several_lines and "\n" not in fill.strip()
            faults = self._site.faults(fill).items() if self._context.language == "python" else ()
            count = sum(times for name, times in faults if name not in self._excused)
            self._costs[fill] = _ONE_LINE * short + _FAULT * count
        return self._costs[fill]

    @cached_property
    def _site(self) -> LintSite:
        context = self._context
        return LintSite(context.before, context.after, " ".join(text for _, text in context.outline))
