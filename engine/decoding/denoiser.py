"""The denoising loop, for every family of models: mask, denoise, verify, and mask again.

    canvas   for item in ░ ░ ░ ░
    pass 1   for item in self . ░ ( ░          commits `self`; masks that are sure are unmasked, in any order
    pass 2   for item in self . keys ( ) ░ ░   checks the guess `.`, commits `keys`, and denoises a new block
    verify   for item in self . items          the verifier keeps `self .`, and refuses the rest
    pass 4   for item in self . items ( ) :    which was masked again

A token is committed once a pass has seen the tokens before it, so guesses change how many passes a span takes
and not what it says. The exceptions are a guess above `commit_threshold`, and a span that runs out of steps.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from engine.decoding import trace
from engine.decoding.beliefs import Beliefs
from engine.decoding.canvas import Ask, Branch, Canvas
from engine.decoding.config import DenoisingConfig
from engine.decoding.drafts import Drafts
from engine.decoding.healing import Healed, spellings
from engine.decoding.masks import likeliest
from engine.decoding.span import Beam, Guide, Tokens, longest
from engine.decoding.verifier import Verifier
from engine.steps import Steps

_DRAFTING_BEAMS = 3
"""A pass is saved only if every beam's draft is right, which with more than these is too rare."""
_OPENING_TOKENS = 2
"""Beams that share so many new tokens start alike."""
_SURVIVAL = 0.45, 0.6, 0.75
"""Under a floor most spans stop at once. The chance that one goes on, by how many tokens it has."""
_TRUSTED, _DOUBTED = 0.9, 0.3
"""A draft that is likelier than the first is not verified. One below the second is, before it grows on."""
_DENSE_TOKENS, _HELD_ROWS = 12, 32
"""Every row gives probabilities for a whole vocabulary, so a long block would take hundreds of megabytes.
A lone beam keeps them whole for its first tokens only, and lets a canvas hold about so many rows' worth."""


