"""Cuts holes in a window of source code, of the kinds that a cursor meets, for ModernBERT."""

import random
import re

from engine.decoding.bidirectional.layout import Layout
from engine.errors import MidfillError
from engine.training.modernbert import Example
from infill.models.local.bidirectional.window import outline_header, snippet_header
from infill.models.local.vocabulary import Vocabulary
from midfill.training.corpus import Corpus, TrainingWindow

_WINDOW_TOKENS = (230, 400)
_ALONE_SHARE = 0.42
_KINDS = {"line": 58, "lines": 14, "rest of block": 12, "within a line": 12, "nothing": 4}
_KINDS_ALONE = {"line": 52, "lines": 34, "rest of block": 6, "within a line": 7, "nothing": 1}
_HOLES, _HOLES_ALONE = 5, 2
_ALONE_GONE = 0.3
"""With more of a function missing than this share, nothing could be told from the rest."""
_MAX_SPAN_TOKENS = 44


def draw(corpus: Corpus, vocabulary: Vocabulary, layout: Layout, rng: random.Random) -> Example:
    for _ in range(1000):
        alone = corpus.alone_next(_ALONE_SHARE, rng)
        window = corpus.function(rng) if alone else corpus.excerpt(_WINDOW_TOKENS, rng)
        example = window and cut(window, vocabulary, layout, rng)
        if example and (alone or len(example.spans) > rng.choice((0, 1, 2, 2))):
            return example
    raise MidfillError("the files hold too little code to train on")


def cut(window: TrainingWindow, vocabulary: Vocabulary, layout: Layout, rng: random.Random) -> Example | None:
    """Several holes share the window, since encoding it is the larger cost. None if it has no code."""
    lines, text = window.lines, "".join(window.lines)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))

    holes: list[tuple[int, int]] = []
    taken: set[int] = set()
    most, rows = (_HOLES_ALONE, range(1, len(lines))) if window.alone else (_HOLES, range(3, len(lines) - 1))
    for first in sorted(rng.sample(rows, len(rows)), key=lambda row: row != window.focus):
        if len(holes) == most or not _worth_a_hole(lines[first], window.code[first], rng):
            continue
        if window.alone and len(taken) > _ALONE_GONE * sum(window.code) - 1 and holes:
            break
        kinds = _KINDS_ALONE if window.alone else _KINDS
        kind = rng.choices(list(kinds), list(kinds.values()))[0]
        last = _last_line(kind, lines, first, rng)
        if last not in rows or taken & set(range(first - 3, last + 4)):
            continue
        taken |= set(range(first, last + 1))
        # A hole starts with the line break before it, because tokens join that break to the indentation.
        start, stop = len(text[: starts[first]].rstrip()), starts[last] + len(lines[last].rstrip())
        if kind == "within a line":
            stop = rng.randint(stop - len(lines[last].strip()) + 1, stop)
            if rng.random() < 0.7 and (word := re.match(r"\w+", text[stop : stop + 40])):
                stop += word.end()  # most gaps end between words
        holes.append((start, start if kind == "nothing" else stop))
    if not holes:
        return None
    holes.sort()

    unfinished = rng.random() < (0.1 if window.alone else 0.25)
    similar = [snippet for snippet in window.related if snippet.kind == "similar"]
    header = snippet_header(similar, rng.randint(50, 110), vocabulary) + outline_header(
        window.outline, 48, vocabulary
    )
    context, spans, done = [*vocabulary.opening, *header], [], 0
    for number, (start, stop) in enumerate(holes, 1):
        context += vocabulary.encode(text[done:start])
        span = [*vocabulary.encode(text[start:stop] or "\n"), vocabulary.end]
        if unfinished and number == len(holes):  # the file ends at the cursor, so nothing says where to stop
            span, text = vocabulary.encode(text[start:].rstrip()), text[:stop]
        spans.append((len(context), span[:_MAX_SPAN_TOKENS]))
        context += layout.stand_in(vocabulary.newline, vocabulary.mask)
        done = stop
    return Example([*context, *vocabulary.encode(text[done:]), *vocabulary.closing], spans)


def _worth_a_hole(line: str, code: bool, rng: random.Random) -> bool:
    if not line.strip() or len(line) > 130:
        return False
    return code or rng.random() < (0.25 if len(line.strip()) < 4 else 0.03)


def _last_line(kind: str, lines: list[str], first: int, rng: random.Random) -> int:
    last = first
    if kind == "lines" or (kind == "within a line" and rng.random() < 0.25):
        last = min(first + rng.choice((1, 1, 2, 2, 3, 4)), len(lines) - 1)
    elif kind == "rest of block":
        while last + 1 < min(len(lines), first + 8) and _indent(lines[last + 1]) >= _indent(lines[first]):
            last += 1
    while not lines[last].strip():
        last -= 1
    return last


def _indent(line: str) -> float:
    return len(line) - len(line.lstrip()) if line.strip() else float("inf")
