"""The decoding loop: grow a span of unknown length, one pass over the canvas at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from engine.decoding.layout import Rows, Special
from engine.decoding.passes import Passes
from engine.decoding.span import WORTH_A_GUESS, Order, Prediction, Probabilities, Span, successors
from engine.steps import Steps

_TOKEN_COST = 0.3
"""What a chosen token usually costs in log-probability. Refunding it makes spans of different lengths
comparable. With more, a wrong turn that copies a long draft would overtake the right one."""
EXPECTED = 0.25
"""Of the likeliest token's probability. After a token below this, later masks foresaw another text."""
_HOPE = 1.3
"""How much surer of a token the next pass may be than the last one was."""


@dataclass(frozen=True)
class Policy:
    width: int = 1
    """The most rival spans in a pass."""
    margin: float = 2.0
    """A rival is dropped when it falls this far behind in log-probability."""
    lead: float = 0.0
    """How far an open span must be ahead of the best closed one to go on, since growing will cost it more.
    Below 0, spans go on that can only be alternatives."""
    masks: int = 4
    """After the leading span. Its rivals and drafts get as few as the layout allows."""
    draft: int = 6
    """The most drafted tokens to verify in a pass."""
    threshold: float = 0.85
    order: Order = "left"
    max_tokens: int = 48
    patience: int = 0
    """The most passes to spend on dropped rivals, when the guide objects to the best closed span."""
    floor: float = 0.0
    """A span stops growing when its probability falls below this, or is about to."""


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

    def cost(self, tokens: Sequence[int]) -> float:
        """What speaks against closing the span here, to be taken off its log-probability."""


@dataclass(frozen=True)
class Task:
    lead: Sequence[int]
    """What stands in the hole before the span. A shifted model needs at least one token here."""
    guide: Guide
    closers: Sequence[int]
    """The tokens that close the span."""
    banned: Sequence[int]
    typed: Sequence[tuple[int, Sequence[int]]] = ()
    """Token healing: the span starts with these tokens, or turns off at one into one of its rivals."""


@dataclass
class _Plan:
    """One span's share of a pass: a block after it, and one after each token of its draft."""

    span: Span
    draft: Sequence[int]
    blocks: list[list[tuple[int, int]]] = field(default_factory=list)
    """For each mask: its position in the span, and its row."""


