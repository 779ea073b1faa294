"""The decoding loop: grow a span of unknown length, one pass over the canvas at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.config import BeamConfig
from engine.decoding.layout import Rows, Special
from engine.decoding.passes import Passes
from engine.decoding.span import WORTH_A_GUESS, Beam, Prediction, successors
from engine.steps import Steps

_TOKEN_COST = 0.3
"""What a chosen token usually costs in log-probability. Refunding it makes beams of different lengths
comparable. With more, a wrong turn that copies a long draft would overtake the right one."""
EXPECTED = 0.25
"""Of the likeliest token's probability. After a token below this, later masks foresaw another text."""
_HOPE = 1.3
"""How much surer of a token the next pass may be than the last one was."""


class Guide(Protocol):
    """What the caller knows about the text. Each method gets the span's tokens so far."""

    def reweigh(self, tokens: Sequence[int], probabilities: Probabilities, unseen: int = 0) -> None:
        """Change the next token's probabilities in place. They need not add up to 1.

        The model saw masks in place of the last `unseen` tokens.
        """

    def draft(self, tokens: Sequence[int]) -> Sequence[int]:
        """A likely continuation, for the model to verify."""

    def enough(self, tokens: Sequence[int]) -> bool:
        """Whether there is no use in going on."""

    def penalty(self, tokens: Sequence[int]) -> float:
        """What speaks against closing the span here, to be taken off its log-probability."""


@dataclass(frozen=True)
class Constraints:
    lead: Sequence[int]
    """What stands in the hole before the span. A shifted model needs at least one token here."""
    guide: Guide
    closers: Sequence[int]
    """The tokens that close the span."""
    banned: Sequence[int]
    typed: Sequence[tuple[int, Sequence[int]]] = ()
    """Token healing: the span starts with these tokens, or turns off at one into a longer one."""
    closed_at: Callable[[Sequence[int]], int | None] = lambda tokens: None
    """For a token that has text and also closes the span, such as `);` with a line break: how many stay."""


@dataclass
class _Plan:
    """One beam's share of a pass: a block after it, and one after each token of its draft."""

    beam: Beam
    draft: Sequence[int]
    blocks: list[list[tuple[int, int]]] = field(default_factory=list)
    """For each mask: its position in the span, and its row."""


