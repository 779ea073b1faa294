"""Cuts gaps in windows of source code, and lays them out as a causal model meets them at a cursor."""

import random
from bisect import bisect_right
from itertools import accumulate

from engine.decoding.causal.layout import CausalLayout
from engine.errors import MidfillError
from engine.training.causal_passes import CausalExample, Placed, TrainingGap
from infill.models.local.causal import prompt
from infill.models.local.vocabulary import Vocabulary
from midfill.training.corpus import Corpus, TrainingWindow

_WINDOW_TOKENS = (260, 480)
_CONTEXT_TOKENS = (768, 1024, 1536, 2048, 2048)
_GAPS, _GAPS_ALONE = 8, 5
_ALONE_SHARE = 0.2
_GAP_LINES = (1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8)
_CANVAS_TOKENS = 44
_JOINING_TOKENS = 2
"""Of the code below, after its line break. They teach the model to run into it when the gap is full."""


def draw(corpus: Corpus, vocabulary: Vocabulary, layout: CausalLayout, rng: random.Random) -> CausalExample:
    for _ in range(1000):
        alone = corpus.alone_next(_ALONE_SHARE, rng)
        excerpt = corpus.function(rng) if alone else corpus.excerpt(_WINDOW_TOKENS, rng)
        if excerpt and (example := cut(excerpt, vocabulary, layout, rng)):
            return example
    raise MidfillError("the files hold too little code to train on")


def cut(
    excerpt: TrainingWindow, vocabulary: Vocabulary, layout: CausalLayout, rng: random.Random
) -> CausalExample | None:
    """The gaps share the code above them, since each sees just a start of it. Each has its own code below."""
    tokens = vocabulary.encode("".join(excerpt.lines))
    ends = [*accumulate(len(vocabulary.pieces[token]) for token in tokens)]
    line_ends = [*accumulate(len(line.encode()) for line in excerpt.lines)]
    breaks = [bisect_right(ends, end - 1) for end in line_ends]
    """For each line, the token that holds its line break."""
    if not (rows := _gaps(excerpt, rng)):
        return None
    regions = layout.regions(rng.choice(_CONTEXT_TOKENS))
    starts = [max(0, breaks[_previous(excerpt, first)] - 1) for first, _ in rows]
    split = breaks[rng.randrange(rows[0][0])] if rng.random() < 0.3 else 0
    split = split if split < starts[0] - 20 else 0
    # A request's code above is mostly longer than a window's, which puts the other segments further off.
    position = regions["above"].start + (0 if split or excerpt.alone else rng.randrange(300))
    related = prompt.related(excerpt.outline, excerpt.related, rng.randint(60, 200), vocabulary)
    shared = [
        Placed(related[: len(regions["related"])], regions["related"].start),
        Placed(prompt.edits(excerpt.edits, len(regions["edits"]), vocabulary), regions["edits"].start),
        Placed(tokens[:split], regions["above"].start - split),
        Placed(tokens[split : starts[-1]], position),
    ]
    before_above = sum(len(each.tokens) for each in shared[:-1])
    further = prompt.head(excerpt.following, len(regions["further"]) * (rng.random() < 0.5), vocabulary)

    gaps = []
    for start, (first, last) in zip(starts, rows, strict=True):
        stop = breaks[last]
        if rng.random() < 0.1 and breaks[first - 1] + 2 < stop:  # the gap ends in mid-line
            stop = rng.randrange(max(breaks[last - 1] + 2, start + 2), max(stop, breaks[last - 1] + 2) + 1)
        rest = vocabulary.spell(tokens[stop:]).decode(errors="ignore") + excerpt.following
        below = prompt.head(rest.rstrip() + "\n", len(regions["below"]) * (rng.random() < 0.9), vocabulary)
        canvas = tokens[start : stop + 1 + _JOINING_TOKENS][: _CANVAS_TOKENS + 1]
        if len(canvas) > 1:
            gaps.append(
                TrainingGap(
                    Placed(canvas, position + start - split),
                    stop - start,
                    Placed(below, regions["below"].start),
                    before_above + start - split,
                )
            )
    return CausalExample(Placed(further, regions["further"].start), shared, gaps) if gaps else None


def _gaps(excerpt: TrainingWindow, rng: random.Random) -> list[tuple[int, int]]:
    """Each one's first and last line, from the top."""
    lines = excerpt.lines
    found: list[tuple[int, int]] = []
    taken: set[int] = set()
    rows = range(1 if excerpt.alone else len(lines) // 4, len(lines))
    for first in sorted(rng.sample(rows, len(rows)), key=lambda row: row != excerpt.focus):
        if (
            not lines[first].strip()
            or len(lines[first]) > 130
            or (not excerpt.code[first] and rng.random() < 0.8)
        ):
            continue
        last = min(first + rng.choice(_GAP_LINES), len(lines)) - 1
        while not lines[last].strip():
            last -= 1
        learnt = set(range(first, min(last, first + 2) + 1))
        if not learnt & taken and len(found) < (_GAPS_ALONE if excerpt.alone else _GAPS):
            taken |= learnt
            found.append((first, last))
    return sorted(found)


def _previous(excerpt: TrainingWindow, row: int) -> int:
    """The last line above `row` that is not blank."""
    return next((above for above in range(row - 1, 0, -1) if excerpt.lines[above].strip()), 0)
