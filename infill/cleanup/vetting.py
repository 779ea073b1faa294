"""From a model's raw fill to an edit that is safe to offer: clean it, validate it, trim it or refuse it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from infill.cleanup import accents, loops, overlap, trimming, whitespace
from infill.cleanup.overlap import Choice
from infill.request import Syntax
from infill.syntax import Checker, Parsers, Verdict, blocks
from infill.syntax.cursor import Cursor
from infill.syntax.lexing import CLOSING_LINE, unmatched
from infill.syntax.outline import outline

MAX_FILL = 8000
"""Characters of a raw fill beyond these are dropped."""

# Control characters, and what is left of a character that was cut in two.
_DEBRIS = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff\ufffd]")
_RANK = {"valid": 0, "unchecked": 1, "incomplete": 1, "invalid": 2}


@dataclass(frozen=True)
class Edit:
    """`prefix + text + suffix[covers:]` is the new document."""

    text: str
    covers: int
    syntax: Syntax
    trimmed: bool = False
    """A loop, debris or a part that does not parse was cut off."""


@dataclass(frozen=True)
class Rejection:
    reason: str
    error_at: int | None = None
    """Where in the raw fill it goes wrong, if the fault is in its syntax."""


class Site:
    """One cursor in a document whose lines end in line feeds."""

    def __init__(
        self, parsers: Parsers, prefix: str, suffix: str, language: str | None, *, may_cover: bool = False
    ) -> None:
        self._prefix = prefix
        self._suffix = suffix
        self._may_cover = may_cover
        self._cursor = Cursor.between(prefix, suffix, language)
        self._checker = Checker(parsers, prefix, suffix, language)

    def vet(self, raw: str) -> Edit | Rejection:
        cursor = self._cursor
        whole = raw.replace("\r\n", "\n").replace("\r", "\n")
        fill = _DEBRIS.split(whole[:MAX_FILL], maxsplit=1)[0]
        trimmed = fill != whole
        fill = whitespace.match_indent_style(cursor, accents.match_accents(cursor, fill))
        fill = whitespace.drop_extra_indent(cursor, fill)
        fill = whitespace.drop_doubled_space(cursor, fill)
        if not fill.strip():
            return Rejection("it is empty")
        unlooped = loops.cut_repeated_lines(cursor, loops.cut_loop_in_line(cursor, fill))
        if not unlooped.strip():
            return Rejection("it repeats itself")
        trimmed |= unlooped != fill

        choice = self._join(unlooped)
        verdict = self.check(*choice)
        if verdict.status == "invalid":
            error_at = verdict.error_at or 0
            shorter = self._trim(choice.text, error_at)
            if shorter is None:
                return Rejection("it does not parse", _same_place(raw, choice.text, error_at))
            choice, verdict, trimmed = shorter, self.check(*shorter), True
        assert verdict.status != "invalid"
        if not choice.text.strip() or self._needless_repeat(choice):
            return Rejection("it repeats what follows")
        return Edit(choice.text, choice.covers, verdict.status, trimmed)

    def check(self, text: str, covers: int = 0) -> Verdict:
        """Validation alone."""
        return self._checker.check(text, covers)

    def in_the_way(self) -> bool:
        """Whether an unasked suggestion would hinder: where Tab means indent, or inside or before a word."""
        indenting = not self._cursor.before.strip() and self._cursor.after.strip()
        return bool(indenting or re.match(r"\w", self._cursor.after))

    def opens_block(self) -> bool:
        """Whether the cursor is just after the header of a block that has no body yet."""
        return blocks.opens_block(self._cursor)

    def is_nested(self) -> bool:
        """Whether the last line before the cursor is indented."""
        return any(line[0].isspace() for line in self._cursor.above[-1:])

    def outline(self) -> list[tuple[int, str]]:
        """The imports above the cursor and the signatures around it, each line with its number from 0."""
        return outline(self._prefix, self._suffix, self._cursor.language)

    def block_end(self, raw: str) -> int | None:
        """How much of `raw` lies in the block being written; None while it has not left that block."""
        return blocks.block_end(self._cursor, raw[:MAX_FILL])

    def _join(self, fill: str) -> Choice:
        cursor = self._cursor
        fills = [*islice(overlap.cuts_before_following_lines(cursor, fill), 3), fill]
        return self._best(
            choice
            for text in fills
            for choice in overlap.joins_with_rest_of_line(
                cursor, whitespace.drop_trailing_space(cursor, text), may_cover=self._may_cover
            )
        )

    def _best(self, choices: Iterable[Choice]) -> Choice:
        """The first choice that parses; failing that, the one that leaves the fewest brackets unmatched."""
        ranked = []
        for choice in choices:
            status = self.check(*choice).status
            if status == "valid":
                return choice
            ranked.append((_RANK[status], unmatched(self._line(choice), self._cursor.language).count, choice))
        return min(ranked, key=lambda entry: entry[:2])[2]

    def _trim(self, text: str, error_at: int) -> Choice | None:
        for head in trimming.finished_phrases(self._cursor, text, error_at):
            choice = self._join(head)
            status = self.check(*choice).status
            if choice.text.strip() and (status == "valid" or (status == "incomplete" and head.endswith(";"))):
                return choice
        if lines := trimming.whole_lines(text, error_at):
            choice = self._join(lines)
            if choice.text.strip() and self.check(*choice).status != "invalid":
                return choice
        return None

    def _needless_repeat(self, choice: Choice) -> bool:
        if not overlap.repeats_next_line(self._cursor, self._line(choice)):
            return False
        # A line that is begun needs an end, but not this one.
        begun = self._cursor.before.strip() and not CLOSING_LINE.match(self._cursor.before)
        return bool(begun) or self.check(*choice).status != "valid" or self.check("").status == "valid"

    def _line(self, choice: Choice) -> str:
        return self._cursor.before + choice.text + self._cursor.after[choice.covers :]


def _same_place(raw: str, cleaned: str, offset: int) -> int:
    """The offset in `raw` of `cleaned[offset]`. Up to their ends the two differ only in white space."""
    seen = len(re.findall(r"\S", cleaned[:offset]))
    places = [found.start() for found in re.finditer(r"\S", raw[:MAX_FILL])]
    return places[min(seen, len(places) - 1)]
