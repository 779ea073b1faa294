"""Validation at one cursor: picks the part of the document to parse, and who judges it."""

import re
from functools import cached_property

from infill.syntax.parsers import Parsers, TooHard
from infill.syntax.python import PythonCheck
from infill.syntax.trees import TreeCheck
from infill.syntax.verdict import UNCHECKED, Verdict

REACH = 128_000
"""The most characters parsed on each side of the cursor."""
MAX_LINE = 20_000
"""Next to a longer line nothing is checked."""

_STEP = REACH // 4
# Parsers refuse these, or take them for the end of the file.
_UNPARSABLE = re.compile("[\0\ud800-\udfff]")
_PARAGRAPH = re.compile(r"\n\n+([ \t]*)(?=[\w@#/])")


class Checker:
    """Judges texts at one cursor. Nothing is parsed until the first is asked about."""

    def __init__(self, parsers: Parsers, prefix: str, suffix: str, language: str | None) -> None:
        self._parsers = parsers
        self._prefix = _UNPARSABLE.sub("_", _last_part(prefix))
        self._suffix = _UNPARSABLE.sub("_", _first_part(suffix))
        self._whole = len(prefix) <= REACH and len(suffix) <= REACH
        line = len(prefix) - prefix.rfind("\n") + (suffix.find("\n") % (len(suffix) + 1))
        self._language = language if line <= MAX_LINE else None
        if language == "php" and len(prefix) > REACH:
            self._prefix = "<?php\n" + self._prefix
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
    def _python(self) -> PythonCheck:
        return PythonCheck(self._prefix, self._suffix)

    @cached_property
    def _trees(self) -> TreeCheck:
        assert self._language
        return TreeCheck(self._parsers, self._prefix, self._suffix, self._language, whole=self._whole)


def _last_part(prefix: str) -> str:
    if len(prefix) <= REACH:
        return prefix
    # Rounded, so that the cut stays where it is from one keystroke to the next.
    start = (len(prefix) - REACH) // _STEP * _STEP + _STEP
    return prefix[_seam(prefix, start) :]


def _first_part(suffix: str) -> str:
    if len(suffix) <= REACH:
        return suffix
    start = len(suffix) - (len(suffix) - REACH) // _STEP * _STEP - 2 * _STEP
    return suffix[: _seam(suffix, start)]


def _seam(text: str, start: int) -> int:
    """The line start in the next stretch that most likely lies between two definitions."""
    paragraphs = _PARAGRAPH.finditer(text, start, start + _STEP)
    best = min(paragraphs, key=lambda found: len(found[1]), default=None)
    return best.start(1) if best else max(start, text.find("\n", start, start + _STEP) + 1)
