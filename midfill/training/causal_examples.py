"""Cuts gaps in windows of source code, and lays them out as a causal model meets them at a cursor."""

import random
from bisect import bisect_right
from itertools import accumulate

from engine.decoding.causal_layout import Regions
from engine.errors import MidfillError
from engine.training.causal import CausalExample, Lesson, Segment
from infill.models.causal import prompt
from infill.models.local.vocabulary import Vocabulary
from midfill.training.corpus import Corpus, Excerpt

_WINDOW_TOKENS = (260, 480)
_GAPS, _GAPS_ALONE, _ALONE_WINDOWS = 8, 3, 3
_ALONE_SHARE = 0.2
_GAP_LINES = (1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8)
_LESSON_TOKENS = 40
_JOINING_TOKENS = 2
"""Of the code below, after its line break. They teach the model to run into it when the gap is full."""


def draw(corpus: Corpus, vocabulary: Vocabulary, rng: random.Random) -> CausalExample:
    example = CausalExample([], [])
    for _ in range(1000):
        if corpus.alone_next(_ALONE_SHARE, rng):
            for _ in range(_ALONE_WINDOWS):
                add_gaps(example, corpus.function(rng), vocabulary, rng)
        elif excerpt := corpus.excerpt(_WINDOW_TOKENS, rng):
            add_gaps(example, excerpt, vocabulary, rng)
        if example.lessons:
            return example
    raise MidfillError("the files hold too little code to train on")


def add_gaps(example: CausalExample, excerpt: Excerpt, vocabulary: Vocabulary, rng: random.Random) -> None:
    """The gaps share the code above them, since each sees just a start of it. Each has its own code below."""
    text = "".join(excerpt.lines)
    tokens = vocabulary.encode(text)
    ends = [*accumulate(len(vocabulary.pieces[token]) for token in tokens)]
    line_ends = [*accumulate(len(line.encode()) for line in excerpt.lines)]
    breaks = [bisect_right(ends, end - 1) for end in line_ends]
    """For each line, the token that holds its line break."""
    rows = _gaps(excerpt, rng)
    if not rows:
        return
    regions, segments = Regions.of(rng.choice((768, 1024, 1536, 1536, 2048))), example.segments

    def segment(tokens: list[int], position: int) -> tuple[int, int]:
        segments.append(Segment(tokens, position))
        return len(segments) - 1, len(tokens)

    room = rng.randint(60, 200)
    shared = [
        segment(prompt.related(excerpt.outline, excerpt.related, room, vocabulary), regions.related.start)
    ]
    starts = [max(0, breaks[_previous(excerpt, first)] - 1) for first, _ in rows]
    split = breaks[rng.randrange(rows[0][0])] if rng.random() < 0.3 else 0
    split = split if split < starts[0] - 20 else 0
    shared.append(segment(tokens[:split], regions.above.start - split))
    # A request's code above is mostly longer than a window's, which puts the other segments further off.
    position = regions.above.start + (0 if split or excerpt.alone else rng.randrange(400))
    above, _ = segment(tokens[split : starts[-1]], position)
    for start, (first, last) in zip(starts, rows, strict=True):
        stop, joining = breaks[last], 1 + _JOINING_TOKENS
        if rng.random() < 0.1 and breaks[first - 1] + 2 < stop:  # the gap ends in mid-line
            stop = rng.randrange(max(breaks[last - 1] + 2, start + 2), max(stop, breaks[last - 1] + 2) + 1)
        rest = vocabulary.spell(tokens[stop:]).decode(errors="ignore") + excerpt.following
        below = (
            prompt.head(rest.rstrip() + "\n", rng.randint(24, 80), vocabulary) if rng.random() < 0.88 else []
        )
        sees = [*shared, segment(below, regions.below.start), (above, start - split)]
        canvas = tokens[start : stop + joining][: _LESSON_TOKENS + 1]
        if len(canvas) > 1:
            example.lessons.append(Lesson(canvas, position + start - split, sees))


def _gaps(excerpt: Excerpt, rng: random.Random) -> list[tuple[int, int]]:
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


def _previous(excerpt: Excerpt, row: int) -> int:
    """The last line above `row` that is not blank."""
    return next((above for above in range(row - 1, 0, -1) if excerpt.lines[above].strip()), 0)
