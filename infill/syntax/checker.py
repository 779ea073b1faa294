"""Validation at one cursor: who judges a text, and when nobody can."""

import re
from functools import cached_property

from infill.syntax.parsers import Parsers, TooHard
from infill.syntax.python import PythonCheck
from infill.syntax.trees import TreeCheck
from infill.syntax.verdict import UNCHECKED, Verdict
from infill.syntax.window import REACH, first_part, last_part

MAX_LINE = 20_000
"""Next to a longer line nothing is checked."""

# Parsers refuse these, or take them for the end of the file.
_UNPARSABLE = re.compile("[\0\ud800-\udfff]")


class Checker:
    """Judges texts at one cursor. Nothing is parsed until the first is asked about."""

    def __init__(self, parsers: Parsers, prefix: str, suffix: str, language: str | None) -> None:
        self._parsers = parsers
        self._prefix = prefix
        self._suffix = suffix
        line = len(prefix) - prefix.rfind("\n") + (suffix.find("\n") % (len(suffix) + 1))
        self._language = language if line <= MAX_LINE else None
        self._verdicts: dict[tuple[str, int], Verdict] = {}

    def check(self, text: str, covers: int = 0) -> Verdict:
        """The verdict on `prefix + text + suffix[covers:]`."""
        if (text, covers) not in self._verdicts:
            self._verdicts[text, covers] = self._judge(text, covers)
        return self._verdicts[text, covers]

    def _judge(self, text: str, covers: int) -> Verdict:
        if self._language is None or len(text) > REACH:
            return UNCHECKED
        if found := _UNPARSABLE.search(text):
            return Verdict("invalid", found.start())
        try:
            verdict = self._python.check(text, covers) if self._language == "python" else None
            return verdict or self._trees.check(text, covers)
        except TooHard:
            self._language = None
            return UNCHECKED

    @cached_property
    def _window(self) -> tuple[str, str]:
        prefix, suffix = last_part(self._prefix, self._language), first_part(self._suffix, self._language)
        return _UNPARSABLE.sub("_", prefix), _UNPARSABLE.sub("_", suffix)

    @cached_property
    def _python(self) -> PythonCheck:
        return PythonCheck(*self._window)

    @cached_property
    def _trees(self) -> TreeCheck:
        assert self._language
        return TreeCheck(self._parsers, *self._window, self._language)
