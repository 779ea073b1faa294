"""Other versions of a selection: `revising`, in the layout of a gap.

The model is not shown the old text, or it would copy it. A version is ranked as a spelling corrector ranks
one (the noisy channel): by its likelihood, times the chance of the slip that turns it into the old text.

    old      while i  >   len ( s ) :
    version  while i  <   len ( s ) :      it forks at `>`, and rejoins the old text at `len`
"""

import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from engine.backends.interface import Probabilities
from engine.decoding.masks import Guess
from engine.decoding.span import Tokens
from engine.steps import Steps
from infill.models.interface import Control
from infill.models.local import ranking
from infill.models.local.config import DecodingConfig
from infill.models.local.gap import Gap
from infill.models.local.network import LoadedNetwork
from infill.models.local.reading import CachedReading
from infill.models.local.revising import Revision
from infill.models.local.rules import LogitRule, Situation, copy_prior
from infill.text.sequences import shared_ends

_WORD = re.compile(rb"[\w\x80-\xff]+")
_MOST_TOKENS = 200
_FORKS = 16
_MOST_CHANGED = 6
"""Tokens that go, and tokens that come."""
_JUDGED, _JUDGED_ROWS = 12, 600
_RARE = 1e-9
"""The scale of all slips, which keeps the old text the likeliest while the search runs."""
_SLIP = 0.03
"""The chance that a slip wrote one given sign, or one given name of the code around."""
_MISSING = 0.01
"""That it only left something out."""
_EACH_ADDED = 0.5
_DENOISER_SHARE = 0.3
"""Of the ranking. The rest is the judge's, which sees how the code below follows."""


@dataclass(frozen=True)
class _Splice:
    tokens: Tokens
    odds: float
    """Against the old text, as far as the first token after the change."""
    slip: float


