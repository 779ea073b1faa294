"""Validation at one cursor: by Python's parser or else by tree-sitter, and then by the pairs on the line."""

import re
from functools import cached_property

from infill.languages.parsers import Parsers, TimeBudget, TooHard
from infill.syntax import expressions
from infill.syntax.embedding import Embedding, Region, region_at
from infill.syntax.excerpt import REACH, UNPARSABLE, Excerpt, excerpt_at
from infill.syntax.joining import PairCheck
from infill.syntax.lexing import has_code
from infill.syntax.python import PythonCheck
from infill.syntax.quirks import Quirks
from infill.syntax.trees import TreeCheck
from infill.syntax.validity import UNCHECKED, Validity
from infill.syntax.vicinity import Vicinity
from infill.text.languages import NAMES

MAX_LINE = 4000
"""Next to a longer line only pairs are checked."""


class Checker:
    """Judges texts at one cursor. Nothing is parsed until the first is asked about."""

    def __init__(self, parsers: Parsers, prefix: str, suffix: str, language: str | None) -> None:
        self._parsers = parsers
        self.region: Region = region_at(prefix, suffix, language)
        prefix, suffix, language = self.region[:3]
        self.near = Vicinity.between(prefix, suffix, language)
        before, after = prefix[-MAX_LINE:].rpartition("\n")[2], suffix[:MAX_LINE].partition("\n")[0]
        self._line = UNPARSABLE.sub("_", before), UNPARSABLE.sub("_", after)
        self._can_parse = language in NAMES and len(before + after) < MAX_LINE
        self._budget = TimeBudget()
        self._known: dict[tuple[str, int], Validity] = {}

    def check(self, text: str, covers: int = 0) -> Validity:
        """Of `prefix + text + suffix[covers:]`."""
        if (text, covers) not in self._known:
            self._known[text, covers] = self._judge(text, covers)
        return self._known[text, covers]

    def after(self, typed: str) -> "Checker":
        """For the cursor as it would stand after `typed`."""
        region = self.region
        return Checker(self._parsers, region.prefix + typed, region.suffix, region.language)

    @cached_property
    def excerpt(self) -> Excerpt | None:
        """The text around the cursor's line, if there is a grammar."""
        if not self._can_parse:
            return None
        assert self.region.language
        return excerpt_at(self._parsers, self.region.prefix, self.region.suffix, self.region.language)

    def _judge(self, text: str, covers: int) -> Validity:
        region = self.region
        if region.terminator and (end := re.search(region.terminator, text)):
            if region.terminated:
                return Validity("invalid", end.start())
            return self.check(text[: end.start()], min(covers, len(region.suffix)))
        if found := UNPARSABLE.search(text):
            return Validity("invalid", found.start())
        validity = self._parsed(text, covers)
        if validity.status == "invalid":
            return validity
        fault = self._pairs.fault(text, covers, parses=validity.parses)
        if fault is None and text and validity.status == "incomplete" and self._breaks_a_whole_line(covers):
            fault = len(text)
        return validity if fault is None else Validity("invalid", fault)

    def _breaks_a_whole_line(self, covers: int) -> bool:
        return has_code(self.near.after[covers:], self.near.language) and self.check("").parses

    def _parsed(self, text: str, covers: int) -> Validity:
        excerpt = self.excerpt
        if excerpt is None or not self._can_parse or len(text) > REACH:
            return UNCHECKED
        self._budget.renew()
        try:
            if Embedding.of(excerpt.language).expressions:
                fault = expressions.fault(self.near, text, covers, self._budget)
                if fault is not None:
                    return Validity("invalid", fault)
            if Quirks.of(excerpt.language).second_parser and (validity := self._python.check(text, covers)):
                return validity
            return self._trees.check(text, covers)
        except TooHard:
            self._can_parse = False
            return UNCHECKED

    @cached_property
    def _pairs(self) -> PairCheck:
        return PairCheck(self.near, self.region.prefix[-5 * REACH :] + self.region.suffix[: 5 * REACH])

    @cached_property
    def _python(self) -> PythonCheck:
        assert self.excerpt
        return PythonCheck(self.excerpt.above + self._line[0], self._line[1] + self.excerpt.below)

    @cached_property
    def _trees(self) -> TreeCheck:
        if not (self.excerpt and self.excerpt.pruned):
            raise TooHard
        return TreeCheck(self.excerpt.pruned, *self._line, self._budget)
