"""The decoding loop for a causal model. One pass verifies the last pass's guesses, and denoises a new block.

    pass 1    return ░ ░ ░                    commits `self`; the masks guess `.` `name` `)`
    pass 2    return self . name ) ░ ░ ░      commits `.` `name`, and `⏎` in place of `)`

The search itself is a plain beam search over the tree's rows. Masks and drafts only fill those rows sooner,
except where a mask is so sure that it is committed unverified.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from engine.backends.interface import Probabilities
from engine.decoding.causal_context import CachedContext
from engine.decoding.span import Beam, Prediction
from engine.decoding.tree import Ask, Branch
from engine.steps import Steps

Healed = Sequence[tuple[int, NDArray[np.intp]]]
"""The last tokens that were typed, each with the longer tokens that could stand in for it and the rest."""
_UNLIKELY_SPELLING = 0.02
_SPECULATING = 2
"""With more beams than this, a pass has rows enough without masks and drafts."""
_WARM_UP = 2
"""On a CPU a handful of rows cost as much as another pass, and under a floor most spans stop at once.
So such a span gets masks only when it has grown by so many tokens, and its drafts start as short."""
_WORTH_VERIFYING, _WORTH_BUILDING_ON = 0.3, 0.6
"""How sure the masks must be of a guess for it to get a row, and for new masks to follow it."""
_SURE_AT_THE_END = 0.4
"""When no pass is left, masks that are this sure are committed."""


@dataclass(frozen=True, kw_only=True)
class SpeculationConfig:
    width: int = 1
    margin: float = 4.0
    """A beam is dropped when it falls this far behind the leader, in log-probability."""
    masks: int = 3
    draft: int = 8
    """The most drafted tokens to verify in a pass."""
    copies: bool = True
    """Whether the guide's drafts are used, beside the masks' guesses."""
    threshold: float = 1.0
    """A mask that is surer than this is committed unverified."""
    max_tokens: int = 48
    floor: float = 0.0
    """A beam stops growing when its probability falls below this."""
    reach: float = math.inf
    """It also stops when it falls this far behind the likeliest beam that has closed."""
    places: int = 0
    """Or behind so many of those that add a token; 0 for any number."""

    def __post_init__(self) -> None:
        if min(self.width, self.max_tokens) < 1 or min(self.margin, self.masks, self.draft) < 0:
            raise ValueError(f"a count is out of range in {self}")
        if not (0 <= self.threshold <= 1 and 0 <= self.floor <= 1):
            raise ValueError(f"a probability is out of range in {self}")


class CausalGuide(Protocol):
    """What the caller knows about the text. Each method gets the span's tokens, healed ones included."""

    def reweigh(self, tokens: Branch, probabilities: Probabilities) -> None:
        """Change the next token's probabilities in place. They need not add up to 1."""

    def closing(self, tokens: Branch, probabilities: Probabilities) -> float:
        """The probability that the span ends here. Tokens that can only end it are to be set to 0."""

    def draft(self, tokens: Branch) -> Sequence[int]: ...

    def gist(self, tokens: Branch) -> Hashable:
        """Of spans with the same gist, only the likeliest is worth a beam."""

    def enough(self, tokens: Branch) -> bool:
        """Whether there is no use in going on."""