class Denoiser:
    """Decodes in one hole. The keys and values of settled tokens last from pass to pass, and run to run."""

    def __init__(
        self, passes: Passes, special: Special, rows: Rows, constraints: Constraints, config: BeamConfig
    ) -> None:
        self.passes = 0
        self._passes, self._special, self._constraints, self._config = passes, special, constraints, config
        self._rows = rows
        self._closers, self._banned = (
            np.array(constraints.closers, dtype=int),
            np.array(constraints.banned, dtype=int),
        )

    def run(
        self,
        go_on: Callable[[], bool],
        watch: Callable[[Beam], None] = lambda beam: None,
        starts: Sequence[Beam] = (Beam(),),
    ) -> Steps[list[Beam]]:
        """Denoise until the beams close or `go_on`, asked before each pass, says no. The likeliest first."""
        config, active, patience = self._config, list(starts), self._config.patience
        ended: dict[tuple[tuple[int | None, ...], bool], Beam] = {}
        dropped: list[Beam] = []
        while active and go_on():
            growing: dict[tuple[int | None, ...], Beam] = {}
            for beam in sorted(map(self._cut, (yield from self._step(active))), key=_promise, reverse=True):
                if beam.done or self._spent(beam):
                    ended.setdefault((beam.tokens, beam.done), beam)
                else:
                    growing.setdefault(beam.tokens, beam)
            beams, (to_beat, penalized) = list(growing.values()), self._to_beat(ended.values())
            if penalized and patience:
                beams, dropped = sorted(beams + dropped, key=_promise, reverse=True), []
                patience -= 1
            beams = [beam for beam in beams if beam.log_probability >= to_beat + config.head_start]
            active = [s for s in beams[: config.width] if _promise(s) >= _promise(beams[0]) - config.margin]
            dropped += beams[len(active) :]
            if shown := active or sorted(ended.values(), key=lambda beam: -beam.log_probability):
                watch(shown[0])
        stopped = [beam.head(len(beam.known)) for beam in active]
        return sorted([*ended.values(), *stopped], key=lambda beam: -beam.log_probability)

    def _cut(self, beam: Beam) -> Beam:
        length = self._constraints.closed_at(beam.known)
        return beam if length is None else replace(beam.head(length), closing=1.0)

    def _to_beat(self, ended: Iterable[Beam]) -> tuple[float, bool]:
        """The best score among them, and whether the guide has lowered it."""
        best, penalized = -math.inf, False
        for beam in sorted(ended, key=lambda beam: -beam.log_probability):
            if beam.log_probability <= best:
                break
            penalty = self._constraints.guide.penalty(beam.known) if beam.done else 0
            if beam.log_probability - penalty > best:
                best, penalized = beam.log_probability - penalty, penalty > 0
        return best, penalized

    def _spent(self, beam: Beam) -> bool:
        return None not in beam.tokens and (
            len(beam.tokens) >= self._config.max_tokens
            or math.exp(beam.log_probability) * min(1, _HOPE * beam.outlook) < self._config.floor
            or self._constraints.guide.enough(beam.known)
        )

    def _step(self, active: Sequence[Beam]) -> Steps[list[Beam]]:
        plans = [self._plan(beam, leading=rank == 0) for rank, beam in enumerate(active)]
        rows = [row for plan in plans for block in plan.blocks for _, row in block]
        probabilities = dict(zip(rows, (yield from self._predict_rows(rows)), strict=True))
        return [beam for plan in plans for beam in self._outcomes(plan, probabilities)]

    def _predict_rows(self, rows: list[int]) -> Steps[Probabilities]:
        self.passes += 1
        return (yield from self._passes.predict(self._rows, rows))

    def _plan(self, beam: Beam, leading: bool) -> _Plan:
        """A block after the beam, and one after each token of its draft, so that one pass verifies them all.

        For the beam `x =` and the draft `f (`:    x = _ _ _    x = f _ _ _    x = f ( _ _ _ _
        """
        config = self._config
        typed = [] if beam.tokens else [token for token, _ in self._constraints.typed]
        draft = typed.copy()
        if leading and beam.closing is None and None not in beam.tokens and config.draft:
            proposed = [*beam.guess, *self._constraints.guide.draft([*beam.known, *typed, *beam.guess])]
            draft += proposed[: min(config.draft, config.max_tokens - len(beam.tokens))]
        plan = _Plan(beam, draft)
        for length in range(len(draft) + 1):
            least = self._rows.layout.masks
            masks = config.masks if leading and length == len(draft) else least
            masks = min(masks, config.max_tokens - len(beam.tokens) - length)
            masks = 0 if beam.closing is not None else max(masks, None not in beam.tokens)
            tokens = [*beam.tokens, *draft[:length], *[None] * masks]
            first = tokens.index(None)
            whole = [*self._constraints.lead, *(self._special.mask if t is None else t for t in tokens)]
            # Training always has a mask where the span closes, and never a smaller block.
            whole += [self._special.mask] * max(beam.closing is not None, least - len(tokens) + first)
            split = len(self._constraints.lead) + first
            start = self._rows.block(whole[:split], whole[split:]).start - first - self._special.shifted
            masked = [(at, start + at) for at, token in enumerate(tokens) if token is None]
            plan.blocks.append(masked if length >= len(typed) else masked[:1])
        return plan

    def _outcomes(self, plan: _Plan, probabilities: dict[int, Probabilities]) -> Iterator[Beam]:
        """Follow the draft, and offer every turning off it. Their probabilities decide how much stays."""
        config, beam = self._config, plan.beam
        steps = list(zip(plan.draft, plan.blocks, strict=False))
        if not beam.tokens and self._constraints.typed:
            count = len(self._constraints.typed)
            *turnings, beam = self._heal([probabilities[block[0][1]] for _, block in steps[:count]])
            yield from turnings
            del steps[:count]
        for token, block in steps:
            later = self._predict_block(beam, block, probabilities)
            at, prediction = next(later)
            # Where the model turns off, its later masks already say how it would go on.
            turns = any(best != token for best, _ in prediction.best(1))
            masks = [(at, prediction), *(later if turns else ())]
            for other in successors(beam, masks, config.threshold, config.width + 1):
                if other.tokens[at : at + 1] != (token,):
                    yield other
            if not (chance := float(prediction.probabilities[token])):
                return
            beam = beam.put(at, token, chance)
            if self._spent(beam):
                yield beam
                return
        masks = [*self._predict_block(beam, plan.blocks[-1], probabilities)]
        yield from successors(beam, masks, config.threshold, config.width + 1)

    def _heal(self, steps: Sequence[Probabilities]) -> list[Beam]:
        """The ways to spell what was typed, each with its share of their probability; the plain way last."""
        beam, along, total = Beam(), 1.0, 0.0
        found: list[tuple[Beam, float]] = []
        for at, ((token, longer), p) in enumerate(zip(self._constraints.typed, steps, strict=True)):
            self._constraints.guide.reweigh(beam.known, p)
            p /= p.sum()
            among = p[np.array(longer, dtype=int)]
            total += along * float(among.sum())
            for i in np.argsort(-among)[: self._config.width + 1]:
                found.append((beam.put(at, longer[i], 1.0), along * float(among[i])))
            beam, along = beam.put(at, token, 1.0), along * max(float(p[token]), 1e-30)
        found.append((beam, along))
        return [replace(s, chances=(*s.chances[:-1], weight / (total + along))) for s, weight in found]

    def _predict_block(
        self, beam: Beam, block: Sequence[tuple[int, int]], probabilities: dict[int, Probabilities]
    ) -> Iterator[tuple[int, Prediction]]:
        """From the left, the guide judges each mask as if those before it had got their likeliest tokens."""
        assumed = beam.known
        for at, row in block:
            believed = probabilities[row].copy()
            yield at, (prediction := self._predict(beam, at, probabilities[row], assumed))
            if at == len(assumed):
                for token, chance in prediction.best(1):
                    if token == prediction.end or (chance < WORTH_A_GUESS and at > len(beam.known)):
                        return
                    if believed[token] < believed.max() * EXPECTED:
                        return
                    assumed = (*assumed, token)

    def _predict(self, beam: Beam, at: int, p: Probabilities, before: Sequence[int]) -> Prediction:
        end = self._special.end
        if at == len(before):
            self._constraints.guide.reweigh(before, p, at - len(beam.known))
        closing = float(p[self._closers].sum())
        p[self._closers] = p[self._banned] = 0
        p[end] = closing if at >= len(beam.tokens) else 0  # only a span's last mask can close it
        return Prediction(p / max(p.sum(), np.float32(1e-30)), end)


def _promise(beam: Beam) -> float:
    committed = sum(token is not None for token in (*beam.tokens, beam.closing))
    return beam.log_probability + _TOKEN_COST * committed
