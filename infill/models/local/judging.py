"""How likely the model finds given fills. One pass serves them all, since their starts form a tree."""

import codecs
import math
from collections.abc import Sequence

from engine.backends.interface import Probabilities
from engine.decoding.layout import Rows
from engine.decoding.passes import Passes
from engine.steps import Steps
from infill.models.interface import Likelihood
from infill.models.local.canonical import canonical
from infill.models.local.slot import Slot
from infill.models.local.vocabulary import Vocabulary
from infill.models.local.window import Window

_After = dict[tuple[int, ...], Probabilities]
"""The next token's probabilities, after each start of a span."""


def likelihoods(passes: Passes, rows: Rows, slot: Slot, fills: Sequence[str]) -> Steps[list[Likelihood]]:
    window, vocabulary = slot.window, slot.vocabulary
    typed = tuple(token for token, _ in window.typed)
    spans = [_span(fill, window, vocabulary) for fill in fills]
    starts = dict.fromkeys(span[:length] for span in (typed[:-1], *spans) for length in range(len(span) + 1))
    masks = [vocabulary.mask] * rows.layout.masks
    wanted = [
        rows.block([*window.lead, *start], masks).start - vocabulary.special.shifted for start in starts
    ]
    after = dict(zip(starts, (yield from passes.predict(rows, wanted)), strict=True))

    given = _chance_of_typed(window, after)
    found = []
    for fill, span in zip(fills, spans, strict=True):
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        text, skipped, owed = "", slot.typed, -_log(given)
        tokens: list[tuple[int, float]] = []
        for at, token in enumerate(span):
            piece, owed = vocabulary.pieces[token], owed + _log(after[span[:at]][token])
            new, skipped = decoder.decode(piece[skipped:]), max(0, skipped - len(piece))
            if new:
                text += new
                tokens.append((_length_in(fill, text), min(owed, 0.0)))
                owed = 0.0
        found.append(Likelihood(tuple(tokens), owed + _log(_chance_of_closing(span, slot, after))))
    return found


def _span(fill: str, window: Window, vocabulary: Vocabulary) -> tuple[int, ...]:
    """The typed tokens and the fill, split as they would be in a file."""
    lead, typed = window.lead[len(window.carried) :], [token for token, _ in window.typed]
    line, fill = vocabulary.spell([*lead, *typed]).decode(errors="replace"), _as_read(fill)
    tokens = vocabulary.encode(line + fill)
    together = fill and tokens[: len(lead)] == lead
    return tuple(tokens[len(lead) :] if together else typed + vocabulary.encode(fill))


def _chance_of_typed(window: Window, after: _After) -> float:
    """That the span starts with the typed text, in any spelling. Every fill is judged given that."""
    along, turned, start = 1.0, 0.0, tuple[int, ...]()
    for token, longer in window.typed:
        turned += along * float(after[start][longer].sum())
        along, start = along * float(after[start][token]), (*start, token)
    return along + turned


def _chance_of_closing(span: tuple[int, ...], slot: Slot, after: _After) -> float:
    chance = float(after[span][slot.closers].sum())
    if joined := slot.joined.get(slot.vocabulary.spell(span[-1:])):  # or the last token had the break in it
        before = after[span[:-1]]
        chance += float(before[joined].sum()) / max(float(before[span[-1]]), 1e-30)
    return chance


def _as_read(fill: str) -> str:
    return canonical("x" + fill)[1:]  # its first line starts at the cursor, not with an indent


def _length_in(fill: str, read: str) -> int:
    """How much of `fill` the model has read."""
    if fill.startswith(read):
        return len(read)
    return next((at for at in range(len(fill)) if len(_as_read(fill[:at])) >= len(read)), len(fill))


def _log(chance: float) -> float:
    return math.log(max(chance, 1e-30))
