"""One request's decoding: denoise, rank, and repair until a candidate parses."""

from dataclasses import replace

from engine.decoding.denoiser import Denoiser
from engine.decoding.elastic import ElasticDenoiser
from engine.decoding.layout import Rows
from engine.decoding.passes import Passes
from engine.decoding.span import Beam
from engine.errors import Stopped
from engine.steps import Steps
from infill.models.interface import Candidate, Control, Proposal
from infill.models.local.candidates import Speller
from infill.models.local.config import DecodingConfig
from infill.models.local.guide import TextGuide
from infill.models.local.slot import Slot

Ranked = list[tuple[Beam, Candidate]]


def search(passes: Passes, rows: Rows, slot: Slot, config: DecodingConfig) -> Steps[Proposal]:
    control, special, window = slot.control, slot.vocabulary.special, slot.window
    guide = TextGuide(slot, config)
    speller = Speller(slot.vocabulary, slot.typed, one_line=not slot.context.multiline)
    if control.max_tokens:
        config = replace(config, max_tokens=min(config.max_tokens, control.max_tokens + len(window.typed)))
    kind = Denoiser if special.expand is None else ElasticDenoiser
    denoiser = kind(passes, special, rows, guide.constraints, config)

    def go_on() -> bool:
        return in_time(control) and denoiser.passes != control.steps

    def watch(beam: Beam) -> None:
        if control.trace:
            control.trace(denoiser.passes, speller.pieces(beam))

    def rank(beams: list[Beam], earlier: Ranked) -> Ranked:
        found, gate = list(earlier), control.min_confidence
        # If none can pass the gate, one is kept to say so.
        for beam in [beam for beam in beams if speller.may_reach(beam, gate)] or beams[:1]:
            if candidate := speller.candidate(beam, whole_words=gate > 0):
                score = candidate.score - guide.final_penalty(candidate.text)
                found.append((beam, replace(candidate, score=score)))
        return sorted(found, key=lambda pair: -pair[1].score)

    ranked = rank((yield from denoiser.run(go_on, watch)), [])
    for _ in range(config.repairs):
        if not (starts := guide.repair.starts(ranked)):
            break
        ranked = rank((yield from denoiser.run(go_on, watch, starts)), ranked)
    candidates = [candidate for _, candidate in ranked]
    return Proposal(candidates, denoiser.passes, len(window.tokens) + len(window.lead))


def in_time(control: Control) -> bool:
    """Asked before each step of work. Raises `Stopped` if the answer is no longer wanted."""
    if control.stop():
        raise Stopped
    return not control.overdue()
