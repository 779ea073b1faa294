"""Indentation, spacing, accents and quotes that agree with the document's."""

import re
import unicodedata

from infill.syntax.blocks import header_depth, is_header
from infill.syntax.lexing import code_only, depth, indentation
from infill.syntax.pairs import PairSyntax, pairs_in
from infill.syntax.vicinity import Vicinity

_OTHER_QUOTE = {"'": '"', '"': "'"}


def restyled(near: Vicinity, fill: str) -> str:
    for rule in (match_accents, match_indent_style, drop_extra_indent, drop_doubled_space, alternate_quotes):
        fill = rule(near, fill)
    return fill


def match_indent_style(near: Vicinity, fill: str) -> str:
    """A file indented with tabs gets no spaces, and one indented with spaces no tabs."""
    if near.before.strip() and "\n" not in fill:
        return fill
    indents = [indentation(line) for line in _nearby(near) if not line.lstrip().startswith("*")]
    used = set(indents) - {""}
    start = r"(?:\A|(?<=\n))" if not near.before.strip() else r"(?<=\n)"
    runs = re.compile(start + r"[ \t]+?(?= \*|[^ \t])")  # a lone space lines up the stars of a block comment
    if used and not any(" " in indent for indent in used):
        step = 2 if any(depth(run) % 4 == 2 for run in runs.findall(fill)) else 4
        return runs.sub(
            lambda run: "\t" * (run[0].count("\t") + run[0].count(" ") // step) or _star(run), fill
        )
    if sum(indent[:1] == "\t" for indent in indents) > sum(indent[:1] == " " for indent in indents):
        # Tabs for the depth, and spaces to line things up.
        return runs.sub(lambda run: run[0].expandtabs(4).replace("    ", "\t"), fill)
    if used and not any("\t" in indent for indent in used) and near.language:
        return re.sub(start + r"[ \t]+", lambda run: run[0].replace("\t", _indent_unit(near)), fill)
    return fill


def _star(run: re.Match[str]) -> str:
    return " " if run.string.startswith("*", run.end()) else ""


def drop_extra_indent(near: Vicinity, fill: str) -> str:
    """The user has indented already: more must line up with a neighbour, or be needed by the block."""
    extra = indentation(fill)
    if not extra or not near.before or near.before.strip():
        return fill
    first, *rest = fill[len(extra) :].split("\n")
    header = header_depth(near)
    neighbours = {indentation(line) for line in near.above[-1:] + near.below[:1]}
    if near.before + extra in neighbours and (header is None or depth(near.before + extra) > header):
        return fill
    if header is not None and depth(near.before) <= header:
        return fill
    if first.startswith("*") and extra == " ":
        return fill
    body = [line for line in rest if line.strip()]
    expected = depth(near.before + extra) + is_header(first, near.language)
    if body and depth(body[0]) >= expected and all(line.startswith(near.before + extra) for line in body):
        rest = [line.removeprefix(extra) for line in rest] if len(extra) > 1 or extra == "\t" else rest
    return "\n".join([first, *rest])


def drop_doubled_space(near: Vicinity, fill: str) -> str:
    """`x = ` needs no second space, though a string or the gap before a comment may."""
    if not near.before.strip() or not near.before.endswith(" "):
        return fill
    code = code_only(near.before + fill, near.language)[len(near.before) :].partition("\n")[0]
    return fill.lstrip(" ") if code.startswith(" ") and code.strip() else fill


def drop_trailing_space(near: Vicinity, fill: str) -> str:
    """Blanks at the end stay only where they set the fill off from text right of the cursor."""
    return fill if near.after.strip() else fill.rstrip()


def match_accents(near: Vicinity, fill: str) -> str:
    """The model reads accents composed. A file that keeps them decomposed gets its fill that way."""
    if fill.isascii():
        return fill
    nearby = "\n".join((*near.above, near.before, near.after, *near.below))
    decomposed = unicodedata.is_normalized("NFD", nearby) and not unicodedata.is_normalized("NFC", nearby)
    return unicodedata.normalize("NFD", fill) if decomposed else fill


def alternate_quotes(near: Vicinity, fill: str) -> str:
    """Before Python 3.12, a string inside an f-string's braces cannot have that f-string's quotes."""
    line = near.before + fill
    if PairSyntax.of(near.language).nests_quotes or "{" not in line:
        return fill
    closed = [(pair, at) for at, _, pair in pairs_in(near, line + near.after).closings if pair]
    strings = [(pair, at) for pair, at in closed if pair.closer in _OTHER_QUOTE]
    letters = list(line)
    for inner, end in strings:
        quote = inner.closer
        nested = any(outer.closer == quote and outer.at < inner.at and end < at for outer, at in strings)
        is_own = len(near.before) <= inner.at and end < len(line)
        if nested and is_own and _OTHER_QUOTE[quote] not in line[inner.at : end]:
            letters[line.index(quote, inner.at)] = letters[end] = _OTHER_QUOTE[quote]
    return "".join(letters[len(near.before) :])


def _nearby(near: Vicinity) -> tuple[str, ...]:
    return (*near.above, near.before, *near.below)


def _indent_unit(near: Vicinity) -> str:
    return " " * min((depth(line) for line in _nearby(near) if depth(line) > 1), default=4)