def refill(
    network: LoadedNetwork,
    reading: CachedReading,
    judge: CachedReading,
    gap: Gap,
    old: str,
    config: DecodingConfig,
    control: Control,
) -> Steps[list[str]]:
    """As `Refiller.refill`."""
    vocabulary, in_time = gap.vocabulary, control.in_time
    tokens = tuple(vocabulary.encode(gap.line + old))
    lead = tokens[: max(vocabulary.special.shifted, shared_ends(gap.lead, tokens)[0])]
    span = tokens[len(lead) :]
    if len(span) > _MOST_TOKENS or not (yield from reading.read(in_time)):
        return []
    prior = copy_prior(Situation.of(replace(gap, lead=lead), network))
    guide = _SlipGuide(gap, len(vocabulary.spell(lead)), span, prior)
    longest = len(span) + _MOST_CHANGED
    search = replace(config, width=_FORKS, max_tokens=longest, margin=9, places=_JUDGED, reach=math.inf)
    revision = Revision(reading.canvas, lead, guide, search, None, in_time)
    yield from revision.score(span)
    yield from revision.explore_together()

    found: dict[str, tuple[float, float]] = {}
    for beam in sorted(revision.found.values(), key=lambda beam: -beam.log_probability):
        if splice := guide.splices.get(beam.tokens):
            line = vocabulary.spell(lead + splice.tokens).decode(errors="replace")
            text = line[len(gap.line) :].rstrip()
            if (
                line.startswith(gap.line)
                and "\ufffd" not in text
                and text not in found
                and control.fault(text) is None
            ):
                found[text] = beam.log_probability - math.log(_RARE), math.log(splice.slip)
        if len(found) >= min(_JUDGED, _JUDGED_ROWS // len(span)):
            break
    if len(found) < 2 or not (yield from judge.read(in_time)):
        return [*found]
    judgements = yield from ranking.judge(
        judge.judging(), gap, [*found], network.reader.judged_tokens, network.endings, in_time
    )
    scores = {
        text: _DENOISER_SHARE * odds + (1 - _DENOISER_SHARE) * (judged.total + slip)
        for (text, (odds, slip)), judged in zip(found.items(), judgements, strict=False)
    }
    return sorted(scores, key=lambda text: -scores[text])


class _SlipGuide:
    """The engine's `Guide`. A span closes by rejoining the old text. It scores its odds against that."""

    def __init__(self, gap: Gap, lead_bytes: int, old: Tokens, prior: LogitRule | None) -> None:
        self._vocabulary = vocabulary = gap.vocabulary
        self._old, self._prior = old, prior
        self._typed = gap.line.encode(errors="replace")[lead_bytes:]
        ends = [*vocabulary.extending(gap.context.after.encode(errors="replace")[:1]), vocabulary.end]
        self._next = [*([token] for token in old), ends]
        self._chances: dict[int, float] = {}
        """Of each old token, and of the end."""
        self.splices: dict[Tokens, _Splice] = {}
        """For each span that has left the old text, its best way back."""
        context, text = gap.context, vocabulary.spell(old)
        known = {
            *_WORD.findall((context.before[-3000:] + " " + context.after[:1000]).encode(errors="replace"))
        }
        self._never = [*{*vocabulary.banned, *vocabulary.line_breaks} - {*old}]
        words = [*_WORD.finditer(text)]
        starts = [*accumulate((len(vocabulary.pieces[token]) for token in old), initial=0)]
        self._inside = [any(w.start() < at < w.end() for w in words) for at in starts]
        self._novel = [
            any(w.start() < stop and start < w.end() and w[0] not in known for w in words)
            for start, stop in pairwise(starts)
        ]

    def reweigh(self, span: Tokens, probabilities: Probabilities) -> None:
        p, at = probabilities, len(span)
        if self._prior:
            self._prior(span, p)
        if rest := self._typed[len(self._vocabulary.spell(span)) :]:
            allowed = [*self._vocabulary.extending(rest), *self._next[min(at, len(self._old))]]
            kept, p[:] = p[allowed], 0
            p[allowed] = kept
        if span == self._old[:at]:
            self._chances[at] = max(float(p[self._next[at]].sum() / max(p.sum(), 1e-30)), 1e-9)
            p *= _RARE * self._slip(at) / self._chances[at] / max(p.sum(), 1e-30)
            piece = self._vocabulary.spell(self._old[at : at + 1]).decode(errors="ignore").strip()
            for respaced in (piece, f" {piece}") if piece else ():
                p[self._vocabulary.encode(respaced)[0]] = 0
            p[self._next[at]] = 1 / len(self._next[at])

    def closing(self, span: Tokens, probabilities: Probabilities) -> float:
        old, fork = self._old, shared_ends(span, self._old)[0]
        paid = self._slip(fork) / self._chances[fork]  # in `reweigh`, by every token but the old one
        splices, slip, likelihood = [], _EACH_ADDED ** (len(span) - fork), 1.0
        for at in range(fork, min(fork + _MOST_CHANGED, len(old)) + 1):
            own = slip * (_MISSING if at == fork else 1)
            likelihood *= self._chances[at]
            if not self._inside[at] and (fork < len(span) or self._next[at] != self._next[fork]):
                odds = own * float(probabilities[self._next[at]].sum()) / likelihood / paid
                splices.append(_Splice(span + old[at:], odds, own))
            slip *= self._slip(at)
        probabilities[self._never] = 0
        if span == old:
            probabilities[self._next[-1]] = 0
        if not splices:
            return 0.0
        self.splices[span] = best = max(splices, key=lambda each: each.odds)
        if fork < len(span) < len(best.tokens):  # or it would write the old text again, token by token
            probabilities[best.tokens[len(span)]] = 0
        return best.odds

    def copy(self, span: Tokens) -> Sequence[Guess]:
        return []

    def gist(self, span: Tokens) -> Hashable:
        return self._vocabulary.spell(span).replace(b" ", b"")

    def enough(self, span: Tokens) -> bool:
        return len(span) - shared_ends(span, self._old)[0] > _MOST_CHANGED

    def _slip(self, at: int) -> float:
        """The chance that a slip wrote this token. A new word is no likelier by mistake than on purpose."""
        if at == len(self._old):
            return _MISSING
        if self._inside[at]:
            return self._chances[at] if self._novel[at] else 1.0
        return _SLIP * (self._chances[at] if self._novel[at] else 1.0)
