"""One request's gap as a model meets it: what is on the canvas, and what kind of fill is wanted."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.decoding.canvas import Branch
from engine.decoding.healing import Healed
from infill.languages import language_named
from infill.models.context import Context, Extent, RequestKind
from infill.models.interface import Control
from infill.models.local.vocabulary import Vocabulary
from infill.syntax.blocks import CONTROL

Goal = Literal["head", "line", "block", "body"]
"""As much as is sure, while someone types; a whole line; lines that join up with finished code below; or the
rest of what someone has begun."""

_LINE_CHARACTERS = 120
"""A longer line moves into the context in steps of this size, so that the context mostly holds."""
_LINE_TOKENS = 160
_HEALED_TOKENS = 3
_PROSE = re.compile(
    r"""(?:^\s*(?:#(?![!\[]|\s*(?:include|define|if|else|endif|pragma))|//|--\s).*\w.*|\"\"\"|'''|\*/)\s*\Z"""
)


@dataclass(frozen=True)
class Gap:
    context: Context
    vocabulary: Vocabulary
    goal: Goal
    above: str
    """The document before the canvas."""
    line: str
    """From there to the cursor: the cursor's line, and for a shifted model the token before it."""
    lead: Branch
    healed: Healed
    """The tokens of `line` are `lead`, and then these, which the model gets to spell again."""
    typed: int
    """How many bytes the healed tokens have."""
    rest_of_line: str
    may_break: bool
    """Whether the fill may have several lines."""
    described: bool
    """Whether someone has just written a comment or a docstring, and stands on the line after it."""

    @classmethod
    def of(cls, context: Context, control: Control, vocabulary: Vocabulary) -> "Gap":
        above, line = _split(_title(context) * vocabulary.special.shifted + context.before, vocabulary)
        lead, healed = _heal(line, vocabulary)
        rest_of_line = context.after.partition("\n")[0].rstrip()
        one_line = context.extent is Extent.LINE or bool(rest_of_line)
        described = context.unfinished and not one_line and _after_prose(context.before)
        goal: Goal = "line"
        if control.min_confidence > 0 or context.kind in (RequestKind.AUTOMATIC, RequestKind.START):
            goal = "head"
        elif context.multiline or described:
            goal = "body" if context.unfinished else "block"
        gated = control.min_confidence > 0 and not one_line
        may_break = context.multiline or gated or goal == "body"
        typed = len(vocabulary.spell(token for token, _ in healed))
        return cls(
            context, vocabulary, goal, above, line, lead, healed, typed, rest_of_line, may_break, described
        )

    @property
    def own_line(self) -> str:
        """What stands before the cursor on its line."""
        return self.context.before[self.context.before.rfind("\n") + 1 :]

    @cached_property
    def invites_a_block(self) -> bool:
        """Whether someone stands after a comment, a docstring or the signature of an empty function."""
        header = self.context.before[-400:].rstrip().rpartition("\n")[2]
        return self.described or (self.context.extent is Extent.BODY and not CONTROL.match(header))

    @property
    def ends_a_function(self) -> bool:
        """If it is in one."""
        return not (self.context.unfinished or self.context.after.strip("\n")[:1].isspace())

    def text(self, tokens: Branch) -> str:
        """What a span spells beyond what was typed."""
        return self.vocabulary.spell(tokens)[self.typed :].decode(errors="ignore")


def _title(context: Context) -> str:
    """The file's name, as a comment above its first line. A short file may not show its language."""
    if any(each.kind != "typed" for each in context.related):  # they show it, and a title would disown them
        return ""
    language = language_named(context.language)
    name = PureWindowsPath(context.path or "").name[:80]
    if "." not in name and language.extensions:
        name = f"{name or 'main'}.{language.extensions[0]}"
    sign = next((each for each in ("//", "#", "--") if re.match(language.line_comment, each + " ")), None)
    return (
        f"{sign} {language.name} file: {name}\n" if context.language and sign and name.isprintable() else ""
    )


def _after_prose(before: str) -> bool:
    """Whether the cursor is on an empty line after a comment or a docstring."""
    previous, _, own = before[-400:].rpartition("\n")
    return not own.strip() and bool(_PROSE.search(previous.rpartition("\n")[2]))


def _split(before: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """Tokens join a line break to what is around it, and a shifted model predicts it from the row before."""
    end = len(before[: before.rfind("\n") + 1].rstrip())
    if (steps := (len(before) - end) // _LINE_CHARACTERS - 1) > 0:
        start = end + steps * _LINE_CHARACTERS
        start = max(before.rfind(" ", start - 20, start), 0) or start
    else:
        last = before[max(before.rfind("\n", 0, end) + 1, end - 40) : end]
        pieces = [vocabulary.pieces[token] for token in vocabulary.encode(last + "\n")]
        carried = b"".join(pieces[-2:]).decode(errors="ignore")[:-1] or last[-1:]
        start = end - len(
            carried if vocabulary.special.shifted else pieces[-1].rstrip().decode(errors="ignore")
        )
    while len(line := before[start:]) > _LINE_TOKENS // 4 and len(vocabulary.encode(line)) > _LINE_TOKENS:
        start += len(line) // 2
    return before[:start], line if start or end or not vocabulary.special.shifted else "\n" + line


def _heal(line: str, vocabulary: Vocabulary) -> tuple[Branch, Healed]:
    tokens = vocabulary.encode(line)
    if line[-1:].isspace():  # space is split differently when something follows it
        *tokens, last = vocabulary.encode(line + "x")
        tokens += vocabulary.encode(vocabulary.pieces[last][:-1].decode(errors="replace"))
    healed: list[tuple[int, NDArray[np.intp]]] = []
    for at in range(max(vocabulary.special.shifted, len(tokens) - _HEALED_TOKENS), len(tokens)):
        longer = vocabulary.on_the_line(vocabulary.spell(tokens[at:]))
        if len(longer := longer[1:] if len(longer) and longer[0] == tokens[at] else longer) or healed:
            healed.append((tokens[at], longer))
    return tuple(tokens[: len(tokens) - len(healed)]), healed
