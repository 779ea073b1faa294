"""The rules on the next token's probabilities, in the order in which they apply.

Each function looks at one request, and gives its rule, or None if that has no bearing there.
"""

from collections.abc import Callable, Sequence

import numpy as np

from engine.backends.interface import Probabilities
from infill.models.local.slot import Slot

LogitRule = Callable[[Sequence[int], Probabilities, int], None]
"""As `Guide.reweigh`."""


def copy_prior(slot: Slot) -> LogitRule:
    return slot.copy_prior.reweigh


def one_line_end(slot: Slot) -> LogitRule | None:
    """`;` with one line break and with two are the same fill, so they must not split its probability."""
    if not slot.joined:
        return None
    tokens_of = list(slot.joined.values())
    every, firsts = np.concatenate(tokens_of), [tokens[0] for tokens in tokens_of]
    starts = np.cumsum([0, *map(len, tokens_of[:-1])])

    def rule(tokens: Sequence[int], p: Probabilities, unseen: int) -> None:
        if len(slot.vocabulary.spell(tokens)) >= slot.typed:  # while healing, the breaks may be typed ones
            sums, p[every] = np.add.reduceat(p[every], starts), 0
            p[firsts] = sums

    return rule


def no_blank_line(slot: Slot) -> LogitRule | None:
    """Blank lines are common in code, but nobody marks one to be filled and wants it left so."""

    def rule(tokens: Sequence[int], p: Probabilities, unseen: int) -> None:
        if len(spelled := slot.vocabulary.spell(tokens)) >= slot.typed and not spelled.strip():
            p[slot.closers] *= 0.01

    return None if slot.context.unfinished or _own_line(slot).strip() else rule


def end_at_suffix(slot: Slot) -> LogitRule | None:
    """To write what follows on the line mostly means that the gap is filled."""
    rest_of_line, left = slot.context.after.partition("\n")[0], 0.1
    if not rest_of_line.strip():
        return None
    following = slot.vocabulary.encode(rest_of_line[:40])[0]

    def rule(tokens: Sequence[int], p: Probabilities, unseen: int) -> None:
        likely = p[following] > left * p.sum()
        if likely and slot.new_bytes(tokens) and slot.control.fault(slot.new_text(tokens)) is None:
            p[slot.vocabulary.end] += p[following] * (1 - left)
            p[following] *= left

    return rule


def no_empty_value(slot: Slot) -> LogitRule | None:
    """A line that ends at its `=` elsewhere was left unfinished, however well it matches."""

    def rule(tokens: Sequence[int], p: Probabilities, unseen: int) -> None:
        if not slot.new_bytes(tokens).strip():
            p[slot.closers] *= 1e-5

    return rule if _own_line(slot).endswith("=") and slot.context.before.endswith("=") else None


RULES: dict[str, Callable[[Slot], LogitRule | None]] = {
    rule.__name__: rule for rule in (copy_prior, one_line_end, no_blank_line, end_at_suffix, no_empty_value)
}


def _own_line(slot: Slot) -> str:
    return slot.context.before.rpartition("\n")[2] + slot.context.after.partition("\n")[0]
