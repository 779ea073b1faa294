"""What to offer while someone types, of the one beam that has grown: a block, a sketch or a head.

A block is seldom right to the letter, but one that is nearly right is quickly mended, or taken line by line.
So where one is due, its confidence is that of its average token.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from engine.decoding.beliefs import Beliefs
from engine.decoding.span import Beam
from infill.models.interface import Candidate
from infill.models.local import cutting, sketching
from infill.models.local.fitted import FittedModel, Observer
from infill.models.local.guide import GapGuide
from infill.models.local.sketching import Sketch, sketch_of

_HEADS_TRIED = 4
_INVITED_TOKEN, _NEAR_COPY_TOKEN = 0.65, 0.85
"""The least average chance of a block's tokens: after a comment or a signature, and in a near copy."""
_NEAR_COPY, _NEAR_COPY_LINES = 0.55, 3
"""The share of a near copy's tokens that follow other code, and the fewest lines that it has."""
_SLACK = 1.5
"""Log-probability that a block may be behind while it grows. Its first words are its least sure."""
_SKETCH_FLOOR = 0.3
_SKETCH_COPIED = 0.0


class TypingGuide(GapGuide):
    """Lets the beam grow past its last sure head, for as long as a block or a sketch may come of it."""

    def promising(self, beam: Beam) -> bool:
        if (
            self.config.blocks
            and self.gap.invites_a_block
            and _average(beam.chances, _SLACK) >= self._least(_INVITED_TOKEN)
        ):
            return True
        sketch, copied = self.sketch(beam), self.copied(beam)
        if sketch.masked and math.exp(sketch.log_probability) >= _SKETCH_FLOOR and copied >= _SKETCH_COPIED:
            return True
        is_sure = _average(sketch.sure + sketch.joints) >= self._least(_NEAR_COPY_TOKEN)
        return self.config.blocks and self.lines > 1 and is_sure and copied >= _NEAR_COPY

    def sketch(self, beam: Beam, length: int | None = None) -> Sketch:
        return sketch_of(beam, self.gap, length, masking=self.config.sketches and self.gap.context.may_sketch)

    def copied(self, beam: Beam) -> float:
        return self.matches.share_copied(self.gap.lead + beam.tokens, len(beam.tokens))

    def block(self, beam: Beam) -> Candidate | None:
        """The whole beam, if it has come to its block's end, and is due and sure enough."""
        whole = self.gap.text(beam.tokens)
        end = self.end_of(whole + "\n" * beam.done)
        text = whole[:end].rstrip()
        lines = text.strip().count("\n") + 1
        if (end is None and not beam.done) or not text or lines >= self.lines:
            return None
        sketch, is_invited = self.sketch(beam, len(text)), self.gap.invites_a_block
        is_copy = self.copied(beam) >= _NEAR_COPY and (is_invited or lines >= _NEAR_COPY_LINES)
        if is_copy and (confidence := _average(sketch.sure + sketch.joints)) >= self._least(_NEAR_COPY_TOKEN):
            return Candidate(text, 2, confidence, masked=sketch.masked)
        confidence = _average(sketch.sure + sketch.joints + sketch.guessed)
        return (
            Candidate(text, 2, confidence)
            if is_invited and confidence >= self._least(_INVITED_TOKEN)
            else None
        )

    def _least(self, chance: float) -> float:
        return max(chance, self.control.min_confidence)


def candidates(
    beam: Beam, guide: TypingGuide, beliefs: Beliefs, fitted: Mapping[str, FittedModel], observe: Observer
) -> list[Candidate]:
    """The longer ones first. The next stands in if one turns out not to parse."""
    gap, control = guide.gap, guide.control
    end = guide.end_of(gap.text(beam.tokens))
    found, to_beat = [], 0.0
    if heads := [*cutting.heads_of(beam, gap, beliefs, end, guide.endings)]:
        observe(
            "head confidence", [Candidate(each.text) for each in heads], seen := cutting.features(heads, gap)
        )
        confidence = fitted["head confidence"].chances(seen, len(heads))
        keys, ends_line = [each.keys for each in heads], [each.ends_line for each in heads]
        worth = cutting.worth(keys, ends_line, confidence, control.min_confidence)
        for at in np.argsort(-worth, kind="stable")[:_HEADS_TRIED]:
            if worth[at] > 0 and control.fault(heads[at].text) is None:
                found, to_beat = [Candidate(heads[at].text, 0, float(confidence[at]))], worth[at]
                break
    if sketches := [*_sketches(beam, guide, end)]:
        seen = sketching.features(sketches, guide.copied(beam))
        observe("sketch confidence", [Candidate(each.text, masked=each.masked) for each in sketches], seen)
        confidence = fitted["sketch confidence"].chances(seen, len(sketches))
        worth = cutting.worth([each.keys for each in sketches], True, confidence, control.min_confidence)
        if worth[at := worth.argmax()] > to_beat:
            found.insert(
                0, Candidate(sketches[at].text, 1, float(confidence[at]), masked=sketches[at].masked)
            )
    block = guide.block(beam) if guide.config.blocks else None
    return [block, *found] if block else found


def _sketches(beam: Beam, guide: TypingGuide, end: int | None) -> Iterator[Sketch]:
    """Up to each line's end. One that ends in a stop says no more than a head."""
    if guide.gap.context.may_sketch:
        text = guide.gap.text(beam.tokens) + "\n" * beam.done
        for line_end in re.finditer(r"(?<=\S)[ \t]*\n", text):
            if end is None or line_end.start() <= end:
                sketch = guide.sketch(beam, line_end.start())
                if sketch.masked and sketch.masked[0][1] < len(sketch.text):
                    yield sketch


def _average(chances: Sequence[float], slack: float = 0.0) -> float:
    """Geometric."""
    return math.exp((slack + sum(math.log(max(each, 1e-12)) for each in chances)) / max(1, len(chances)))
