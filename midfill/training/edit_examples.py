"""Stops a patch part of the way, and asks of several places what they become. About half stay."""

import random
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain

from engine.decoding.causal.layout import CausalLayout
from engine.training.causal_passes import CausalExample, Placed, TrainingGap
from infill.models.local.causal import diff
from infill.models.local.vocabulary import Vocabulary
from infill.models.passage import Lines, Passage, RecentEdit
from midfill.training.corpus import Corpus
from midfill.training.made_up_patches import made_up
from midfill.training.patches import Patch

Outcome = tuple[Passage, Lines]
"""A passage, and what its old lines became."""

_TOKEN = re.compile(r"\w+|\W")
_FROM_COMMITS = 0.6
_WINDOW_LINES = 120
_CHANGES = 3
_HALF_CHANGED = 0.3
_OLD_TOKENS, _CANVAS_TOKENS = 56, 40


def draw(
    corpus: Corpus, commits: Sequence[Patch], vocabulary: Vocabulary, layout: CausalLayout, rng: random.Random
) -> CausalExample | None:
    from_commits = commits and rng.random() < _FROM_COMMITS
    for _ in range(100):
        patch = rng.choice(commits) if from_commits else made_up(corpus.lines(_WINDOW_LINES, rng), rng)
        found = outcomes(patch, rng) if patch else ()
        short = [each for each in found if len(diff.span(each[0].old, vocabulary)) <= _OLD_TOKENS]
        if len(short) >= 3:
            return lay_out(short, vocabulary, layout)
    return None


def outcomes(patch: Patch, rng: random.Random) -> Iterator[Outcome]:
    """Of the next few changes, and of about as many places that stay. All have the same recent edits."""
    pairs, changed = patch.pairs, patch.changed
    made = rng.randrange(1, len(changed))
    last, coming = changed[made - 1], changed[made : made + _CHANGES]
    earlier = sorted(changed[: made - 1], key=lambda at: -_likeness(pairs[at], pairs[coming[0]]))
    edits = tuple(pairs[at] for at in [*sorted(earlier[: rng.choice((1, 2, 2))]), last])

    def passage(at: int, stop: int, old: Lines, hint: str = "") -> Passage:
        """In place of the pairs from `at` to `stop`. Those above it have been made."""
        above = chain(*(new for _, new in pairs[max(0, at - 12) : at]))
        below = chain(*(old for old, _ in pairs[stop : stop + 8]))
        return Passage(tuple(above), old, tuple(below), edits=edits, hint=hint)

    if rng.random() < _HALF_CHANGED and (half := _half_changed(*pairs[coming[0]], rng)):
        at, edits = coming[0], (*edits[-2:], (pairs[coming[0]][0], half))
        yield passage(at, at + 1, half), pairs[coming.pop(0)][1]
    elif len(pairs[last][1]) == 1 and rng.random() < 0.4:  # the cursor's line, which is finished
        yield passage(last, last + 1, pairs[last][1]), pairs[last][1]
    for at in coming:
        yield passage(at, at + 1, pairs[at][0], patch.hint), pairs[at][1]

    staying = [at for at, (old, new) in enumerate(pairs) if old == new and len(old[0].strip()) > 3]
    near = [at for at in staying if min(abs(at - each) for each in (last, *coming[:1])) <= 6]
    alike = sorted(staying, key=lambda at: -_likeness(pairs[at], pairs[last]))[:4]
    for at in {*rng.sample(near, min(1, len(near))), *rng.sample(alike, min(rng.choice((1, 2)), len(alike)))}:
        if rng.random() < 0.25 and at - 1 not in changed:
            yield passage(at, at, ()), ()
        else:
            yield passage(at, at + 1, pairs[at][0], patch.hint * (rng.random() < 0.3)), pairs[at][0]


def _likeness(one: RecentEdit, other: RecentEdit) -> float:
    words, others = ({*re.findall(r"\w+", " ".join(chain(*each))[:400])} for each in (one, other))
    return len(words & others) / (len(words | others) + 1)


def _half_changed(old: Lines, new: Lines, rng: random.Random) -> Lines | None:
    """A line with only the first of its changes made."""
    if len(old) != 1 or len(new) != 1:
        return None
    before, after = _TOKEN.findall(old[0][:200]), _TOKEN.findall(new[0][:200])
    between = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    cuts = [b for b in between if b.size > 1 and (b.a or b.b) and before[b.a :] != after[b.b :]]
    return ("".join(after[: (cut := rng.choice(cuts)).b] + before[cut.a :]),) if cuts else None


def lay_out(found: Sequence[Outcome], vocabulary: Vocabulary, layout: CausalLayout) -> CausalExample:
    regions = layout.regions(diff.CONTEXT_TOKENS)
    edits, gaps = Placed(diff.edits(found[0][0].edits, vocabulary), regions["above"].start), []
    for passage, new in found:
        *hunk, lead = diff.hunk(passage, vocabulary)
        own = Placed(hunk, edits.position + len(edits.tokens))
        # New code that goes on for long teaches what gaps do, at a higher price.
        room = max(_CANVAS_TOKENS * bool(passage.old), len(diff.span(passage.old, vocabulary)) + 16)
        canvas = [lead, *diff.span(new, vocabulary), vocabulary.newline][: room + 1]
        below = Placed(diff.below(passage, vocabulary), regions["below"].start)
        gaps.append(
            TrainingGap(
                Placed(canvas, own.position + len(hunk)), len(canvas) - 1, below, len(edits.tokens), own
            )
        )
    return CausalExample(Placed([], 0), [edits], gaps, is_edit=True)
