"""What the denoiser, which knows only tokens, is told about the text."""

import re
from collections.abc import Hashable, Sequence

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Branch
from engine.decoding.masks import Guess
from infill.models.context import Extent
from infill.models.interface import Control
from infill.models.local.config import DecodingConfig
from infill.models.local.rules import RULES, LogitRule, Situation
from infill.syntax.lexing import has_code, indentation

_LOOP_TOKENS = 18
_LAYOUT = re.compile(rb"(?<=\S) +(?=\W)|(?<=[^\s\w]) +|\n(?=\n)")
"""Space that changes no meaning."""


class GapGuide:
    """The engine's `Guide`, made of the rules that its config names."""

    def __init__(self, situation: Situation, control: Control, config: DecodingConfig) -> None:
        self.gap, self.matches, self.endings = situation.gap, situation.matches, situation.endings
        self.ends_spans = situation.endings.learnt
        self.control, self.config, self.lines = control, config, config.lines
        made = (make(situation) for name, make in RULES.items() if name in config.rules)
        self.rules: list[LogitRule] = [*filter(None, made)]
        self._next_lines = [*filter(str.strip, self.gap.context.after[:600].split("\n")[1:])][:2]
        self._closers = self.endings.of_a_line
        if self.lines > 1 and self.gap.goal != "head":
            indent = len(indentation("".join(self._next_lines[:1]))) if self.gap.goal == "block" else None
            self._closers = self.endings.of_a_block(indent)

    def reweigh(self, tokens: Branch, probabilities: Probabilities) -> None:
        for rule in self.rules:
            rule(tokens, probabilities)

    def closing(self, tokens: Branch, probabilities: Probabilities) -> float:
        ends = self._closers
        chance = float(probabilities[ends].sum())
        probabilities[self.endings.banned] = 0
        if self.lines == 1:
            probabilities[ends] = 0
        return chance

    def copy(self, tokens: Branch) -> Sequence[Guess]:
        return self.matches.copy(self.gap.lead + tokens)

    def gist(self, tokens: Branch) -> Hashable:
        return _LAYOUT.sub(b"", self.gap.vocabulary.spell(tokens).replace(b"'", b'"'))

    def enough(self, tokens: Branch) -> bool:
        if tokens and not self.gap.vocabulary.pieces[tokens[-1]]:  # a mask has guessed the end token
            return True
        tail = tokens[-_LOOP_TOKENS:]
        if len(tail) == _LOOP_TOKENS and any(tail[period:] == tail[:-period] for period in range(1, 7)):
            return True
        text, rest = self.gap.text(tokens), self.gap.rest_of_line
        if rest and (rest if len(rest) > 3 else rest + "\n") in text[1:]:
            return True
        return "\n" in text and self.end_of(text) is not None

    def end_of(self, text: str) -> int | None:
        """Where a fill ends, if it is too long, leaves its block, or runs into what follows."""
        gap, start = self.gap, len(text) - len(text.lstrip()) if self.lines > 1 else 0
        if gap.context.multiline and self.control.enough(text):
            return len(text[: text.rindex("\n")].rstrip()) if "\n" in text else None
        first = (gap.own_line + text[:start]).rpartition("\n")[2] + text[start:]
        if gap.goal == "block" and len(first) > 20 and first.startswith(f"{''.join(self._next_lines[:1])}\n"):
            return start
        breaks = [*re.finditer(r"\s*\n([ \t]*)(.*)", text[start:])]
        for number, found in enumerate(breaks, 1):
            if number >= self.lines or self._leaves(found, len(first) - len(first.lstrip())):
                return start + found.start()
            # Where nothing says that more is missing, a line that was begun is only finished.
            begun = (
                gap.context.extent is Extent.GAP
                and gap.own_line.strip()
                and text[: start + found.start()].strip()
            )
            if (
                begun
                and self.control.fault(text[: start + found.start()].removesuffix(gap.rest_of_line)) is None
            ):
                return start + found.start()
            # One such line may be a true repeat, as of `}`; then the ranking has the last word.
            written = [each[1] + each[2] for each in breaks[number - 1 : -1]]
            telling = gap.goal != "block" or len("".join(written[:1]).strip()) > 8
            if written and written[: 1 if telling else 2] == self._next_lines[: 1 if telling else 2]:
                return start + found.start()
        return None

    def _leaves(self, line_break: re.Match[str], indent: int) -> bool:
        """A gap's block ends with its definition. Where nobody asked for a block, a paragraph is the most,
        and the code under a comment ends at the next comment."""
        outdented = line_break[2][:1] not in ("", ")", "]", "}") and len(line_break[1]) < indent
        if not self.gap.context.multiline:
            is_comment = line_break[2] and not has_code(line_break[2], self.gap.context.language)
            is_next_step = self.gap.described and is_comment and len(line_break[1]) == indent
            return outdented or bool(is_next_step) or line_break[0].count("\n") > 1
        return outdented and not line_break[1] and not "".join(self._next_lines)[:1].isspace()