class Denoiser:
    def __init__(
        self,
        canvas: Canvas,
        lead: Branch,
        healed: Healed,
        guide: Guide,
        config: DenoisingConfig,
        *,
        verifier: Verifier | None = None,
        watch: trace.Watch | None = None,
        promising: Callable[[Beam], bool] = lambda beam: False,
        hopeless: Callable[[Beam], bool] = lambda beam: False,
        outstanding: Callable[[Tokens], float] = lambda span: 0.0,
    ) -> None:
        """`lead` is what stands on the canvas before the healed tokens. A verifier needs a lone beam.

        A beam grows on below the config's floor while it is `promising`, and a `hopeless` one is not
        verified. Beams are compared as if each had paid what is `outstanding`: the nats that its span must
        still spend before it can end.
        """
        self.passes = 0
        self.beliefs = Beliefs(canvas, lead, guide, verifier)
        self._canvas, self._lead, self._healed, self._guide = canvas, lead, healed, guide
        self._config, self._verifier, self._watch = config, verifier, watch
        self._drafts = Drafts(canvas, lead, guide, config)
        # After each verification the search starts over, and mostly asks about the same beams again.
        self._promising, self._enough = cache(promising), cache(guide.enough)
        self._outstanding, self._hopeless, self._watched = cache(outstanding), hopeless, 0
        self._held = Counter[Canvas]()
        self._draft: Beam | None = None
        """What the last pass verified, if it did."""

    def run(self, in_time: Callable[[], bool], starts: Sequence[Beam] = (Beam(),)) -> Steps[list[Beam]]:
        """Grows `starts` until no beam is worth it. `in_time` is asked before each pass. Likeliest first."""

        def may_pass() -> bool:
            return in_time() and self.passes != self._config.steps

        dense = _DENSE_TOKENS if self._config.width == 1 else math.inf
        # Anew, since the guide's rules may have changed.
        self.beliefs = Beliefs(self._canvas, self._lead, self._guide, self._verifier, dense)
        beams = yield from self._denoise(starts, may_pass)
        while self._verifier and beams and self._unverified(draft := longest(beams)) < _TRUSTED:
            if self._hopeless(draft):
                break
            if may_pass() and (yield from self._verify(self._verifier, draft.tokens)):
                self.passes, self._draft = self.passes + 1, draft
            else:
                self._verifier = None
            beams = yield from self._denoise(starts, may_pass)
        return beams

    def _denoise(self, starts: Sequence[Beam], may_pass: Callable[[], bool]) -> Steps[list[Beam]]:
        """A beam search. It takes a pass only where earlier ones have not computed its next step."""
        active = []
        for start in starts:
            active += [start] if start.tokens else (yield from self._heal(may_pass))
        ended: list[Beam] = []
        passing = True
        while active := self._best(active, ended):
            if passing and (unknown := [beam.tokens for beam in active if self._needs_a_pass(beam.tokens)]):
                self._show(active[0])
                if passing := may_pass():
                    drafting = len(active) <= _DRAFTING_BEAMS
                    asks = (self._drafts.asks(each, self._survival(each) * drafting) for each in unknown)
                    yield from self._pass([*chain(*asks)])
                else:  # the rest comes from the masks, and may be worse than nothing
                    ended += active
            grown = [child for beam in active for child in self._children(beam, ended)]
            ended += (beam for beam in grown if beam.done)
            active = [beam for beam in grown if not beam.done]
        ended = sorted(dict.fromkeys(ended), key=lambda beam: -beam.log_probability)
        if ended:
            self._show(longest(ended) if self._config.width == 1 else ended[0])
        return ended

    def _heal(self, may_pass: Callable[[], bool]) -> Steps[list[Beam]]:
        """The draft and the block start at the last typed token, which mostly turns into a longer one."""
        if (beams := spellings(self._healed, self.beliefs.get, self._config.width)) is None and may_pass():
            typed, (token, longer) = tuple(token for token, _ in self._healed), self._healed[-1]
            asks = self._drafts.asks(typed[:-1], self._survival(()), first=np.append(longer, token))
            yield from self._pass([Ask(self._lead + typed, len(typed) + 1), *asks])
            beams = spellings(self._healed, self.beliefs.get, self._config.width)
        return beams or []

    def _pass(self, asks: Sequence[Ask]) -> Steps[None]:
        self.passes += 1
        self._make_room(self._canvas, sum(ask.predictions + len(ask.block) for ask in asks))
        yield from self._canvas.predict(asks)

    def _verify(self, verifier: Verifier, span: Tokens) -> Steps[bool]:
        """One pass, for its tokens from the first that is unverified, and for the next."""
        first = next(
            (at for at in range(len(span)) if self.beliefs.awaits_the_verifier(span[:at])), len(span)
        )
        self._make_room(verifier.checker.canvas, rows := len(span) + 1 - first)
        return verifier.checker.check(self._lead + span, rows)

    def _make_room(self, canvas: Canvas, rows: int) -> None:
        """Before a pass. By then `beliefs` has all that a lone beam has used of the earlier ones."""
        if self._config.width == 1 and self._held[canvas] > _HELD_ROWS:
            canvas.forget_predictions()
            self._held[canvas] = 0
        self._held[canvas] += rows

    def _survival(self, span: Tokens) -> float:
        grown = max(0, len(span) - len(self._healed))
        return _SURVIVAL[min(grown, len(_SURVIVAL) - 1)] if self._config.floor else 1.0

    def _needs_a_pass(self, span: Tokens) -> bool:
        if self.beliefs.computed(span):
            return False
        guess = self._drafts.guess(span) if self._config.commit_threshold < 1 and not self._verifier else None
        return not guess or guess.chance <= self._config.commit_threshold

    def _children(self, beam: Beam, ended: list[Beam]) -> list[Beam]:
        if (p := self.beliefs.get(beam.tokens)) is not None:
            p = p.copy()
        elif beam.tokens and (found := self._drafts.mask(beam.tokens)):
            p = self._drafts.guessed(beam.tokens, found[0])
        else:
            copied = [beam.grown(guess) for guess in self._guide.copy(beam.tokens)[: self._config.copies]]
            ended += [] if copied else [beam]
            return copied
        closing = self._guide.closing(beam.tokens, p)
        closed = [replace(beam, closing=closing)] if closing > 0 else []
        return closed + [beam.grown(guess) for guess in likeliest(p, self._config.width)]

    def _best(self, beams: list[Beam], ended: list[Beam]) -> list[Beam]:
        """Those that go on. One that is spent joins `ended`."""
        config = self._config
        beams = self._varied(beams)
        closed = max((beam.log_probability for beam in ended if beam.done), default=-math.inf)
        written = (beam for beam in ended if beam.done and len(beam.tokens) > len(self._healed))
        placed = sorted((beam.log_probability for beam in written), reverse=True)
        # Growing only lowers a beam's probability.
        to_beat = max([closed - config.reach, *placed[config.places - 1 : config.places]])
        going: list[Beam] = []
        for beam in beams:
            if self._prospect(beam) < self._prospect(beams[0]) - config.margin:
                break
            if (
                len(beam.tokens) >= config.max_tokens
                or (math.exp(beam.log_probability) < config.floor and not self._promising(beam))
                or self._enough(beam.tokens)
            ):
                ended.append(beam)
            elif beam.log_probability >= to_beat:
                doubted = self._verifier and self._unverified(beam) < _DOUBTED
                (ended if doubted else going).append(beam)
        return going

    def _varied(self, beams: list[Beam]) -> list[Beam]:
        """As many as there is room for, the best first. The very likeliest would all vary one idea."""
        config, beams = self._config, sorted(beams, key=self._prospect, reverse=True)
        if config.width == 1:
            return beams[:1]
        scores: dict[object, tuple[float, Beam]] = {}
        alike = Counter[Tokens]()
        for beam in beams:
            if (gist := self._guide.gist(beam.tokens)) not in scores:
                start = beam.tokens[: len(self._healed) + _OPENING_TOKENS]
                scores[gist] = self._prospect(beam) - config.diversity * alike[start], beam
                alike[start] += 1
        chosen = sorted(scores.values(), key=lambda each: -each[0])[: config.width]
        return sorted((beam for _, beam in chosen), key=self._prospect, reverse=True)

    def _prospect(self, beam: Beam) -> float:
        return beam.log_probability - self._outstanding(beam.tokens)

    def _unverified(self, beam: Beam) -> float:
        """The probability of those of its tokens, and of its end, that the verifier has not checked."""
        chances, unverified = (*beam.chances, *[beam.closing or 1.0] * beam.done), 1.0
        for at in reversed(range(len(chances))):
            if self.beliefs.awaits_the_verifier(span := beam.tokens[:at]):
                unverified *= chances[at]
            elif self.beliefs.computed(span):  # it checks from the left, so it has seen the earlier ones too
                break
        return unverified

    def _show(self, beam: Beam) -> None:
        if self._watch and self._watched < self.passes:
            draft, self._draft, self._watched = self._draft, None, self.passes
            self._watch(
                trace.after_verifying(draft, beam) if draft else trace.after_denoising(beam, self._drafts)
            )
