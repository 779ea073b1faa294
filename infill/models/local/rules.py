"""The rules on the next token's probabilities, in the order in which they apply.

Each function looks at one request, and gives its rule, or None if that has no bearing there.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Branch
from infill.models.local.copy_prior import Matches
from infill.models.local.endings import Endings
from infill.models.local.fitted import FittedModel
from infill.models.local.gap import Gap
from infill.models.local.loose_ends import loose_ends

if TYPE_CHECKING:
    from infill.models.local.network import LoadedNetwork

LogitRule = Callable[[Branch, Probabilities], None]
_WORD = re.compile(r"[\w$]*")
_NEEDED_SHARE, _NEEDED_GAIN, _MOST_NEEDED = 0.3, 10, 3
_LISTED_GAIN = 100
_LISTED_ODDS = {True: 3, False: 1000}
"""The least odds of the listed names, under a gate and without. A language's server may be behind, or the
name about to be defined, but someone who asks wants one of those that exist."""


@dataclass(frozen=True)
class Situation:
    gap: Gap
    matches: Matches
    endings: Endings
    copy_weights: FittedModel

    @classmethod
    def of(cls, gap: Gap, network: "LoadedNetwork") -> "Situation":
        return cls(gap, Matches(network.copying, gap.context), network.endings, network.fitted["copy prior"])


def copy_prior(situation: Situation) -> LogitRule | None:
    lead, matches, weights = situation.gap.lead, situation.matches, situation.copy_weights
    return lambda tokens, p: matches.reweigh(lead + tokens, p, weights)


def known_names(situation: Situation) -> LogitRule | None:
    """The word at the cursor becomes one of the names that the language's own server lists."""
    gap, vocabulary = situation.gap, situation.gap.vocabulary
    word = _first_word(gap.own_line[:-200:-1])[::-1]
    names = sorted(name for name in gap.context.names if name.startswith(word))

    def fits(text: str) -> bool:
        start = _first_word(text)
        found = "".join(names[bisect_left(names, start) :][:1])
        return found.startswith(start) if start == text else found == start

    def rule(tokens: Branch, p: Probabilities) -> None:
        spelled = vocabulary.spell(tokens)
        if _first_word(text := word + gap.text(tokens)) != text:
            return
        begun = [name for name in names if name.startswith(text)][:40]
        stem = len(spelled) - gap.typed + len(word.encode())
        spellings = (
            vocabulary.encode(name.encode()[max(stem, 0) :].decode(errors="ignore"))[:1] for name in begun
        )
        candidates = {*np.flatnonzero(p > 1e-4).tolist(), *(token for each in spellings for token in each)}
        allowed = [token for token in candidates if fits(word + gap.text((*tokens, token)))]
        if listed := float(p[allowed].sum()):
            odds = _LISTED_ODDS[gap.goal == "head"]
            p[allowed] *= max(_LISTED_GAIN, min(1e30, odds * float(p.sum()) / listed))

    return rule if names else None


def needed_names(situation: Situation) -> LogitRule | None:
    """A name that the code below uses, and nothing defines, is mostly what the gap is for. It gets a share of
    each line's start, and is raised elsewhere, so that the ranking has such fills to choose from."""
    gap, vocabulary = situation.gap, situation.gap.vocabulary
    needed = sorted(loose_ends(gap.context).undefined) if gap.goal in ("line", "block") else []
    needed += ["return"] * (gap.goal in ("line", "block") and gap.ends_a_function)

    def rule(tokens: Branch, p: Probabilities) -> None:
        line = vocabulary.spell(gap.lead + tokens).rpartition(b"\n")[2].decode(errors="ignore")
        lacking = [name for name in needed if name not in _WORD.findall(gap.text(tokens))]
        word, total = _first_word(line[::-1])[::-1], p.sum()
        rests = [name[len(word) :] for name in lacking if word and name.startswith(word) and name != word]
        starts = [" " * bool(line) + name for name in lacking]
        for texts, is_due in ((starts, line.isspace()), (rests, True)):
            if firsts := [vocabulary.encode(text)[0] for text in texts]:
                own, most = p[firsts], total / len(firsts)
                p[firsts] = np.maximum(own, np.clip(own * _NEEDED_GAIN, is_due * _NEEDED_SHARE * most, most))

    return rule if 0 < len(needed) <= _MOST_NEEDED else None


def no_blank_line(situation: Situation) -> LogitRule | None:
    """Blank lines are common in code, but nobody asks for one."""
    gap = situation.gap
    breaks = np.array([*gap.vocabulary.line_breaks, gap.vocabulary.end])

    def rule(tokens: Branch, p: Probabilities) -> None:
        if len(gap.vocabulary.spell(tokens)) >= gap.typed and not gap.text(tokens).strip():
            p[breaks] *= 0.01

    return None if gap.goal == "head" or gap.own_line.strip() or gap.rest_of_line else rule


def no_more_prose(situation: Situation) -> LogitRule | None:
    """On the empty line after a comment or a docstring, code is wanted."""
    gap = situation.gap

    def rule(tokens: Branch, p: Probabilities) -> None:
        if not gap.text(tokens).strip():
            for start in (b"#", b"//", b"/*", b'"""'):
                p[gap.vocabulary.extending(start)] *= 0.01
                p[gap.vocabulary.extending(b" " + start)] *= 0.01

    return rule if gap.goal in ("body", "head") and gap.described else None


def one_line_end(situation: Situation) -> LogitRule | None:
    """Some vocabularies have `;` with one line break and with two. In a fill of one line they are the same,
    so they must not split its probability."""
    gap, joined = situation.gap, situation.endings.joined

    def rule(tokens: Branch, p: Probabilities) -> None:
        if len(gap.vocabulary.spell(tokens)) >= gap.typed:  # while healing, the breaks may be typed ones
            every = np.concatenate(joined)
            sums, p[every] = np.add.reduceat(p[every], np.cumsum([0, *map(len, joined[:-1])])), 0
            p[[each[0] for each in joined]] = sums

    return rule if joined and not gap.may_break else None


RULES: dict[str, Callable[[Situation], LogitRule | None]] = {
    rule.__name__: rule
    for rule in (copy_prior, one_line_end, needed_names, known_names, no_blank_line, no_more_prose)
}


def _first_word(text: str) -> str:
    found = _WORD.match(text)
    return found[0] if found else ""
