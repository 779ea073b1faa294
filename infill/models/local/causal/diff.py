"""A passage as a causal model reads it, for decoding and training alike: as a diff, which it is to finish.

    -def area(w):                 the recent edits
    +def area(w, h):

    @@ missing argument `h`       the hint
     w, h = size()                the lines above
    -print(area(w))               the old lines
    +print(area(w, h))            the span: any number of lines, and then a blank one

Every backbone has seen diffs, so it needs no adapter for this. An adapter adds that most lines stay as they
are, and sees the code below in its usual segment. Text is read as it is saved, since most of it is copied.
"""

from collections.abc import Sequence

from infill.models.local.causal import prompt
from infill.models.local.vocabulary import Vocabulary
from infill.models.passage import Lines, Passage, RecentEdit

CONTEXT_TOKENS = 768
"""The size of the context whose regions it is laid out in."""
MOST_TOKENS = 112
"""Of the old lines, and of a version."""
_EDITS, _EDIT_SIDE, _HINT, _ABOVE, _BELOW = 224, 56, 32, 56, 24
"""Tokens. Reading them is most of the time that an offer takes."""


def signed(sign: str, lines: Sequence[str], vocabulary: Vocabulary) -> list[int]:
    """The sign is a token of its own, so that a line has the same tokens whether it goes or comes."""
    return [token for line in lines for part in (sign, f"{line}\n") for token in vocabulary.encode(part)]


def span(lines: Lines, vocabulary: Vocabulary) -> tuple[int, ...]:
    return tuple(signed("+", lines, vocabulary))


def edits(recent: Sequence[RecentEdit], vocabulary: Vocabulary) -> list[int]:
    """As many of the last as fit."""
    tokens: list[int] = []
    for old, new in reversed(recent):
        edit = [*_side("-", old, vocabulary), *_side("+", new, vocabulary), vocabulary.newline]
        if len(tokens) + len(edit) > _EDITS:
            break
        tokens = edit + tokens
    return tokens


def hunk(passage: Passage, vocabulary: Vocabulary) -> list[int]:
    """What stands between the edits and the span. It ends with a line break."""
    hint = prompt.head(" ".join(["@@", *passage.hint.split()]), _HINT, vocabulary)
    above = "".join(f" {line}\n" for line in passage.above[-12:])
    above = above[prompt.tail_start(above, _ABOVE, vocabulary) :]
    return [*hint, vocabulary.newline, *vocabulary.encode(above), *signed("-", passage.old, vocabulary)]


def below(passage: Passage, vocabulary: Vocabulary) -> list[int]:
    return prompt.head("".join(f"\n{line}" for line in passage.below[:8]), _BELOW, vocabulary)


def _side(sign: str, lines: Lines, vocabulary: Vocabulary) -> list[int]:
    """Its first lines."""
    tokens: list[int] = []
    for line in lines:
        more = signed(sign, [line[: _EDIT_SIDE * prompt.CHARACTERS_A_TOKEN]], vocabulary)
        if len(tokens) + len(more) > _EDIT_SIDE:
            return tokens or [*more[: _EDIT_SIDE - 1], vocabulary.newline]
        tokens += more
    return tokens
