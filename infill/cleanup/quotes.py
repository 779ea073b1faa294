"""Before Python 3.12, a string inside an f-string's braces cannot have that f-string's quotes."""

from infill.syntax.pairs import PairSyntax, pairs_in
from infill.syntax.vicinity import Vicinity

_OTHER = {"'": '"', '"': "'"}


def alternate_quotes(near: Vicinity, fill: str) -> str:
    line = near.before + fill
    if PairSyntax.of(near.language).nests_quotes or "{" not in line:
        return fill
    closed = [(pair, at) for at, _, pair in pairs_in(near, line + near.after).closings if pair]
    strings = [(pair, at) for pair, at in closed if pair.closer in _OTHER]
    letters = list(line)
    for inner, end in strings:
        quote = inner.closer
        nested = any(outer.closer == quote and outer.at < inner.at and end < at for outer, at in strings)
        if (
            nested
            and len(near.before) <= inner.at
            and end < len(line)
            and _OTHER[quote] not in line[inner.at : end]
        ):
            letters[line.index(quote, inner.at)] = letters[end] = _OTHER[quote]
    return "".join(letters[len(near.before) :])
