"""From a model's raw fill to an edit that is safe to offer: clean it, validate it, trim it or refuse it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from infill.cleanup import loops, overlap, scraps, style, trimming
from infill.cleanup.overlap import Choice
from infill.request import Syntax
from infill.syntax import Checker, Parsers, Validity, blocks
from infill.syntax.lexing import CLOSING_LINE, has_code, unmatched
from infill.syntax.outline import outline
from infill.syntax.vicinity import Vicinity
from infill.text.plain import unix_lines

MAX_FILL = 8000
"""Characters of a raw fill beyond these are dropped."""

# Control characters, and what is left of a character that was cut in two.
_DEBRIS = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff\ufffd]")
_RANK = {"valid": 0, "unchecked": 1, "incomplete": 1, "invalid": 2}


@dataclass(frozen=True)
class Vetted:
    """`prefix + text + suffix[covers:]` is the new document."""

    text: str
    covers: int
    syntax: Syntax
    trimmed: bool = False
    """A loop, debris or a part that does not parse was cut off."""
    closers: str = ""
    """What was added to close what the fill left open."""


@dataclass(frozen=True)
class Rejection:
    reason: str
    error_at: int | None = None
    """Where in the raw fill it goes wrong, if that is known. At its end, if it stops too early."""


class Site:
    """One cursor in a document whose lines end in line feeds."""

    def __init__(
        self, parsers: Parsers, prefix: str, suffix: str, language: str | None, *, may_cover: bool = False
    ) -> None:
        self._prefix = prefix
        self._suffix = suffix
        self._may_cover = may_cover
        self.checker = Checker(parsers, prefix, suffix, language)
        self.near = self.checker.near
        if self.checker.region.terminator:
            # The rules about text also look at what follows the embedded code.
            self.near = Vicinity.between(prefix, suffix, self.near.language)

    def vet(self, raw: str, *, mend: bool = True) -> Vetted | Rejection:
        """If it may `mend` a fill that does not parse, it closes or trims it."""
        near = self.near
        whole = unix_lines(raw)
        fill = _DEBRIS.split(whole[:MAX_FILL], maxsplit=1)[0]
        trimmed = fill != whole
        fill = style.restyled(near, fill)
        if not fill.strip():
            return Rejection("it is empty")
        unlooped = loops.cut_repeated_lines(near, loops.cut_loop_in_line(near, fill))
        if not unlooped.strip():
            return Rejection("it repeats itself")
        trimmed |= unlooped != fill

        choice = self._join(unlooped)
        validity, closers = self.check(*choice), ""
        if validity.status == "invalid":
            error_at = validity.error_at or 0
            closers = self._closers(choice) if mend else ""
            mended = Choice(choice.text + closers, choice.covers) if closers else None
            mended = mended or (self._trim(choice.text, error_at) if mend else None)
            if mended is None:
                return Rejection("it does not parse", _same_place(raw, choice.text, error_at))
            choice, validity, trimmed = mended, self.check(*mended), trimmed or not closers
        assert validity.status != "invalid"
        if not choice.text.strip() or self._needless_repeat(choice):
            return Rejection("it repeats what follows")
        if scraps.is_scrap(near, *choice) and self._is_finished():
            return Rejection("the line is finished")
        return Vetted(choice.text, choice.covers, validity.status, trimmed, closers)

    def check(self, text: str, covers: int = 0) -> Validity:
        """Validation alone."""
        return self.checker.check(text, covers)

    def in_the_way(self) -> bool:
        """Whether an unasked suggestion would hinder: where Tab means indent, or inside or before a word."""
        indenting = not self.near.before.strip() and self.near.after.strip()
        return bool(indenting or re.match(r"\w", self.near.after))

    def opens_block(self) -> bool:
        """Whether the cursor is just after the header of a block that has no body yet."""
        return blocks.opens_block(self.near)

    def is_nested(self) -> bool:
        """Whether the last line before the cursor is indented."""
        return any(line[0].isspace() for line in self.near.above[-1:])

    def outline(self) -> list[tuple[int, str]]:
        """The imports above the cursor and the signatures around it, each line with its number from 0."""
        return outline(self._prefix, self._suffix, self.near.language)

    def block_end(self, raw: str) -> int | None:
        """How much of `raw` lies in the block being written; None while it has not left that block."""
        return blocks.block_end(self.near, raw[:MAX_FILL])

    def _join(self, fill: str) -> Choice:
        near = self.near
        fills = [*islice(overlap.cuts_before_following_lines(near, fill), 3), fill]
        return self._best(
            choice
            for text in fills
            for choice in overlap.joins_with_rest_of_line(
                near, style.drop_trailing_space(near, text), may_cover=self._may_cover
            )
        )

    def _best(self, choices: Iterable[Choice]) -> Choice:
        """The first choice that parses; failing that, the one that leaves the fewest brackets unmatched."""
        ranked = []
        for choice in choices:
            status = self.check(*choice).status
            if status == "valid":
                return choice
            ranked.append((_RANK[status], unmatched(self._line(choice), self.near.language).count, choice))
        return min(ranked, key=lambda entry: entry[:2])[2]

    def _closers(self, choice: Choice) -> str:
        """Those that make the fill join up with the rest of its line, if any do."""
        if not has_code(self.near.after[choice.covers :], self.near.language):
            return ""
        ways = trimming.closers(self.near, choice.text)
        return next(
            (way for way in ways if self.check(choice.text + way, choice.covers).status != "invalid"), ""
        )

    def _trim(self, text: str, error_at: int) -> Choice | None:
        if has_code(self.near.after, self.near.language):
            choices = map(self._join, trimming.heads_in_line(self.near, text, error_at))
            # A cut is only a guess, so it has to leave no more undone than the line's own end does.
            open_ended = overlap.AUTO_CLOSED.fullmatch(self.near.after) or blocks.is_header(
                self.near.after, self.near.language
            )
            sound = ("valid", "unchecked", "incomplete" if open_ended else "")
            return next((each for each in choices if each.text and self.check(*each).status in sound), None)
        for head in trimming.finished_phrases(self.near, text, error_at):
            choice = self._join(head)
            status = self.check(*choice).status
            if choice.text.strip() and (status == "valid" or (status == "incomplete" and head.endswith(";"))):
                return choice
        if lines := trimming.whole_lines(text, error_at):
            choice = self._join(lines)
            if choice.text.strip() and self.check(*choice).status != "invalid":
                return choice
        return None

    def _is_finished(self) -> bool:
        line = (self.near.before + self.near.after).rstrip()
        return line.endswith(";") or self.check("").status == "valid"

    def _needless_repeat(self, choice: Choice) -> bool:
        if not overlap.repeats_next_line(self.near, self._line(choice)):
            return False
        # A line that is begun needs an end, but not this one.
        begun = self.near.before.strip() and not CLOSING_LINE.match(self.near.before)
        return bool(begun) or self.check(*choice).status != "valid" or self.check("").status == "valid"

    def _line(self, choice: Choice) -> str:
        return self.near.before + choice.text + self.near.after[choice.covers :]


def _same_place(raw: str, cleaned: str, offset: int) -> int:
    """The offset in `raw` of `cleaned[offset]`. Up to their ends the two differ in white space and quotes."""
    seen = len(re.findall(r"\S", cleaned[:offset]))
    places = [found.start() for found in re.finditer(r"\S", raw[:MAX_FILL])]
    return places[seen] if seen < len(places) else len(raw)
