"""What a passage becomes, given the user's recent edits: `revising`, in the layout of a diff."""

import math
from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Ask, Branch, Canvas
from engine.decoding.causal.context import CachedContext
from engine.decoding.config import DenoisingConfig
from engine.decoding.masks import Guess
from engine.decoding.span import Tokens
from engine.decoding.verifier import Verifier
from engine.steps import Steps
from infill.models.interface import Control
from infill.models.local.causal import diff, prompt
from infill.models.local.causal.reader import CausalReader
from infill.models.local.network import LoadedNetwork
from infill.models.local.revising import Revision, rejoining
from infill.models.local.vocabulary import Vocabulary
from infill.models.passage import Lines, Passage, Rewrites, Version

_VERIFIER_WEIGHT = 0.65
_MOST_DRAFTS = 4
_MOST_NEW_LINES = 3


def rewrite(
    network: LoadedNetwork, larger: LoadedNetwork | None, passage: Passage, control: Control, count: int
) -> Steps[Rewrites | None]:
    """As `Rewriter.rewrite`. `larger` verifies."""
    reader, vocabulary = network.reader, network.vocabulary
    longest = diff.MOST_TOKENS * prompt.CHARACTERS_A_TOKEN
    if not isinstance(reader, CausalReader) or sum(map(len, passage.old)) > longest:
        return None
    if len(old := diff.span(passage.old, vocabulary)) > diff.MOST_TOKENS:
        return None
    drafts = [diff.span(each, vocabulary) for each in passage.drafts]
    *above, lead = *diff.edits(passage.edits, vocabulary), *diff.hunk(passage, vocabulary)
    with ExitStack() as lent:
        context = lent.enter_context(reader.lend_for_a_diff(above, diff.below(passage, vocabulary)))
        if not (yield from context.read(control.in_time)):
            return None
        verifier = None
        if larger and isinstance(larger.reader, CausalReader):
            checker = _Checker(lent.enter_context(larger.reader.lend_for_a_diff(above, [])), control)
            verifier = _EditVerifier(checker, _VERIFIER_WEIGHT, (lead, *old))
        config = DenoisingConfig(
            max_tokens=diff.MOST_TOKENS,
            masks=min(4, reader.masks),
            draft=24,
            places=1,
            unmask_threshold=1.0,
            floor=control.min_confidence,
        )
        guide = _DiffGuide(vocabulary, passage, old, above)
        revision = Revision(context.tree, (lead,), guide, config, verifier, control.in_time)
        yield from revision.score(
            old, [each for each in drafts if len(each) <= diff.MOST_TOKENS][:_MOST_DRAFTS]
        )
        yield from revision.explore(2 * count, count, old)

    def given(lines: Lines, span: Tokens) -> Version:
        return Version(lines, revision.found[span].log_probability if span in revision.found else -math.inf)

    versions: dict[Lines, Version] = {}
    for span, beam in sorted(revision.found.items(), key=lambda each: -each[1].log_probability):
        if (lines := _lines(span, vocabulary)) is not None and lines != passage.old:
            versions.setdefault(lines, Version(lines, beam.log_probability))
    likely = [each for each in versions.values() if each.probability >= control.min_confidence]
    return Rewrites(given(passage.old, old), tuple(map(given, passage.drafts, drafts)), tuple(likely[:count]))


def _lines(span: Tokens, vocabulary: Vocabulary) -> Lines | None:
    """None if its bytes are not text."""
    try:
        return tuple(line[1:] for line in vocabulary.spell(span).decode().split("\n")[:-1])
    except UnicodeDecodeError:
        return None


@dataclass(frozen=True)
class _EditVerifier(Verifier):
    """It has a say in what the old text becomes, but not in whether it stays: in the diffs that a backbone
    was pretrained on, every line with a minus changes."""

    old: Branch

    def mixed(self, branch: Branch, raw: Probabilities, guided: Probabilities) -> Probabilities:
        p = super().mixed(branch, raw, guided)
        if branch != self.old[: len(branch)]:
            return p
        if branch == self.old:
            return guided
        stays = self.old[len(branch)]
        p[stays] = 0
        p *= (1 - guided[stays]) / max(p.sum(), 1e-30)
        p[stays] = guided[stays]
        return p


@dataclass(frozen=True)
class _Checker:
    """An engine `DraftChecker`. It reads its context only once there is something to check."""

    context: CachedContext
    control: Control

    @property
    def canvas(self) -> Canvas:
        return self.context.tree

    def check(self, branch: Branch, predictions: int) -> Steps[bool]:
        if not (yield from self.context.read(self.control.in_time)):
            return False
        yield from self.canvas.predict([Ask(branch, predictions)])
        return True


class _DiffGuide:
    """The engine's `Guide`: each line starts with a plus, and whatever else follows a line ends the span."""

    def __init__(self, vocabulary: Vocabulary, passage: Passage, old: Tokens, read: Sequence[int]) -> None:
        self._vocabulary, self._old, self._read = vocabulary, old, read
        self._plus, self._minus = (vocabulary.encode(sign)[0] for sign in "+-")
        self._start = f"+{passage.start}".encode(errors="replace") if passage.start else b""
        self._most_lines = len(passage.old) + _MOST_NEW_LINES
        self._banned = np.array(vocabulary.banned)
        pieces = vocabulary.pieces
        self._past_a_break = [each for each in vocabulary.line_breaks if b"\n" in pieces[each][:-1]]

    def reweigh(self, span: Tokens, probabilities: Probabilities) -> None:
        vocabulary = self._vocabulary
        written = vocabulary.spell(span)
        if not span:
            probabilities[self._minus] = 0  # the old lines are given
        if not self._between_lines(span):
            probabilities[vocabulary.newline] += probabilities[self._past_a_break].sum()
            probabilities[self._past_a_break] = probabilities[self._banned] = 0
        if rest := self._start[len(written) :]:
            # The last token may go on past the start: see token healing.
            allowed = [*vocabulary.extending(rest), *vocabulary.encode(rest.decode(errors="ignore"))[:1]]
            allowed = allowed if span else [self._plus]
            kept = probabilities[allowed] + 1e-12
            probabilities[:] = 0
            probabilities[allowed] = kept

    def closing(self, span: Tokens, probabilities: Probabilities) -> float:
        if not self._between_lines(span):
            return 0.0
        more = float(probabilities[self._plus])
        probabilities[:] = 0
        probabilities[self._plus] = more
        return max(0.0, 1 - more)

    def copy(self, span: Tokens) -> Sequence[Guess]:
        return rejoining(span, self._old, self._read)

    def gist(self, span: Tokens) -> Hashable:
        return span

    def enough(self, span: Tokens) -> bool:
        return self._vocabulary.spell(span[:-1]).count(b"\n") >= self._most_lines

    def _between_lines(self, span: Tokens) -> bool:
        return not span or self._vocabulary.pieces[span[-1]].endswith(b"\n")
