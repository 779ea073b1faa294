"""How sure it is that a name is defined at the cursor.

The document is being typed, so its blocks may be wrong and its definitions unwritten. This goes by whole
functions, and counts a use of a name as a sign that it exists.
"""

from enum import Enum, auto
from functools import lru_cache

from infill.languages import Occurrence, Scope
from infill.syntax.excerpt import Excerpt

_MOST_MENTIONS = 40
"""A name that stands more often is taken for defined."""


class Visibility(Enum):
    """From the strongest claim to be defined at the cursor to the weakest."""

    VISIBLE = auto()
    ASSUMED = auto()
    """Nothing binds it, but other functions, or the lines above, use it."""
    LATER = auto()
    """It stands only further down in the cursor's function."""
    FOREIGN = auto()
    """It is a local of other functions."""
    ABSENT = auto()


@lru_cache(maxsize=256)
def visibility(excerpt: Excerpt, name: str) -> Visibility:
    analysis, cursor = excerpt.analysis, excerpt.offset
    mentions = [start for start, _ in analysis.spans_of(name)]
    if not analysis.has_scopes or len(mentions) > _MOST_MENTIONS:
        return Visibility.VISIBLE
    around = _functions(analysis.scope_at(cursor))
    words, definitions = [], []
    # Each page that is read costs a query, and a definition is usually the nearest mention or the first.
    nearest = sorted(mentions, key=lambda start: (start > cursor, abs(cursor - start)))
    for word in map(analysis.at, dict.fromkeys([*nearest[:1], *mentions[:1], *nearest])):
        if word and word.role == "name":
            words.append(word)
            # In code that does not parse, any mention may be a definition.
            if word.defines or word.rule or analysis.has_errors(word.start, word.end):
                if _reaches(word, around, cursor):
                    return Visibility.VISIBLE
                definitions.append(word)
    binding = analysis.lookup(name, cursor)
    if binding and binding.scope.kind in ("file", "class"):
        return Visibility.VISIBLE
    binders = {_functions(word.scope)[-1] for word in definitions}
    uses = [(_functions(word.scope)[-1:], word.start) for word in words if word not in definitions]
    free = [(outermost, at) for outermost, at in uses if binders.isdisjoint(outermost)]
    if any(outermost != around[-1:] or at < cursor for outermost, at in free):
        return Visibility.ASSUMED
    if free or any(outermost == around[-1:] and at > cursor for outermost, at in uses):
        return Visibility.LATER
    return Visibility.FOREIGN if binders else Visibility.ABSENT


def _functions(scope: Scope) -> list[Scope]:
    """Those around it, the innermost first."""
    return [each for each in scope.chain if each.kind == "function"]


def _reaches(definition: Occurrence, around: list[Scope], cursor: int) -> bool:
    functions = _functions(definition.scope)
    if not functions or definition.defines == "import":
        return True
    return functions[0] in around and (definition.start < cursor or functions[0] != around[0])
