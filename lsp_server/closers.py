"""The brackets and quotes that close what a suggestion opens. An editor adds them only to typed text.

typed  const out = paths.      suggestion  join('      closers  ')
"""

import re
import string
from functools import lru_cache

from infill.syntax.embedding import region_at
from infill.syntax.lexing import depth, indentation, tokens, unmatched
from infill.syntax.pairs import Pair, pairs_in
from infill.syntax.vicinity import Vicinity

_OPENER = re.compile(r"""[(\[{"'`]""")
_STRING_PREFIX = string.ascii_letters + "$@"
_CLOSER = re.compile(r"""[)\]}"'`]+""")

Extent = tuple[int, int, str]
"""The offsets in a suggestion between which a pair is open, and its closer."""


def closers_for(
    prefix: str, text: str, suffix: str, language: str | None, *, parses: bool, typed: int = 0
) -> str:
    """What must follow `text`, which goes between `prefix` and `suffix`. Lines end in line feeds.

    `parses`: the validator finds no fault with `text` as it is.
    `typed`: how much of `text` the document holds already.
    """
    if not _OPENER.search(text):
        return ""
    prefix, suffix, language = region_at(prefix, suffix, language)[:3]
    near = Vicinity.between(prefix, suffix, language)
    if not _opened(near, near.before, text):
        return ""
    before = _open_literal(prefix.removesuffix(near.before), language) + near.before
    opened, head = _opened(near, before, text), before + text
    if not opened:
        return ""
    # A block may end far below.
    opens_block = opened[0].at == len(head) - 1 and all(
        pair.closer in ")]}" and not pair.embedded for pair in opened
    )
    if opens_block and not near.after.strip() and not unmatched(prefix + text + suffix, language).openers:
        return ""
    body, end = _continuation(near, depth(_line_at(head, opened[-1].at)))

    # The text after the cursor may close some of them, unless its closers belong to earlier lines.
    spoken_for = 0 if parses else _strays(near, before + text[:typed] + body)

    def faults(closers: str) -> int:
        whole = head + closers + body + end
        extra = _strays(near, whole) - spoken_for
        return len(pairs_in(near, whole).unclosed) + (max(extra, 0) if parses else abs(extra))

    ways = [""]
    for pair in opened:
        ways.append(ways[-1] + _closer(near, head, ways[-1], pair))
    return min(ways, key=faults)


def pairs_closed_by(prefix: str, text: str, suffix: str, language: str | None) -> tuple[Extent, ...]:
    """The pairs that close in `text`, in that order: a client that accepts only a head of it closes those."""
    if not _CLOSER.search(text):
        return ()
    prefix, suffix, language = region_at(prefix, suffix, language)[:3]
    near = Vicinity.between(prefix, suffix, language)
    before = _open_literal(prefix.removesuffix(near.before), language) + near.before
    whole, found = before + text, []
    for at, end, pair in pairs_in(near, whole).closings:
        if at >= len(before) and _CLOSER.fullmatch(closer := whole[at:end]):
            # A pair begins at its prefix, as in `f"` or `${`.
            opener = pair and _OPENER.search(whole, max(pair.at, 0))
            inside = opener.start() + len(closer) if opener else 0
            found.append((max(inside - len(before), 0), at - len(before), closer))
    return tuple(found)


def _opened(near: Vicinity, before: str, text: str) -> list[Pair]:
    """The brackets and quotes that `text` opens and leaves open, the innermost first."""
    left, earlier = pairs_in(near, before + text).open, pairs_in(near, before).open
    return [
        pair
        for pair in left[::-1]
        if pair not in earlier and not pair.loose and _CLOSER.fullmatch(pair.closer)
    ]


@lru_cache(maxsize=1)
def _open_literal(above: str, language: str | None) -> str:
    """The start of the string or comment that runs on into the cursor's line, if one does."""
    start = next((found.start() for found in tokens(above, language) if found.end() == len(above)), None)
    # With its prefix, which says whether a string holds code.
    return "" if start is None else above[len(above[:start].rstrip(_STRING_PREFIX)) :]


def _continuation(near: Vicinity, own_depth: int) -> tuple[str, str]:
    """The rest of the line with the deeper lines under it, and the line that closes those, if any."""
    body = near.after
    for line in near.below:
        if depth(line) <= own_depth:
            closes = depth(line) == own_depth and line.lstrip()[0] in ")]}"
            return body, f"\n{line}" * closes
        body += f"\n{line}"
    return body, ""


def _strays(near: Vicinity, text: str) -> int:
    """How many of its closers have no opener in it."""
    return sum(closing.pair is None for closing in pairs_in(near, text).closings)


def _closer(near: Vicinity, head: str, earlier: str, pair: Pair) -> str:
    """On a line of its own after a comment, and for a bracket that ends an earlier line."""
    in_comment = any(each.closer == "\n" for each in pairs_in(near, head + earlier).open)
    is_block = pair.inside == "code" and head.startswith("\n", pair.at + 1)
    return f"\n{indentation(_line_at(head, pair.at))}{pair.closer}" if in_comment or is_block else pair.closer


def _line_at(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]
