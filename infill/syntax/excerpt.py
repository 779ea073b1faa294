"""The text around a line that is parsed. It is kept while someone types on that line.

Of a long document it holds the near part, and the headers and closers of the blocks around that part.
"""

import re
from functools import cached_property, lru_cache

from infill.languages import Analysis, analyse, language_named
from infill.languages.parsers import Parsed, Parsers, TimeBudget, TooHard
from infill.syntax.blocks import Blocks
from infill.syntax.embedding import Embedding, without_magics
from infill.syntax.lexing import CLOSING_LINE, depth, indentation, line_end, unmatched
from infill.syntax.pruning import Pruned, pruned
from infill.syntax.quirks import preprocessed

REACH = 40_000
"""The most characters parsed on each side of the cursor."""
OUTER_REACH = 1_000_000
"""How far off the headers and closers of the blocks around them are looked for."""

UNPARSABLE = re.compile("[\0\ud800-\udfff]")
"""Parsers refuse these, or take them for the end of the file."""

_STEP = REACH // 4
_MAX_OUTER_LINES = 100
_START = re.compile(r"""\n(\n*)([ \t]*)(?=[\w@"'{]|/[/*])(?!(?:else|end|fi|done|case|public:|private:)\b)""")
_CODE = r"""(?![\s#*]|/[/*]|--|\w+:$)[^\n]+"""


class Excerpt:
    def __init__(self, parsers: Parsers, above: str, stub: str, below: str, language: str) -> None:
        """`stub` stands in for the cursor's line."""
        self._parsers, self._stub, self.language = parsers, stub, language
        clean = without_magics if Embedding.of(language).holds == "magics" else str
        self.above = clean(UNPARSABLE.sub("_", _near_part_above(above, language)))
        """Whole lines."""
        self.below = clean(UNPARSABLE.sub("_", _near_part_below(below, language)))
        """From the end of the cursor's line."""

    @cached_property
    def place(self) -> int:
        """The stub's first byte after its indentation, in `parsed`."""
        return len(self.above.encode()) + len(indentation(self._stub))

    @cached_property
    def parsed(self) -> Parsed | None:
        """None if that takes too long."""
        # Some grammars want the last line ended.
        parts = (self.above, self._stub, self.below + "\n")
        try:
            return self._parsers.parse(self.language, b"".join(preprocessed(p, self.language) for p in parts))
        except TooHard:
            return None

    @cached_property
    def analysis(self) -> Analysis:
        """Of the text that was parsed."""
        text = self.parsed.source.decode() if self.parsed else ""
        if text.isascii():  # Then bytes count characters, and the tree can be shared.
            return Analysis(text, language_named(self.language), self.parsed)
        return analyse(text, self.language)

    @cached_property
    def offset(self) -> int:
        """`place` in the characters of `analysis`."""
        return len(self.parsed.source[: self.place].decode()) if self.parsed else 0

    @cached_property
    def pruned(self) -> Pruned | None:
        """None if parsing takes too long."""
        if self.parsed is None:
            return None
        try:
            return pruned(self.parsed, self.above, self._stub, self.below + "\n", TimeBudget())
        except TooHard:
            return None


def excerpt_at(parsers: Parsers, prefix: str, suffix: str, language: str) -> Excerpt:
    start, end = prefix.rfind("\n") + 1, line_end(suffix, 0)
    line = prefix[start:] + suffix[:end]
    left = unmatched(line, language)
    # Its braces keep the blocks around it whole. Where there are none, a statement keeps it inside its block.
    braces = "".join(line[at] for at in sorted(left.closers + left.openers) if line[at] in "{}")
    stub = indentation(line) + ("_" if Blocks.of(language).by_indentation else braces)
    return _excerpt(parsers, prefix[:start], stub, suffix[end:], language)


_excerpt = lru_cache(maxsize=4)(Excerpt)


def _near_part_above(prefix: str, language: str | None) -> str:
    if len(prefix) <= REACH:
        return prefix
    # Rounded, so that the cut stays where it is from one line to the next.
    cut = _cut_point(prefix, (len(prefix) - REACH) // _STEP * _STEP + _STEP, language)
    headers: list[str] = []
    level = depth(prefix[cut : cut + 200])
    for line in reversed(prefix[max(0, cut - OUTER_REACH) : cut].split("\n")) if level else ():
        if depth(line) < level and re.match(rf"\s*{_CODE}", line):
            headers.append(line[:1000] + "\n")
            # A lone `{`, or `) {`, needs the line that it goes on from.
            level = depth(line) + bool(line.strip() == "{" or CLOSING_LINE.match(line))
            if not level or len(headers) > _MAX_OUTER_LINES:
                break
    return Embedding.of(language).prologue + "".join(reversed(headers)) + prefix[cut:]


def _near_part_below(suffix: str, language: str | None) -> str:
    if len(suffix) <= REACH:
        return suffix
    cut = _cut_point(suffix, len(suffix) - (len(suffix) - REACH) // _STEP * _STEP - 2 * _STEP, language)
    closers: list[str] = []
    level, at = depth(suffix[cut : cut + 200]), cut - 1
    while level and not Blocks.of(language).by_indentation and len(closers) < _MAX_OUTER_LINES:
        outer = re.compile(rf"\n((?: {{0,{level - 1}}}|\t{{0,{(level - 1) // 4}}}){_CODE})", re.MULTILINE)
        found = outer.search(suffix, at, cut + OUTER_REACH)
        if not found:
            break
        closers.append(found[1][:1000] + "\n")
        level, at = depth(found[1]) + found[1].rstrip().endswith("{"), found.end()
    return suffix[:cut] + "".join(closers)


def _cut_point(text: str, start: int, language: str | None) -> int:
    """The line start in the next stretch that most likely lies between two definitions."""
    start_of = Blocks.of(language).cut_before
    starts = (
        [*re.compile(rf"\n(\n*)([ \t]*)(?={start_of})").finditer(text, start, start + _STEP)]
        if start_of
        else []
    )
    starts = starts or [*_START.finditer(text, start, start + _STEP)]
    best = min(starts, key=lambda found: (not found[1], len(found[2])), default=None)
    return best.start(2) if best else max(start, text.find("\n", start, start + _STEP) + 1)
