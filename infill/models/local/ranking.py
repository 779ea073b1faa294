"""Ranks a gap's fills, and so chooses where one ends, by their likelihood together with the code below."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, chain, zip_longest

import numpy as np

from engine.decoding import scoring
from engine.decoding.canvas import Canvas
from engine.decoding.span import Beam
from engine.steps import Steps
from infill.models.context import Extent
from infill.models.local.causal import prompt
from infill.models.local.endings import Endings
from infill.models.local.fitted import Features, Numbers, log_odds
from infill.models.local.gap import Gap
from infill.models.local.guide import GapGuide
from infill.models.local.loose_ends import loose_ends
from infill.syntax.blocks import is_header

_NEAR = 5
"""Tokens of the code below that tell mostly whether the fill joins up, rather than whether it is right."""
_UNCLOSED = 5.0
_LIKELY_END = 0.02
_FURTHEST_BEHIND = 3.0
"""Where someone is typing, more may be missing than a fill gives, so the code below can tell only so much."""
_LONGEST_FILL = 360


@dataclass(frozen=True)
class Fill:
    text: str
    beam: Beam
    log_probability: float
    """To the denoiser, of its tokens and of an end there."""
    joins: bool = False
    """Whether its beam went on into what follows."""


@dataclass(frozen=True)
class Judgement:
    """Log-probabilities, to the backbone alone."""

    fill: float
    below: tuple[float, ...]
    """For each token of the code that follows it."""

    @property
    def total(self) -> float:
        return self.fill + sum(self.below)


def fills_of(beams: Sequence[Beam], gap: Gap, guide: GapGuide) -> list[Fill]:
    """Every way to end them, the likeliest first."""
    best: dict[str, Fill] = {}
    for beam in beams:
        for fill in _endings(beam, gap, guide):
            if fill.text not in best or fill.log_probability > best[fill.text].log_probability:
                best[fill.text] = fill
    return sorted(best.values(), key=lambda fill: -fill.log_probability)


def _endings(beam: Beam, gap: Gap, guide: GapGuide) -> Iterator[Fill]:
    whole = gap.text(beam.tokens)
    end = guide.end_of(whole + "\n" * beam.done)

    def ending(length: int, proof: int) -> Fill:
        """The tokens up to `proof` show that the fill ends at `length`."""
        ends = accumulate(len(gap.vocabulary.pieces[token]) for token in beam.tokens)
        count = 1 + sum(each < gap.typed + len(whole[:proof].encode()) for each in ends)
        text = whole[:length] if gap.rest_of_line else whole[:length].rstrip()
        return Fill(text, beam, beam.remasked(count).log_probability, joins=True)

    if joint := gap.rest_of_line[:2] if gap.rest_of_line[:1].isspace() else gap.rest_of_line[:1]:
        yield from (ending(each.start(), each.end()) for each in re.finditer(re.escape(joint), whole[:end]))
    if end is not None and end < len(whole.rstrip()) + (not beam.done):
        yield ending(end, end + 1)
    else:
        yield Fill(
            whole.rstrip(),
            beam,
            beam.log_probability - _UNCLOSED * (not beam.done or bool(joint and not guide.ends_spans)),
        )


def has_ended(fill: Fill, most_lines: int) -> bool:
    """By the model's own choice, and not at a limit."""
    if fill.joins:
        return fill.text.strip().count("\n") + 1 < most_lines
    return (fill.beam.closing or 0) > _LIKELY_END


def shortlist(fills: Sequence[Fill], count: int, sound: Callable[[str], bool]) -> list[Fill]:
    """The best of each length in lines, in turn, since a longer fill is always less likely by itself."""
    by_lines: dict[int, list[Fill]] = {}
    for fill in fills:
        by_lines.setdefault(fill.text.strip().count("\n"), []).append(fill)
    # A beam may close anywhere, but is worth judging only where an end was at all likely.
    groups = [
        [each for each in group if (each.beam.closing or 1) > _LIKELY_END] for group in by_lines.values()
    ]
    ordered = [fill for fill in chain(*zip_longest(*groups)) if fill][: 3 * count]
    chosen: list[Fill] = []
    for fill in ordered:
        if len(chosen) < count and sound(fill.text):
            chosen.append(fill)
    return chosen


