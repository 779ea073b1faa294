"""The names around a gap that are used and never defined, or defined and never used.

    def mean(values):
        ‸                           `values` is unused and `total` undefined, until a fill ties them together
        return total / 2

Finished code has few of either, so they tell what a gap is for, and which fill serves it.
"""

import re
from typing import NamedTuple

from infill.languages import Analysis, Occurrence, analyse
from infill.models.context import Context

_ABOVE, _BELOW = 2000, 1200
"""Characters."""


class LooseEnds(NamedTuple):
    undefined: set[str]
    unused: set[str]


def loose_ends(context: Context, fill: str = "") -> LooseEnds:
    """With `fill` in the gap. Someone who is typing has yet to use what the fill defines."""
    analysis, cursor = analyse(context.before + fill + context.after, context.language), len(context.before)
    words = analysis.occurrences(max(0, cursor - _ABOVE), cursor + len(fill) + _BELOW)
    words = [word for word in words if analysis.has_scopes and word.role == "name"]
    quoted = "\n".join([*(each.text for each in context.related), *(text for _, text in context.outline)])
    elsewhere = set(re.findall(r"[\w$]+", quoted))
    return LooseEnds(
        {
            word.name
            for word in words
            if word.end > cursor and _is_undefined(analysis, word, cursor) and word.name not in elsewhere
        },
        {
            word.name
            for word in words
            if (word.start < cursor or not context.unfinished) and _is_unused(analysis, word)
        },
    )


def _is_undefined(analysis: Analysis, word: Occurrence, cursor: int) -> bool:
    if word.defines or analysis.is_built_in(word.name):
        return False
    if not (binding := analysis.binding(word)):
        # If the code above uses it too, it comes from where this file does not say.
        return not any(each.end < cursor and each.role == "name" for each in analysis.named(word.name))
    is_local = binding.kind == "variable" and binding.scope.kind == "function"
    return is_local and word.start < binding.definitions[0].start


def _is_unused(analysis: Analysis, word: Occurrence) -> bool:
    if word.defines not in ("variable", "parameter") or word.scope.kind in ("file", "class"):
        return False
    binding = None if word.name[0] == "_" or analysis.is_built_in(word.name) else analysis.binding(word)
    return binding is not None and all(each.defines for each in analysis.uses(binding))
