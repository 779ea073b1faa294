"""Editing by denoising: the old text is the draft, and only what is doubted is masked.

pass 1   print ( area ( w ))           scores the old text, and doubts its last token
pass 2   print ( area ( w , ░ ░ ░      the likeliest other token takes its place, and the rest is masked
pass 3   print ( area ( w , h ))       the rest of the old text is the draft to rejoin
"""

import math
from collections.abc import Callable, Iterator, Sequence

from engine.decoding.canvas import Ask, Branch, Canvas
from engine.decoding.config import DenoisingConfig
from engine.decoding.denoiser import Denoiser
from engine.decoding.masks import Guess, likeliest
from engine.decoding.span import Beam, Guide, Tokens
from engine.decoding.verifier import Verifier
from engine.steps import Steps
from infill.text.sequences import shared_ends

_SETTLED = 0.6
"""Old text that the denoiser finds this likely is not shown to the verifier."""
_ALTERNATIVES = 4
"""The most forks at one token."""
_LONGEST_MATCH = 6
_COPIED = 24


class Revision:
    """One passage's search, in tokens."""

    def __init__(
        self,
        canvas: Canvas,
        lead: Branch,
        guide: Guide,
        config: DenoisingConfig,
        verifier: Verifier | None,
        in_time: Callable[[], bool],
    ) -> None:
        self._canvas, self._lead, self._guide, self._verifier = canvas, lead, guide, verifier
        self._denoiser = Denoiser(canvas, lead, (), guide, config, verifier=verifier)
        self._floor, self._in_time = config.floor, in_time
        self._explored: set[Tokens] = set()
        self._forks: list[Beam] = []
        self.found: dict[Tokens, Beam] = {}
        """The spans that have ended."""

    def score(self, old: Tokens, drafts: Sequence[Tokens] = ()) -> Steps[None]:
        """One pass for all of them. They are then in `found`."""
        spans = [*dict.fromkeys([old, *drafts])]
        yield from self._canvas.predict([Ask(self._lead + each, len(each) + 1) for each in spans])
        if self._verifier and _probability(self._follow(old)) < _SETTLED:
            for each in spans:
                yield from self._verifier.checker.check(self._lead + each, len(each) + 1)
        for each in spans:
            self.found[each] = self._follow(each, forking=True)

    def explore(self, tries: int, wanted: int, old: Tokens) -> Steps[None]:
        """Denoises from the likeliest forks, until none can beat the `wanted` best other versions."""
        for _ in range(tries):
            others = sorted((_probability(b) for span, b in self.found.items() if span != old), reverse=True)
            fork = max(self._forks, key=_probability, default=None)
            if not (fork and _probability(fork) > max([self._floor, *others[wanted - 1 : wanted]])):
                return
            if not self._in_time():
                return
            self._forks.remove(fork)
            self._explored.add(fork.tokens)
            for beam in (yield from self._denoiser.run(self._in_time, [fork])):
                self._follow(beam.tokens, fork, forking=True)

    def explore_together(self) -> Steps[None]:
        """One beam search, which starts from all forks."""
        beams = yield from self._denoiser.run(self._in_time, self._forks)
        self.found |= {beam.tokens: beam for beam in beams if beam.done}

    def _follow(self, span: Tokens, start: Beam = Beam(), *, forking: bool = False) -> Beam:  # noqa: B008
        """The span as a beam that has ended. With `forking`, it notes each other way that it could go."""
        beam, first = start, len(start.tokens)
        # The guide sees all of the span before it is asked where that may close.
        beliefs = [self._denoiser.beliefs.get(span[:length]) for length in range(first, len(span) + 1)]
        for token, believed in zip((*span[first:], None), beliefs, strict=True):
            if believed is None:
                return Beam(span, (0.0,), 0.0)
            closing = self._guide.closing(beam.tokens, p := believed.copy())
            ended = Beam(beam.tokens, beam.chances, max(closing, 1e-30))
            grown = beam
            if token is not None:
                grown, p[token] = beam.grown(Guess(token, float(p[token]))), 0
            if forking:
                self._explored.add(beam.tokens)
                if closing:
                    self.found.setdefault(beam.tokens, ended)
                known = {fork.tokens for fork in self._forks}
                others = map(beam.grown, likeliest(p, _ALTERNATIVES))
                self._forks += (fork for fork in others if fork.tokens not in known)
            beam = grown
        self._forks = [fork for fork in self._forks if fork.tokens not in self._explored]
        return ended


def rejoining(span: Tokens, old: Tokens, elsewhere: Sequence[int] = ()) -> list[Guess]:
    """A draft: how the old text, or else other text, goes on after the longest match of the span's end."""
    if (shared := shared_ends(span, old)[0]) == len(span):
        return [Guess(token, 0.95) for token in old[shared : shared + _COPIED]]
    # The nearest to the fork wins a tie.
    matches = [*_matches(span, old, shared), *_matches(span, elsewhere, 0)]
    length, rest = max(matches, key=lambda match: match[0], default=(0, old[shared + 1 :]))
    return [Guess(token, 0.95 if at else (length + 1) / (length + 2)) for at, token in enumerate(rest)]


def _matches(span: Tokens, text: Sequence[int], first: int) -> Iterator[tuple[int, Sequence[int]]]:
    for at in range(first, len(text) - 1):
        length = 0
        while length < min(_LONGEST_MATCH, len(span), at + 1) and span[-1 - length] == text[at - length]:
            length += 1
        if length:
            yield length, text[at + 1 : at + 1 + _COPIED]


def _probability(beam: Beam) -> float:
    return math.exp(beam.log_probability)