def judge(
    canvas: Canvas,
    gap: Gap,
    texts: Sequence[str],
    tokens_below: int,
    endings: Endings,
    in_time: Callable[[], bool],
) -> Steps[list[Judgement]]:
    """Each fill is tokenized with its surroundings, as it would stand in the file. Fewer if time runs out."""
    vocabulary, after = gap.vocabulary, gap.context.after
    below = vocabulary.spell(prompt.head(after, tokens_below, vocabulary)).decode(errors="ignore")
    ends: Sequence[int] = [] if tokens_below else endings.of_a_line.tolist()
    if tokens_below > 1 and (below := below.rstrip()) == after.rstrip():
        ends = endings.of_a_file
    first, line_bytes = max(vocabulary.special.shifted, len(gap.lead) - 1), len(gap.line.encode())
    branches = [tuple(vocabulary.encode(gap.line + text + below)[: first + _LONGEST_FILL]) for text in texts]
    chances = yield from scoring.chances(canvas, branches, first, in_time, ends)
    judgements = []
    for text, branch, each in zip(texts, branches, chances, strict=False):
        logs = [math.log(max(chance, 1e-12)) for chance in each]
        starts = [*accumulate((len(vocabulary.pieces[token]) for token in branch[:-1]), initial=0)]
        # What was typed already counts too, since fills may spell it differently.
        count = sum(start < line_bytes + len(text.encode()) for start in starts[first:])
        own, rest = sum(logs[:count]), logs[count:]
        judgements.append(Judgement(own, tuple(rest)) if text else Judgement(0, (own, *rest)))
    return judgements


def features(fills: Sequence[Fill], judgements: Sequence[Judgement], gap: Gap) -> Features:
    """Without `judgements`, those that the denoiser gives alone."""
    denoiser = np.array([fill.log_probability for fill in fills])
    lines = np.array([fill.text.strip().count("\n") for fill in fills])
    tokens = np.array([len(gap.vocabulary.encode(fill.text)) for fill in fills])
    backbone, near, far = denoiser, np.zeros(len(fills)), np.zeros(len(fills))
    if judgements:
        backbone = np.array([each.fill for each in judgements])
        near = np.array([sum(each.below[:_NEAR]) for each in judgements])
        far = np.array([sum(each.below[_NEAR:]) for each in judgements])
        near, far = (_behind(each, fills, gap) for each in (near, far))
    context = gap.context
    last_lines = [(gap.own_line + fill.text).rpartition("\n")[2].strip() for fill in fills]
    neighbours = {line.strip() for line in (context.before[-600:] + context.after[:600]).split("\n")}
    next_line = next(filter(str.strip, context.after[:600].split("\n")[1:]), "").strip()
    likeness = np.array([SequenceMatcher(None, each, next_line).ratio() for each in last_lines])
    is_ranked = len(fills) > 1 and gap.goal in ("line", "block")
    loose = [loose_ends(context, fill.text) for fill in fills] if is_ranked else []
    return {
        "denoiser": denoiser,
        "backbone": backbone,
        "below near": near,
        "below far": far,
        "tokens": tokens,
        "tokens of a block": tokens * (gap.goal != "line"),
        "further lines": lines,
        "one line": (lines == 0) * (gap.context.extent is Extent.BLOCK),
        "empty": [not fill.text.strip() for fill in fills],
        "repeats a neighbour": [each in neighbours for each in last_lines],
        "like the next line": np.maximum(likeness - 0.5, 0) * 2,
        "undefined names": [len(each.undefined) for each in loose] or 0,
        "unused names": [len(each.unused) for each in loose] or 0,
    }


def gains(fills: Sequence[Fill], own: Sequence[Judgement], other: Sequence[Judgement], gap: Gap) -> Numbers:
    """How much likelier another judge finds each fill with the code below. The greatest gain is 0."""

    def totals(judgements: Sequence[Judgement]) -> Numbers:
        below = _behind(np.array([sum(each.below) for each in judgements]), fills, gap)
        return below + [each.fill for each in judgements]

    found = totals(other) - totals(own)
    behind: Numbers = found - found.max()
    return behind


def _behind(below: Numbers, fills: Sequence[Fill], gap: Gap) -> Numbers:
    """How far each is behind the best. A header that someone is typing needs a body before it can join up."""
    furthest: Numbers = np.full(len(fills), 50.0)
    if gap.context.unfinished:
        headers = [is_header(fill.text.rpartition("\n")[2], gap.context.language) for fill in fills]
        furthest = _FURTHEST_BEHIND / (1 + 2 * np.array(headers))
    behind: Numbers = np.maximum(below - below.max(), -furthest)
    return behind


def confidence_features(ranked: Features, scores: Numbers) -> Features:
    shares = np.exp(scores - scores.max())
    denoiser, tokens = np.asarray(ranked["denoiser"]), np.asarray(ranked["tokens"])
    return {
        "log odds": log_odds(np.exp(denoiser)),
        "share": log_odds(shares / shares.sum()),
        "log probability a token": denoiser / (tokens + 1),
        "backbone": np.maximum(np.asarray(ranked["backbone"]), -40) / 4,
        "tokens": np.log1p(tokens),
        "several lines": np.asarray(ranked["further lines"]) > 0,
    }
