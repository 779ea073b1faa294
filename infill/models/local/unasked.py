"""What to offer while someone types, of the one beam that has grown: a block, a sketch or a head.

A block is seldom right to the letter, but one that is nearly right is quickly mended, or taken line by line.
So where one is due, its confidence is that of its average token.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.decoding.beliefs import Beliefs
from engine.decoding.span import Beam
from infill.models.interface import Candidate
from infill.models.local import cutting
from infill.models.local.fitted import FittedModel, Observer
from infill.models.local.guide import GapGuide
from infill.models.local.sketching import Sketch, sketch_of
from infill.syntax.blocks import is_header, is_signature
from infill.syntax.lexing import has_code

_HEADS_TRIED = 4
_SHORTEST_HEAD = 4
"""Characters. Fewer save less than reading them costs."""
_WITHIN_REACH = 0.55
"""Of the floor. From further below, the verifier very seldom lifts a head over the gate."""
_INVITED_TOKEN, _NEAR_COPY_TOKEN = 0.7, 0.88
"""The least average chance of a block's tokens: after a comment or a signature, and in a near copy."""
_SLACK = 1.5
"""Log-probability that a block may be behind while it grows. Its first words are its least sure."""
_COPIED = 0.7
"""The share of a near copy's tokens that stand in other code too. Elsewhere a sketch seldom pays."""
_UNSETTLED = 2
"""While a beam grows, so many tokens may yet turn out to start a copy."""
_NEAR_COPY_LINES = 3
_NEAR_COPY_SCORE = 4.0
"""It comes before its head even with one name that is yet to be defined."""
_SURE_LINE = 0.5
"""The least probability of a sketch, and of a near copy's first line."""


class TypingGuide(GapGuide):
    """Lets the beam grow past its last sure head, for as long as a block or a sketch may come of it."""

    def promising(self, beam: Beam) -> bool:
        text = self.gap.text(beam.tokens)
        if (first := self._first_line(text)) and not has_code(first, self.gap.context.language):
            return False
        is_invited = self._is_invited(text)
        if is_invited and _average(beam.chances, _SLACK) >= self._least(_INVITED_TOKEN):
            return True
        if self.copied(beam, _UNSETTLED) < _COPIED:
            return False
        if "\n" in text:
            return self._near_copy(beam, self.sketch(beam), _SLACK / 2) is not None
        return is_invited or math.exp(self.sketch(beam).log_probability) >= _SURE_LINE

    def hopeless(self, beam: Beam) -> bool:
        """Whether even its shortest head is too unsure to be worth the verifier's time."""
        counts = range(1, len(beam.tokens) + 1)
        shortest = next((n for n in counts if len(self.gap.text(beam.tokens[:n])) >= _SHORTEST_HEAD), None)
        is_unsure = math.prod(beam.chances[:shortest]) < _WITHIN_REACH * self.config.floor
        return is_unsure and not self.promising(beam)

    def sketch(self, beam: Beam, length: int | None = None) -> Sketch:
        return sketch_of(beam, self.gap, length, masking=self.config.sketches and self.gap.context.may_sketch)

    def copied(self, beam: Beam, granted: int = 0) -> float:
        flags = self.matches.copied(self.gap.lead + beam.tokens, len(beam.tokens))
        return (int(flags.sum()) + granted) / max(1, len(flags))

    def block(self, beam: Beam) -> Candidate | None:
        """The whole beam, if it has come to its block's end, and is due and sure enough."""
        whole = self.gap.text(beam.tokens)
        end = self.end_of(whole + "\n" * beam.done)
        text = whole[:end].rstrip()
        lines = (self.gap.own_line + text).strip().count("\n") + 1
        has_ended = (end is not None or beam.done) and lines < self.lines
        if not (has_ended and text and has_code(self._first_line(text), self.gap.context.language)):
            return None
        sketch, is_invited = self.sketch(beam, len(text)), self._is_invited(text)
        is_copy = self.copied(beam) >= _COPIED and (is_invited or lines >= _NEAR_COPY_LINES)
        if is_copy and (confidence := self._near_copy(beam, sketch)):
            return Candidate(text, _NEAR_COPY_SCORE, confidence, masked=sketch.masked)
        confidence = _average(sketch.sure + sketch.joints + sketch.guessed)
        is_due = is_invited and confidence >= self._least(_INVITED_TOKEN)
        return Candidate(text, 2, confidence) if is_due else None

    def _near_copy(self, beam: Beam, sketch: Sketch, slack: float = 0.0) -> float | None:
        """Its confidence, if that is enough. Uninvited, the user must have begun a definition's signature:
        from any other line, the code seldom goes on as it did elsewhere."""
        gap, confidence = self.gap, _average(sketch.sure + sketch.joints, slack)
        first = sketch_of(beam, gap, len(sketch.text.partition("\n")[0]), masking=False)
        begun = gap.own_line.strip() and first.text and math.exp(first.log_probability) >= _SURE_LINE
        line, language = gap.own_line + first.text, gap.context.language
        defines = is_header(line, language) and is_signature(line, language)
        is_due = self._is_invited(sketch.text) or (self.config.blocks and begun and defines)
        return confidence if is_due and confidence >= self._least(_NEAR_COPY_TOKEN) else None

    def _first_line(self, text: str) -> str:
        return (self.gap.own_line + text).strip().partition("\n")[0]

    def _is_invited(self, text: str) -> bool:
        """A line that goes on is no header: `size:` may become `size: int`."""
        goes_on = self.gap.own_line.strip() and text.partition("\n")[0].strip()
        return self.config.blocks and self.lines > 1 and self.gap.invites_a_block and not goes_on

    def _least(self, chance: float) -> float:
        return max(chance, self.control.min_confidence)


def candidates(
    beam: Beam, guide: TypingGuide, beliefs: Beliefs, fitted: Mapping[str, FittedModel], observe: Observer
) -> list[Candidate]:
    """The longer ones first. The next stands in if one turns out not to parse."""
    gap, control = guide.gap, guide.control
    end, found, to_beat = guide.end_of(gap.text(beam.tokens)), [], 0.0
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
    if sketch := _sketch_of_the_line(beam, guide):
        candidate, seen = Candidate(sketch.text, 1, masked=sketch.masked), sketch.features
        observe("sketch confidence", [candidate], seen)
        confidence = fitted["sketch confidence"].chances(seen, 1)
        if cutting.worth([sketch.keys], True, confidence, control.min_confidence)[0] > to_beat:
            found.insert(0, replace(candidate, confidence=float(confidence[0])))
    block = guide.block(beam)
    return [block, *found] if block else found


def _sketch_of_the_line(beam: Beam, guide: TypingGuide) -> Sketch | None:
    """One that ends in its first stop says no more than a head, and one with no word is a scrap."""
    line, has_ended, _ = (guide.gap.text(beam.tokens) + "\n" * beam.done).partition("\n")
    sketch = guide.sketch(beam, len(line.rstrip())) if has_ended and not guide.gap.rest_of_line else None
    if not (sketch and sketch.masked and sketch.masked[0][1] < len(sketch.text)):
        return None
    return sketch if len(re.findall(r"\w+", sketch.text)) > len(sketch.masked) else None


def _average(chances: Sequence[float], slack: float = 0.0) -> float:
    """Geometric."""
    return math.exp((slack + sum(math.log(max(each, 1e-12)) for each in chances)) / max(1, len(chances)))
