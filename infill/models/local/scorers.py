"""What speaks against a fill, as penalties to take off its log-probability.

The model reads a line from the left. It is slow to notice what the lines below need, and likes short fills.
Each function looks at one request, and gives its scorer, or None if that has no bearing there.
"""

from collections.abc import Callable
from functools import cache

from infill.models.context import Context
from infill.syntax.lint_site import LintSite

Scorer = Callable[[str], float]

UNCLOSED = 5.0
"""A beam that was cut short has not paid for its end."""
UNSOUND = 8.0
"""How far behind a fill that does not parse the search looks for one that does, before repairing it."""
_ONE_LINE = 4.0
_FAULT = 3.0
_UNTIL_FINISHED = frozenset(
    ("unused value", "unused parameter", "falls off the end", "endless loop", "fixed condition")
)
"""These are no faults yet in a function that is still being written."""


def one_line(context: Context) -> Scorer | None:
    """Where a block was asked for. Any one line is likelier than any two."""
    return (lambda fill: _ONE_LINE * ("\n" not in fill.strip())) if context.several_lines else None


def lint(context: Context) -> Scorer | None:
    excused = _UNTIL_FINISHED if context.unfinished else frozenset()

    @cache
    def site() -> LintSite:
        return LintSite(context.before, context.after, " ".join(text for _, text in context.outline))

    @cache
    def penalty(fill: str) -> float:
        return _FAULT * sum(times for name, times in site().faults(fill).items() if name not in excused)

    return penalty if context.language == "python" else None


SCORERS: dict[str, Callable[[Context], Scorer | None]] = {
    scorer.__name__: scorer for scorer in (one_line, lint)
}