class CausalDenoiser:
    def __init__(
        self,
        context: CachedContext,
        lead: Branch,
        healed: Healed,
        guide: CausalGuide,
        config: SpeculationConfig,
    ) -> None:
        """`lead` is what stands on the canvas before the healed tokens, and is not empty."""
        self.passes = 0
        self.beliefs: dict[Branch, Probabilities] = {}
        """The next token's probabilities after the rules, wherever the search has looked."""
        self._context, self._lead, self._healed, self._guide, self._config = (
            context,
            lead,
            healed,
            guide,
            config,
        )

    def run(
        self, go_on: Callable[[], bool], watch: Callable[[Beam], None], starts: Sequence[Beam] = (Beam(),)
    ) -> Steps[list[Beam]]:
        """Until no beam is worth growing or `go_on`, asked before each pass, says no. Likeliest first."""
        config, active = self._config, list(starts)
        ended: list[Beam] = []
        self.beliefs.clear()
        if active == [Beam()] and self._healed:
            active = yield from self._heal(go_on)
        shown = self.passes - 1 if starts == (Beam(),) else self.passes
        while active := self._best(active, ended):
            if unknown := [beam for beam in active if not self._can_grow(beam)]:
                if shown < self.passes > 0:
                    watch(active[0])
                if not go_on():
                    ended += (self._last_guesses(beam.head(len(beam.known))) for beam in active)
                    break
                shown = self.passes
                yield from self._predict([beam.known for beam in unknown], len(active) <= _SPECULATING)
            grown = [child for beam in active for child in self._children(beam, config.width)]
            ended += (beam for beam in grown if beam.done)
            active = [beam for beam in grown if not beam.done]
        ended.sort(key=lambda beam: -beam.log_probability)
        if ended and self.passes > max(shown, 0):
            watch(next((beam for beam in ended if beam.done), ended[0]))
        return ended

    def _best(self, beams: list[Beam], ended: list[Beam]) -> list[Beam]:
        """Those that go on. One that is spent joins `ended`."""
        config = self._config
        distinct: dict[object, Beam] = {}
        for beam in sorted(beams, key=lambda beam: -beam.log_probability):
            if len(distinct) < config.width:
                distinct.setdefault((self._guide.gist(beam.known), beam.tokens[len(beam.known) :]), beam)
        beams = [*distinct.values()]
        closed = max((beam.log_probability for beam in ended if beam.done), default=-math.inf)
        written = (beam for beam in ended if beam.done and len(beam.tokens) > len(self._healed))
        placed = sorted((beam.log_probability for beam in written), reverse=True)
        # Growing only lowers a beam's probability.
        to_beat = max([closed - config.reach, *placed[config.places - 1 : config.places]])
        going = []
        for beam in beams:
            if beam.log_probability < beams[0].log_probability - config.margin:
                break
            if None not in beam.tokens and (
                len(beam.tokens) >= config.max_tokens
                or math.exp(beam.log_probability) < config.floor
                or self._guide.enough(beam.known)
            ):
                ended.append(beam)
            elif beam.log_probability >= to_beat:
                going.append(beam)
        return going

    def _children(self, beam: Beam, width: int) -> list[Beam]:
        at = len(beam.known)
        if (p := self._belief(beam.known)) is None:
            token, chance = self._guesses(beam.known)[0]
            p = np.zeros_like(next(iter(self.beliefs.values())))
            p[token] = chance
        p, children = p.copy(), []
        if (closing := self._guide.closing(beam.known, p)) > 0 and at == len(beam.tokens):
            children.append(replace(beam, closing=closing))
        return children + [beam.put(at, *each) for each in Prediction(p, -1).best(width)]

    def _heal(self, go_on: Callable[[], bool]) -> Steps[list[Beam]]:
        """The ways to spell what was typed, each with its share of their probability."""
        found: list[tuple[Branch, float]] = []
        typed: Branch = ()
        along, total = 1.0, 0.0
        for token, longer in self._healed:
            if along < _UNLIKELY_SPELLING * total:  # so that a key inside a token needs no pass
                along = 0
                break
            if self._belief(typed) is None:
                if not go_on():
                    return []
                yield from self._predict([tuple(token for token, _ in self._healed)], True, len(typed))
            p = self._belief(typed)
            assert p is not None
            among = p[longer]
            total += along * float(among.sum())
            best = Prediction(among, -1).best(self._config.width) if len(among) else []
            found += [((*typed, int(longer[at])), along * chance) for at, chance in best]
            typed, along = (*typed, token), along * max(float(p[token]), 1e-30)
        found.append((typed, along))
        return [
            Beam(each, (*[1.0] * (len(each) - 1), weight / (total + along)))
            for each, weight in found
            if weight
        ]

    def _predict(self, spans: Sequence[Branch], speculate: bool, first: int | None = None) -> Steps[None]:
        """With `first`, each span's probabilities are wanted from that many tokens on."""
        asks = []
        for span in spans:
            draft, masks = self._speculation(span) if speculate else ((), 0)
            wanted = 1 + len(draft) + (0 if first is None else len(span) - first)
            asks.append(Ask(self._lead + span + draft, wanted, masks))
        self.passes += 1
        yield from self._context.predict(asks)

    def _speculation(self, span: Branch) -> tuple[Branch, int]:
        """A draft, and how many masks follow it. Those are of use only if all of the draft is right."""
        config = self._config
        grown = max(0, len(span) - len(self._healed)) + (0 if config.floor else _WARM_UP)
        room = min(config.draft, _WARM_UP + grown, config.max_tokens - len(span) - 1)
        guesses = self._guesses(span)
        draft = self._draft(span, guesses)[: max(0, room)]
        sure = takewhile(lambda guess: guess[1] >= _WORTH_BUILDING_ON, guesses)
        foreseen = tuple(token for token, _ in sure)[: len(draft)] == draft
        return draft, config.masks * (grown >= _WARM_UP and foreseen)

    def _draft(self, span: Branch, guesses: Sequence[tuple[int, float]]) -> Branch:
        """A copy of code that stood elsewhere; or what the masks guessed, and a copy after that."""
        guessed: list[int] = []
        chance = 1.0
        for token, each in guesses:
            if (chance := chance * each) < _WORTH_VERIFYING:
                break
            guessed.append(token)
        draft: Sequence[int] = guessed
        if self._config.copies:
            draft = self._guide.draft(span) or (guessed and [*guessed, *self._guide.draft((*span, *guessed))])
        return tuple(draft)

    def _guesses(self, span: Branch) -> Sequence[tuple[int, float]]:
        """For the tokens after `span`, from masks that foresaw its end."""
        branch = self._lead + span
        for back in range(1, min(self._config.masks + 1, len(branch))):
            row = self._context.tree.rows.get(branch[:-back])
            if row and row.guesses and row.probabilities is not None:
                foreseen = (int(row.probabilities.argmax()), *(token for token, _ in row.guesses))
                return row.guesses[back - 1 :] if foreseen[:back] == branch[-back:] else ()
        return ()

    def _can_grow(self, beam: Beam) -> bool:
        if self._context.tree.probabilities(self._lead + beam.known) is not None:
            return True
        return bool(self.beliefs) and any(
            p > self._config.threshold for _, p in self._guesses(beam.known)[:1]
        )

    def _last_guesses(self, beam: Beam) -> Beam:
        for token, chance in self._guesses(beam.known):
            if chance < _SURE_AT_THE_END or self._guide.enough(beam.known):
                break
            beam = beam.put(len(beam.tokens), token, chance)
        return beam

    def _belief(self, span: Branch) -> Probabilities | None:
        if (
            span not in self.beliefs
            and (p := self._context.tree.probabilities(self._lead + span)) is not None
        ):
            self._guide.reweigh(span, p := p.copy())
            self.beliefs[span] = p / max(p.sum(), np.float32(1e-30))
        return self.beliefs.get(span)
