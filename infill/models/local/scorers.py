"""What speaks against a fill, as penalties to take off its log-probability.

Each function looks at one request, and gives its scorer, or None if that has no bearing there.
"""

from collections.abc import Callable

from infill.models.local.slot import Slot

Scorer = Callable[[str], float]

UNCLOSED = 5.0
"""A beam that was cut short has not paid for its end."""


def one_line(slot: Slot) -> Scorer | None:
    """Where a block was asked for. Any one line is likelier than any two."""
    return (lambda fill: 4.0 * ("\n" not in fill.strip())) if slot.context.several_lines else None


def unsound(slot: Slot) -> Scorer:
    """How far behind a fill that does not parse the search looks for one that does, before repairing it."""
    return lambda fill: 8.0 * (slot.control.fault(fill) is not None)


SCORERS: dict[str, Callable[[Slot], Scorer | None]] = {
    scorer.__name__: scorer for scorer in (one_line, unsound)
}
ONLY_IN_SEARCH = {"unsound"}
"""These steer the beams, but stay out of a candidate's score: clean-up may yet mend the fault."""
