"""One request's decoding, from the first pass to the candidates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.decoding.denoiser import Denoiser
from engine.decoding.span import Beam, longest
from engine.decoding.verifier import Verifier
from engine.steps import Steps
from infill.models.interface import Candidate, Control
from infill.models.local import ranking, unasked
from infill.models.local.config import DecodingConfig
from infill.models.local.fitted import Features, Numbers, Observer
from infill.models.local.gap import Gap
from infill.models.local.guide import GapGuide
from infill.models.local.nesting import Nesting
from infill.models.local.network import LoadedNetwork
from infill.models.local.ranking import Fill, Judgement
from infill.models.local.reading import CachedReading
from infill.models.local.repair import Repair
from infill.models.local.rules import Situation
from infill.models.local.tracing import Tracer
from infill.models.local.unasked import TypingGuide
from infill.models.local.verifying import VerifierReading

_UNJUDGED = 8
_LONE_REACH = 6.0
"""The `reach` of the verified beam, which is slow and so gives up sooner than the others."""
_CONTENDING = 4.0
"""The verifier is slow, so it sees only the fills whose scores are within this of the best."""
_VERIFIER_SAY = 0.3
"""How much it counts that the verifier finds a fill likelier than the denoiser's own backbone did."""


class GapSearch:
    def __init__(
        self,
        network: LoadedNetwork,
        reading: CachedReading,
        verifier: VerifierReading | None,
        gap: Gap,
        control: Control,
        config: DecodingConfig,
        observe: Observer,
    ) -> None:
        """The verifier checks a lone beam as it grows. To several it adds one, and ranks the best."""
        self._reading, self._verifier = reading, verifier
        self._gap, self._control, self._config, self._observe = gap, control, config, observe
        self._endings, self._fitted = network.endings, network.fitted
        is_gated = gap.goal == "head" and control.min_confidence > 0
        self._guide = (TypingGuide if is_gated else GapGuide)(Situation.of(gap, network), control, config)
        self.reason: str | None = None
        """Why there is no candidate, if there is more to say than that."""
        self._tracer = Tracer(gap, control.trace) if control.trace else None
        nesting = Nesting(gap.context).cost if config.nesting and config.width > 1 else lambda fill: 0.0
        self._nesting = nesting  # a closure over `self` would keep the context alive in a cycle
        gated = self._guide if isinstance(self._guide, TypingGuide) else None
        self.denoiser = Denoiser(
            reading.canvas,
            gap.lead,
            gap.healed,
            self._guide,
            config,
            verifier=Verifier(verifier, config.verifier_weight) if verifier and config.width == 1 else None,
            promising=gated.promising if gated else lambda beam: False,
            hopeless=gated.hopeless if gated else lambda beam: False,
            outstanding=lambda span: nesting(gap.text(span)),
            watch=self._tracer.show if self._tracer else None,
        )

    def run(self) -> Steps[list[Candidate]]:
        beams = yield from self.denoiser.run(self._control.in_time)
        if isinstance(self._guide, TypingGuide):
            return self._unasked(longest(beams), self._guide) if beams else []
        if self._verifier and self._config.width > 1:
            beams += yield from self._verified(self._verifier)
        fills = yield from self._repaired(beams)
        if self._gap.goal in ("head", "body"):
            return self._longest_first(fills)
        return (yield from self._ranked(fills))

    def _unasked(self, beam: Beam, guide: TypingGuide) -> list[Candidate]:
        found = unasked.candidates(beam, guide, self.denoiser.beliefs, self._fitted, self._observe)
        found = [replace(each, heads=self._token_ends(each.text, beam)) for each in found]
        return found or [Candidate(self._gap.text(beam.tokens), confidence=0.0)]  # which says why not

    def _verified(self, verifier: VerifierReading) -> Steps[list[Beam]]:
        """One more beam, in which the verifier has a say, for fills that the denoiser alone would miss."""
        gap, steps = self._gap, self._config.steps and self._config.steps - self.denoiser.passes
        config = replace(self._config, width=1, places=int(not gap.may_break), reach=_LONE_REACH, steps=steps)
        checked = Verifier(verifier, config.verifier_weight)
        canvas, watch = self._reading.canvas, self._tracer.show if self._tracer else None
        lone = Denoiser(canvas, gap.lead, gap.healed, self._guide, config, verifier=checked, watch=watch)
        beams = yield from lone.run(self._control.in_time)
        self.denoiser.passes += lone.passes
        return beams

    def _repaired(self, beams: list[Beam]) -> Steps[list[Fill]]:
        gap = self._gap
        repair = Repair(self._control.fault, self._endings.of_a_line.tolist(), len(gap.healed))
        self._guide.rules.append(repair.rule_out)
        fills = ranking.fills_of(beams, gap, self._guide)
        for _ in range(self._config.repairs):
            tried = [
                (
                    each.beam,
                    Candidate(each.text, heads=self._token_ends(gap.text(each.beam.tokens), each.beam)),
                )
                for each in self._likely(fills)
            ]
            if not (starts := repair.starts(tried)):
                break
            for together in [starts] if self._config.width > 1 else [[each] for each in starts]:
                beams += yield from self.denoiser.run(self._control.in_time, together)
            fills = ranking.fills_of(beams, gap, self._guide)
        return fills

    def _likely(self, fills: list[Fill]) -> list[Fill]:
        return ranking.shortlist(fills, _UNJUDGED, lambda text: True)

    def _longest_first(self, fills: list[Fill]) -> list[Candidate]:
        """Someone who asks for a body wants all of it. Its first lines are the alternatives."""
        fills = [each for each in fills if (each.beam.closing or 1) > 0.3] or fills
        whole = {
            each.text for each in fills if not any(other.text.startswith(each.text + "\n") for other in fills)
        }
        fills.sort(
            key=lambda each: (
                each.text not in whole,
                each.log_probability / -(len(each.text) + 1) if each.text in whole else -len(each.text),
            )
        )
        if not (fills := fills[:_UNJUDGED]):
            return []
        features, scores = self._scored(fills, [])
        return self._candidates(
            fills, -np.arange(len(fills), dtype=float), self._confidence(features, scores)
        )

    def _ranked(self, fills: list[Fill]) -> Steps[list[Candidate]]:
        config, gap = self._config, self._gap
        if not (gap.own_line.strip() or gap.rest_of_line):  # nobody asks for a blank line
            fills = [fill for fill in fills if fill.text.strip()]
        if gap.goal == "block":
            fills = [fill for fill in fills if ranking.has_ended(fill, config.lines)]
            self.reason = None if fills else "the fill did not come to an end"
        fills.sort(key=lambda fill: self._nesting(fill.text) - fill.log_probability)
        chosen = ranking.shortlist(
            fills, config.judged or _UNJUDGED, lambda text: self._control.fault(text) is None
        )
        judgements = (yield from self._judged(self._reading, chosen)) if config.judged else []
        if not (chosen := chosen[: len(judgements) or None] or self._likely(fills) or fills[:1]):
            return []
        features, scores = self._scored(chosen, judgements)
        if self._verifier and judgements:
            scores += yield from self._second_opinion(self._verifier.reading, chosen, judgements, scores)
        candidates = self._candidates(chosen, scores, self._confidence(features, scores))
        if self._tracer and judgements:
            self._tracer.show_ranking([each.text for each in candidates])
        return candidates

    def _judged(self, reading: CachedReading, fills: list[Fill]) -> Steps[list[Judgement]]:
        """None for a lone fill, and fewer if time runs out."""
        in_time, texts = self._control.in_time, [fill.text for fill in fills]
        if len(fills) < 2 or not (yield from reading.read(in_time)):
            return []
        below = self._config.judged_tokens
        return (yield from ranking.judge(reading.judging(), self._gap, texts, below, self._endings, in_time))

    def _second_opinion(
        self, verifier: CachedReading, fills: list[Fill], own: list[Judgement], scores: Numbers
    ) -> Steps[Numbers]:
        """What to add to each score. A fill that the verifier has not seen overtakes none that it has."""
        close = [at for at in np.argsort(-scores, kind="stable") if scores[at] > scores.max() - _CONTENDING]
        if not (judged := (yield from self._judged(verifier, [fills[at] for at in close]))):
            return np.zeros(len(fills))
        seen = close[: len(judged)]
        gains = ranking.gains([fills[at] for at in seen], [own[at] for at in seen], judged, self._gap)
        added: Numbers = np.full(len(fills), gains.min())
        added[seen] = gains
        return _VERIFIER_SAY * added

    def _scored(self, fills: list[Fill], judgements: Sequence[Judgement]) -> tuple[Features, Numbers]:
        features = ranking.features(fills, judgements, self._gap)
        self._observe("ranking", [Candidate(fill.text) for fill in fills], features)
        return features, self._fitted["ranking"](features, len(fills))

    def _confidence(self, features: Features, scores: Numbers) -> Numbers:
        seen = ranking.confidence_features(features, scores)
        return self._fitted["fill confidence"].chances(seen, len(scores))

    def _candidates(self, fills: list[Fill], scores: Numbers, confidence: Numbers) -> list[Candidate]:
        return [
            self._candidate(fills[at], float(scores[at]), float(confidence[at]))
            for at in np.argsort(-scores, kind="stable")
        ]

    def _candidate(self, fill: Fill, score: float, confidence: float) -> Candidate:
        return Candidate(fill.text, score, confidence, self._token_ends(fill.text, fill.beam))

    def _token_ends(self, text: str, beam: Beam) -> tuple[tuple[int, float], ...]:
        """As `Candidate.heads`. The search has made its own cut, so none is sure enough to be another."""
        lengths = (len(self._gap.text(beam.tokens[:count])) for count in range(1, len(beam.tokens) + 1))
        return tuple((length, 0.0) for length in lengths if 0 < length <= len(text))
