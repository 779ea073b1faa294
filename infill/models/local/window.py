"""Fits a context into a token budget, and splits off the cursor's line for the canvas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.decoding.layout import Layout
from infill.models.context import Context
from infill.models.local.vocabulary import Vocabulary
from infill.request import Snippet

_LEAD_BYTES = 160
"""No token is shorter than a byte, so this bounds the rows of a pass in any script."""
_HEALED_TOKENS = 3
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
    above: str
    """The document's text before them."""
    carried: list[int]
    """A shifted model predicts the first mask from the token before it, which so has to be on the canvas."""
    lead: list[int]
    typed: list[tuple[int, list[int]]]
    """The line's last tokens, each with the longer tokens that could stand in for it and the rest."""


def fit(context: Context, budget: int, vocabulary: Vocabulary, layout: Layout) -> Window:
    above, line = _split(context.before, vocabulary)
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
    carried = ([head.pop()] if head else vocabulary.encode("\n")) if vocabulary.special.shifted else []
    tokens = (*head, *layout.stand_in(vocabulary.newline, vocabulary.mask), *below, *vocabulary.closing)
    return Window(
        tokens, (len(head), len(head) + layout.hole), above, carried, *heal(carried, line, vocabulary)
    )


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


def _split(before: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """The cursor's line starts with the token that has its line break, which may join it to the indentation
    after it, or to punctuation before it."""
    above = before[: before.rfind("\n") + 1]
    start = len(above.rstrip())
    ending = vocabulary.encode(above[max(0, start - 32) : start + 32])
    last = next((piece for token in reversed(ending) if (piece := vocabulary.pieces[token]).strip()), b"")
    if b"\n" in last:
        start -= len(last.rstrip().decode(errors="ignore"))
    # A very long line moves into the context in large steps, so that the cache mostly holds.
    line = before[start:].encode(errors="replace")
    moved = max(0, len(line) - _LEAD_BYTES // 2) // _LEAD_BYTES * _LEAD_BYTES
    start += len(line[:moved].decode(errors="ignore"))
    return before[:start], before[start:]


def _from_a_line_start(tokens: list[int], vocabulary: Vocabulary) -> list[int]:
    breaks = (at for at, token in enumerate(tokens[: len(tokens) // 2]) if b"\n" in vocabulary.pieces[token])
    return tokens[next(breaks, -1) + 1 :]


def heal(
    carried: list[int], line: str, vocabulary: Vocabulary
) -> tuple[list[int], list[tuple[int, list[int]]]]:
    """What is typed last may be the start of a longer token, so the model gets to spell it again."""
    tokens = vocabulary.encode(line)
    if line[-1:].isspace():
        # Space is split differently when something follows it.
        *tokens, last = vocabulary.encode(line + "x")
        tokens += vocabulary.encode(vocabulary.pieces[last][:-1].decode(errors="replace"))
    # One token for the very same text counts too: a blank line is one before an indent, else two.
    tails = (tokens[at:] for at in range(max(0, len(tokens) - _HEALED_TOKENS), len(tokens)))
    longer = [[t for t in vocabulary.starting_with(vocabulary.spell(tail)) if t != tail[0]] for tail in tails]
    while longer and not longer[0]:
        del longer[0]
    split = len(tokens) - len(longer)
    return carried + tokens[:split], list(zip(tokens[split:], longer, strict=True))
