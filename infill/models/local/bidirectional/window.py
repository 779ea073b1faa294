"""Fits a context into a token budget."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.decoding.bidirectional.layout import Layout
from infill.models.local.gap import Gap
from infill.models.local.vocabulary import Vocabulary
from infill.request import Snippet

_SNIPPETS = 2
_SUFFIX_SHARE, _OUTLINE_SHARE, _SNIPPET_SHARE = 0.27, 0.14, 0.25
_CHARACTERS_A_TOKEN = 8
"""More than code ever averages. It bounds how much text is tokenized."""


@dataclass(frozen=True)
class Window:
    tokens: tuple[int, ...]
    """The context. It stays the same while the user types on one line."""
    hole: tuple[int, int]
    """Where its placeholders start and stop."""


def fit(gap: Gap, budget: int, layout: Layout) -> Window:
    context, vocabulary, above, line = gap.context, gap.vocabulary, gap.above, gap.line
    below = vocabulary.encode(context.after[: budget * _CHARACTERS_A_TOKEN])
    if context.unfinished and not context.after.strip():
        below = []  # a last line break would tell the model that the code is complete
    near = vocabulary.encode(above[-budget * _CHARACTERS_A_TOKEN :])
    room = budget - layout.hole - 2
    snippets = snippet_header(context.related, int(room * _SNIPPET_SHARE), vocabulary)
    room -= len(snippets)
    below = below[: max(int(budget * _SUFFIX_SHARE), room - len(near))]
    room -= len(below)

    outline: list[int] = []
    if len(near) > room:
        reserved = int(budget * _OUTLINE_SHARE)
        shown = vocabulary.spell(near[reserved - room :]).count(b"\n") + line.count("\n")
        outline = outline_header([text for up, text in context.outline if up >= shown], reserved, vocabulary)
        near = _from_a_line_start(near[len(outline) - room :], vocabulary)
    head = [*vocabulary.opening, *snippets, *outline, *near]
    tokens = (*head, *layout.stand_in(vocabulary.newline, vocabulary.mask), *below, *vocabulary.closing)
    return Window(tokens, (len(head), len(head) + layout.hole))


def snippet_header(snippets: Sequence[Snippet], room: int, vocabulary: Vocabulary) -> list[int]:
    read = [snippet for snippet in snippets if snippet.kind != "typed"][:_SNIPPETS]
    texts = [snippet.text.strip("\n") for snippet in read if snippet.text.strip()]
    lines = [line for text in texts for line in (*text.split("\n"), "")]
    return _joined(_while_they_fit(lines, room, vocabulary), vocabulary)


def outline_header(lines: Sequence[str], room: int, vocabulary: Vocabulary) -> list[int]:
    """The nearest lines have the first claim."""
    return _joined(_while_they_fit(reversed(lines), room, vocabulary)[::-1], vocabulary)


def _while_they_fit(lines: Iterable[str], room: int, vocabulary: Vocabulary) -> list[str]:
    kept = []
    for line in lines:
        room -= len(vocabulary.encode(line[:400])) + 1
        if room < 0:
            break
        kept.append(line[:400])
    return kept


def _joined(lines: Sequence[str], vocabulary: Vocabulary) -> list[int]:
    return vocabulary.encode("".join(line + "\n" for line in lines))


def _from_a_line_start(tokens: list[int], vocabulary: Vocabulary) -> list[int]:
    breaks = (at for at, token in enumerate(tokens[: len(tokens) // 2]) if b"\n" in vocabulary.pieces[token])
    return tokens[next(breaks, -1) + 1 :]