class Denoiser:
    """Decodes in one hole. The keys and values of settled tokens last from pass to pass, and run to run."""

    def __init__(self, runner: Passes, special: Special, rows: Rows, task: Task, policy: Policy) -> None:
        self.passes = 0
        self._runner, self._special, self._task, self._policy = runner, special, task, policy
        self._rows = rows
        self._closers, self._banned = np.array(task.closers, dtype=int), np.array(task.banned, dtype=int)

    def run(
        self,
        go_on: Callable[[], bool],
        watch: Callable[[Span], None] = lambda span: None,
        starts: Sequence[Span] = (Span(),),
    ) -> Steps[list[Span]]:
        """Denoise until the spans close or `go_on`, asked before each pass, says no. The likeliest first."""
        policy, active, patience = self._policy, list(starts), self._policy.patience
        ended: dict[tuple[tuple[int | None, ...], bool], Span] = {}
        dropped: list[Span] = []
        while active and go_on():
            growing: dict[tuple[int | None, ...], Span] = {}
            for span in sorted((yield from self._step(active)), key=_promise, reverse=True):
                if span.done or self._spent(span):
                    ended.setdefault((span.tokens, span.done), span)
                else:
                    growing.setdefault(span.tokens, span)
            spans, (to_beat, objected) = list(growing.values()), self._to_beat(ended.values())
            if objected and patience:
                spans, dropped = sorted(spans + dropped, key=_promise, reverse=True), []
                patience -= 1
            spans = [span for span in spans if span.log_probability >= to_beat + policy.lead]
            active = [s for s in spans[: policy.width] if _promise(s) >= _promise(spans[0]) - policy.margin]
            dropped += spans[len(active) :]
            if shown := active or sorted(ended.values(), key=lambda span: -span.log_probability):
                watch(shown[0])
        stopped = [span.head(len(span.known)) for span in active]
        return sorted([*ended.values(), *stopped], key=lambda span: -span.log_probability)

    def _to_beat(self, ended: Iterable[Span]) -> tuple[float, bool]:
        """The best score among them, and whether the guide has lowered it."""
        best, objected = -math.inf, False
        for span in sorted(ended, key=lambda span: -span.log_probability):
            if span.log_probability <= best:
                break
            cost = self._task.guide.cost(span.known) if span.done else 0
            if span.log_probability - cost > best:
                best, objected = span.log_probability - cost, cost > 0
        return best, objected

    def _spent(self, span: Span) -> bool:
        return None not in span.tokens and (
            len(span.tokens) >= self._policy.max_tokens
            or math.exp(span.log_probability) * min(1, _HOPE * span.outlook) < self._policy.floor
            or self._task.guide.enough(span.known)
        )

    def _step(self, active: Sequence[Span]) -> Steps[list[Span]]:
        plans = [self._plan(span, leading=rank == 0) for rank, span in enumerate(active)]
        rows = [row for plan in plans for block in plan.blocks for _, row in block]
        probabilities = dict(zip(rows, (yield from self._predict_rows(rows)), strict=True))
        return [span for plan in plans for span in self._outcomes(plan, probabilities)]

    def _predict_rows(self, rows: list[int]) -> Steps[Probabilities]:
        self.passes += 1
        return (yield from self._runner.predict(self._rows, rows))

    def _plan(self, span: Span, leading: bool) -> _Plan:
        policy = self._policy
        typed = [] if span.tokens else [token for token, _ in self._task.typed]
        draft = typed.copy()
        if leading and span.closing is None and None not in span.tokens and policy.draft:
            proposed = [*span.guess, *self._task.guide.draft([*span.known, *typed, *span.guess])]
            draft += proposed[: min(policy.draft, policy.max_tokens - len(span.tokens))]
        plan = _Plan(span, draft)
        for length in range(len(draft) + 1):
            least = self._rows.layout.masks
            masks = policy.masks if leading and length == len(draft) else least
            masks = min(masks, policy.max_tokens - len(span.tokens) - length)
            masks = 0 if span.closing is not None else max(masks, None not in span.tokens)
            tokens = [*span.tokens, *draft[:length], *[None] * masks]
            first = tokens.index(None)
            whole = [*self._task.lead, *(self._special.mask if t is None else t for t in tokens)]
            # Training always has a mask where the span closes, and never a smaller block.
            whole += [self._special.mask] * max(span.closing is not None, least - len(tokens) + first)
            split = len(self._task.lead) + first
            start = self._rows.block(whole[:split], whole[split:]).start - first - self._special.shifted
            masked = [(at, start + at) for at, token in enumerate(tokens) if token is None]
            plan.blocks.append(masked if length >= len(typed) else masked[:1])
        return plan

    def _outcomes(self, plan: _Plan, probabilities: dict[int, Probabilities]) -> Iterator[Span]:
        """Follow the draft, and offer every turning off it. Their probabilities decide how much stays."""
        policy, span = self._policy, plan.span
        steps = list(zip(plan.draft, plan.blocks, strict=False))
        if not span.tokens and self._task.typed:
            count = len(self._task.typed)
            *turnings, span = self._heal([probabilities[block[0][1]] for _, block in steps[:count]])
            yield from turnings
            del steps[:count]
        for token, block in steps:
            later = self._predict_block(span, block, probabilities)
            at, prediction = next(later)
            # Where the model turns off, its later masks already say how it would go on.
            turns = any(best != token for best, _ in prediction.best(1))
            masks = [(at, prediction), *(later if turns else ())]
            for rival in successors(span, masks, policy.order, policy.threshold, policy.width + 1):
                if rival.tokens[at : at + 1] != (token,):
                    yield rival
            if not (chance := float(prediction.probabilities[token])):
                return
            span = span.put(at, token, chance)
            if self._spent(span):
                yield span
                return
        masks = [*self._predict_block(span, plan.blocks[-1], probabilities)]
        yield from successors(span, masks, policy.order, policy.threshold, policy.width + 1)

    def _heal(self, steps: Sequence[Probabilities]) -> list[Span]:
        """The ways to spell what was typed, each with its share of their probability; the plain way last."""
        span, along, total = Span(), 1.0, 0.0
        found: list[tuple[Span, float]] = []
        for at, ((token, rivals), p) in enumerate(zip(self._task.typed, steps, strict=True)):
            self._task.guide.reweigh(span.known, p)
            p /= p.sum()
            among = p[np.array(rivals, dtype=int)]
            total += along * float(among.sum())
            for i in np.argsort(-among)[: self._policy.width + 1]:
                found.append((span.put(at, rivals[i], 1.0), along * float(among[i])))
            span, along = span.put(at, token, 1.0), along * max(float(p[token]), 1e-30)
        found.append((span, along))
        return [replace(s, chances=(*s.chances[:-1], weight / (total + along))) for s, weight in found]

    def _predict_block(
        self, span: Span, block: Sequence[tuple[int, int]], probabilities: dict[int, Probabilities]
    ) -> Iterator[tuple[int, Prediction]]:
        """From the left, the guide judges each mask as if those before it had got their likeliest tokens."""
        assumed = span.known
        for at, row in block:
            believed = probabilities[row].copy()
            yield at, (prediction := self._predict(span, at, probabilities[row], assumed))
            if self._policy.order == "left" and at == len(assumed):
                for token, chance in prediction.best(1):
                    if token == prediction.end or (chance < WORTH_A_GUESS and at > len(span.known)):
                        return
                    if believed[token] < believed.max() * EXPECTED:
                        return
                    assumed = (*assumed, token)

    def _predict(self, span: Span, at: int, p: Probabilities, before: Sequence[int]) -> Prediction:
        end = self._special.end
        if at == len(before):
            self._task.guide.reweigh(before, p, at - len(span.known))
        closing = float(p[self._closers].sum())
        p[self._closers] = p[self._banned] = 0
        p[end] = closing if at >= len(span.tokens) else 0  # only a span's last mask can close it
        return Prediction(p / max(p.sum(), np.float32(1e-30)), end)


def _promise(span: Span) -> float:
    committed = sum(token is not None for token in (*span.tokens, span.closing))
    return span.log_probability + _TOKEN_COST * committed
