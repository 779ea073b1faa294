"""What speaks against a finished fill, as a cost to take off its log-probability.

The model reads a line from the left. It is slow to notice what the lines below need, and likes short fills.
"""

from collections.abc import Callable
from functools import cached_property

from infill.context import Context
from infill.syntax.lint_site import LintSite

_UNSOUND = 12.0
_ONE_LINE = 4.0
"""For a block. Any one line is likelier than any two."""
_FAULT = 3.0
"""Weights fitted for each kind of fault all came out near this."""
_UNTIL_FINISHED = frozenset(
    ("unused value", "unused parameter", "falls off the end", "endless loop", "fixed condition")
)
"""These are no faults yet in a function that is still being written."""


class Objections:
    """For one request. `fault` says where a fill goes wrong, or None."""

    def __init__(self, context: Context, fault: Callable[[str], int | None]) -> None:
        self._context, self._fault = context, fault
        self._excused = _UNTIL_FINISHED if context.unfinished else frozenset()
        self._costs: dict[str, float] = {}

    def cost(self, fill: str) -> float:
        if fill not in self._costs:
            short = self._context.several_lines and "\n" not in fill.strip()
            unsound = self._fault(fill) is not None
            self._costs[fill] = _ONE_LINE * short + (_UNSOUND if unsound else self._lint(fill))
        return self._costs[fill]

    def _lint(self, fill: str) -> float:
        if self._context.language != "python":
            return 0
        return _FAULT * sum(
            count for name, count in self._site.faults(fill).items() if name not in self._excused
        )

    @cached_property
    def _site(self) -> LintSite:
        context = self._context
        return LintSite(context.before, context.after, " ".join(text for _, text in context.outline))
