"""A text may be unfinished only at the end of its line. Before other text, what it opens it closes, once."""

import re
from functools import cached_property

from infill.languages.lexer import Brackets
from infill.syntax.lexing import code_only, has_code, unmatched
from infill.syntax.pairs import Pair, Pairs, has_tags, pairs_in
from infill.syntax.vicinity import COLUMNS, Vicinity


class PairCheck:
    """The check on pairs at one cursor. `document` is the text around it, for counting tags."""

    def __init__(self, near: Vicinity, document: str) -> None:
        self._near, self._document = near, document

    def fault(self, text: str, covers: int, *, parses: bool) -> int | None:
        """Where the text goes wrong. If it `parses`, only what grammars overlook is looked for."""
        near, rest = self._near, self._near.after[covers:]
        if not rest.strip() and "</" not in text:
            return None
        if len(near.after) >= COLUMNS:
            return None  # The line's end is out of sight.
        new = pairs_in(near, near.before + text + rest)
        faults = [self._spare_closing_tag(new, text, covers), self._closed_twice(new, text, covers, parses)]
        if has_code(rest, near.language) and (not parses or near.is_markup):
            faults += self._left_open(new, text, covers), self._spare_closer(new, text, covers)
        return min((fault for fault in faults if fault is not None), default=None)

    @cached_property
    def _old(self) -> Pairs:
        return pairs_in(self._near, self._near.before + self._near.after)

    def _closed_twice(self, new: Pairs, text: str, covers: int, parses: bool) -> int | None:
        """Each closer right of the cursor that closed something left of it must still close something."""
        start = len(self._near.before)
        if any(pair.inside == "string" and pair.at >= 0 for pair in self._old.unclosed):
            return None  # The gap holds a quote, so there is no telling what is inside what.
        ends = {closing.end - len(text) + covers for closing in new.closings if closing.pair}
        holders = [closing.pair for closing in self._old.closings if closing.pair and closing.at >= start]
        # A grammar knows its own brackets, but to it a spare `}` in a string, or `>` in prose, is just text.
        in_text = any(pair.at < start and (pair.loose or pair.inside != "code") for pair in holders)
        if parses and not in_text:
            return None
        for at, end, pair in self._old.closings:
            if pair and pair.at < start and at >= start + covers and end not in ends:
                early = (each.at - start for each in new.closings if each.pair == pair)
                return max(0, min(next(early, len(text)), len(text)))
        return None

    def _left_open(self, new: Pairs, text: str, covers: int) -> int | None:
        start = len(self._near.before)
        was_closed = {pair for at, _, pair in self._old.closings if pair and pair.at < start <= at}
        for pair in (*new.unclosed, *was_closed.intersection(new.open)):
            own = start <= pair.at < start + len(text)
            # In `print(len(xs)` the text has taken the closer of an earlier bracket.
            robbed = pair in was_closed
            swallows_the_rest = pair.at >= 0 and pair.closer in ("'", '"')
            bracket = robbed and pair.inside == "code"
            if bracket or ((own or robbed or swallows_the_rest) and not self._is_excused(pair, text, covers)):
                return len(text)
        return len(text) if self._takes_an_angle(text, covers) else None

    def _takes_an_angle(self, text: str, covers: int) -> bool:
        """As `Vec<u8` does before the `>` of other generics."""
        if has_tags(self._near) or not self._near.after.startswith(">", covers):
            return False
        code = self._near.before[-1:].strip("<>") + code_only(text, self._near.language)
        return len(re.findall(r"\w<(?![<=])", code)) > len(re.findall(r"(?<![-= ])>", code)) - covers

    def _spare_closer(self, new: Pairs, text: str, covers: int) -> int | None:
        start = len(self._near.before)
        own = [at - start for at, end, pair in new.closings if not pair and start <= at == end - 1]
        if (
            not own
            or own[0] >= len(text)
            or self._unmatched(text, covers).count <= self._unmatched("", 0).count
        ):
            return None
        return own[0]

    def _is_excused(self, pair: Pair, text: str, covers: int) -> bool:
        """Whether a later line closes it, or the document does not close its kind."""
        if pair.inside == "text":
            return pair.at < 0 or self._open_elements(pair.name, self._document) != 0
        return pair.closer in ")]}" and self._unmatched(text, covers).count < self._unmatched("", 0).count

    def _unmatched(self, text: str, covers: int) -> Brackets:
        near = self._near
        line = near.before + text + near.after[covers:]
        return unmatched("\n".join((*near.above, line, *near.below)), near.language)

    def _spare_closing_tag(self, new: Pairs, text: str, covers: int) -> int | None:
        """Where the text closes an element that is not open, or that the document closes anyway."""
        near, start = self._near, len(self._near.before)
        line = near.before + text + near.after[covers:]
        for at, end, pair in new.closings if has_tags(near) else ():
            if start < end and at < start + len(text) and line.startswith("</", at):
                name = line[at + 2 : end - 1].strip()
                grown = self._open_elements(name, line) - self._open_elements(name, near.before + near.after)
                if grown < 0 and self._open_elements(name, self._document) + grown < 0:
                    return max(0, at - start)
                skipped = (inner for inner in new.abandoned if start <= inner.at < at and not inner.loose)
                if pair and not all(self._is_excused(inner, text, covers) for inner in skipped):
                    return max(0, at - start)
        return None

    @staticmethod
    def _open_elements(name: str, text: str) -> int:
        """How many more of them the text opens than closes."""
        name = re.escape(name)
        if not name:
            return text.count("<>") - text.count("</>")
        opened = len(re.findall(rf"<{name}(?![\w:.-])", text))
        empty = len(re.findall(rf"<{name}(?![\w:.-])(?:=>|[^<>]){{0,2000}}+(?<=/)>", text))
        return opened - empty - len(re.findall(rf"</{name}\s*>", text))
