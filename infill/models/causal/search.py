"""One request's decoding, from the first pass to the candidates."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from engine.decoding.causal_context import CachedContext
from engine.decoding.causal_denoiser import CausalDenoiser
from engine.decoding.span import Beam
from engine.errors import Stopped
from engine.steps import Steps
from infill.models.causal import heads, ranking
from infill.models.causal.config import CausalConfig
from infill.models.causal.endings import Endings
from infill.models.causal.fitted import Features, FittedModel
from infill.models.causal.guide import GapGuide
from infill.models.causal.ranking import Fill
from infill.models.causal.rules import Situation
from infill.models.interface import Candidate, Control
from infill.models.local.repair import Repair

Observer = Callable[[str, Sequence[str], Features], None]
"""For fitting. It gets a fitted model's name, the texts that it is about to score, and their features."""
_HEADS_TRIED = 4
_UNJUDGED = 8


class GapSearch:
    def __init__(
        self,
        cached: CachedContext,
        situation: Situation,
        control: Control,
        config: CausalConfig,
        endings: Endings,
        fitted: Mapping[str, FittedModel],
        observe: Observer,
    ) -> None:
        self._cached, self._gap, self._control, self._config = cached, situation.gap, control, config
        self._endings, self._fitted, self._observe = endings, fitted, observe
        self._guide = GapGuide(situation, endings, control, config)
        self.denoiser = CausalDenoiser(cached, self._gap.lead, self._gap.healed, self._guide, config)

    def run(self) -> Steps[list[Candidate]]:
        beams = yield from self.denoiser.run(self._may_pass, self._watch)
        if self._gap.shape == "head" and self._control.min_confidence > 0:
            return self._cut(beams)
        fills = yield from self._repaired(beams)
        if self._gap.shape in ("head", "body"):
            return self._longest_first(fills)
        return (yield from self._ranked(fills))

    def _cut(self, beams: list[Beam]) -> list[Candidate]:
        """The head that is expected to save most, of those that pass the gate and are sound."""
        gap, control = self._gap, self._control
        if not beams:
            return []
        beam = max(beams, key=lambda each: (len(each.tokens), each.log_probability))
        end = self._guide.end_of(gap.text(beam.known))
        if found := [*heads.heads_of(beam, gap, self.denoiser.beliefs, end, self._endings)]:
            self._observe(
                "head confidence", [each.text for each in found], features := heads.features(found, gap)
            )
            confidence = self._fitted["head confidence"].chances(features, len(found))
            keys = np.array([each.keys for each in found], float)
            worth = heads.worth(keys, confidence, control.min_confidence)
            for at in np.argsort(-worth, kind="stable")[:_HEADS_TRIED]:
                if worth[at] > 0 and control.fault(found[at].text) is None:
                    return [self._candidate(found[at].text, beam, 0.0, float(confidence[at]))]
        return [Candidate(gap.text(beam.known), confidence=0.0)]  # which says why there is nothing

    def _repaired(self, beams: list[Beam]) -> Steps[list[Fill]]:
        gap = self._gap
        repair = Repair(self._control.fault, self._endings.of_a_line.tolist(), len(gap.healed))
        self._guide.rules.append(lambda tokens, p: repair.rule_out(tokens, p, 0))
        fills = ranking.fills_of(beams, gap, self._guide)
        for _ in range(self._config.repairs):
            tried = [
                (each.beam, self._candidate(each.text, each.beam, 0, None, whole=True))
                for each in self._likely(fills)
            ]
            if not (starts := repair.starts(tried)):
                break
            beams += yield from self.denoiser.run(self._may_pass, self._watch, starts)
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
        return self._candidates(fills[:_UNJUDGED], [], in_order=True)

    def _ranked(self, fills: list[Fill]) -> Steps[list[Candidate]]:
        config, gap = self._config, self._gap
        if not (gap.own_line.strip() or gap.rest_of_line):  # nobody asks for a blank line
            fills = [fill for fill in fills if fill.text.strip()]
        chosen = ranking.shortlist(
            fills, config.judged or _UNJUDGED, lambda text: self._control.fault(text) is None
        )
        judgements = []
        if config.judged and len(chosen) > 1:
            texts = [fill.text for fill in chosen]
            judgements = yield from ranking.judge(
                self._cached, gap, texts, config.judged_tokens, self._endings, self._has_time
            )
        return self._candidates(
            chosen[: len(judgements) or None] or self._likely(fills) or fills[:1], judgements
        )

    def _candidates(
        self, fills: list[Fill], judgements: Sequence[ranking.Judgement], *, in_order: bool = False
    ) -> list[Candidate]:
        if not fills:
            return []
        texts, features = [fill.text for fill in fills], ranking.features(fills, judgements, self._gap)
        self._observe("ranking", texts, features)
        scores = self._fitted["ranking"](features, len(fills))
        confidence = self._fitted["fill confidence"].chances(
            ranking.confidence_features(features, scores), len(fills)
        )
        scores = -np.arange(len(fills), dtype=float) if in_order else scores
        return [
            self._candidate(fills[at].text, fills[at].beam, float(scores[at]), float(confidence[at]))
            for at in np.argsort(-scores, kind="stable")
        ]

    def _candidate(
        self, text: str, beam: Beam, score: float, confidence: float | None, *, whole: bool = False
    ) -> Candidate:
        """The search has made its own cut, so no token's end is offered as another."""
        lengths = (len(self._gap.text(beam.known[:count])) for count in range(1, len(beam.known) + 1))
        ends = tuple((length, 0.0) for length in lengths if length and (whole or length <= len(text)))
        return Candidate(text, score, confidence, ends)

    def _has_time(self) -> bool:
        if self._control.stop():
            raise Stopped
        return not self._control.overdue()

    def _may_pass(self) -> bool:
        return self._has_time() and self.denoiser.passes != self._control.steps

    def _watch(self, beam: Beam) -> None:
        if not self._control.trace:
            return
        pieces: list[str | None] = []
        typed = self._gap.typed
        for token in (*beam.tokens, *[None] * (self._config.masks * (beam.closing is None))):
            piece = b"" if token is None else self._gap.vocabulary.pieces[token]
            if token is None or piece[typed:]:
                pieces.append(None if token is None else piece[typed:].decode(errors="replace"))
            typed = max(0, typed - len(piece))
        self._control.trace(self.denoiser.passes, pieces)
