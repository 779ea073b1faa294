"""The text that a causal model reads, for decoding and training alike."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from infill.models.local.vocabulary import Vocabulary
from infill.request import Snippet

CHARACTERS_A_TOKEN = 7
"""More than code ever averages. It bounds how much text is tokenized."""
_CLAIMS = ("definition", "similar")
"""The kinds of snippet that are read, in the order of their claim on the room."""
_OUTLINE_SHARE, _KIND_SHARE = 0.3, 0.3


def sample(vocabulary: Vocabulary) -> list[int]:
    """Ordinary code after the first token. The size of the activations is measured on it."""
    text = Path(__file__).with_name("sample.txt").read_text("utf-8")
    return [*vocabulary.opening, *vocabulary.encode(text)]


def related(
    outline: Sequence[str], snippets: Iterable[Snippet], room: int, vocabulary: Vocabulary
) -> list[int]:
    """The outline first, since it changes least. Of that, the nearest lines have the first claim."""
    lines = _fitting(
        (f"{line[:400]}\n" for line in reversed(outline)), int(room * _OUTLINE_SHARE), vocabulary
    )
    parts = [vocabulary.encode("".join(lines[::-1]) + "\n")] if lines else []
    for kind in _CLAIMS:
        texts = (
            each.text[:2000].strip("\n") + "\n\n"
            for each in snippets
            if each.kind == kind and each.text.strip()
        )
        left = room - sum(map(len, parts))
        share = left if kind == _CLAIMS[-1] else min(left, int(room * _KIND_SHARE))
        parts += map(vocabulary.encode, _fitting(texts, share, vocabulary))
    return [token for part in parts for token in part][:room]


def edits(snippets: Iterable[Snippet], room: int, vocabulary: Vocabulary) -> list[int]:
    """As many of the latest as fit, in their order, so that one more mostly adds to what was read."""
    latest = [each.text[:2000].strip("\n") + "\n\n" for each in snippets if each.kind == "edit"][::-1]
    return [t for text in _fitting(latest, room, vocabulary)[::-1] for t in vocabulary.encode(text)][:room]


def head(text: str, room: int, vocabulary: Vocabulary) -> list[int]:
    return vocabulary.encode(text[: room * CHARACTERS_A_TOKEN])[:room]


def tail_start(text: str, room: int, vocabulary: Vocabulary) -> int:
    """Where the end of `text` that fits in `room` tokens begins: at a line's start, if there is one near."""
    start = max(0, len(text) - room * CHARACTERS_A_TOKEN)
    tokens = vocabulary.encode(text[start:])
    if len(tokens) > room:
        start = len(text) - len(vocabulary.spell(tokens[len(tokens) - room :]).decode(errors="ignore"))
    return start and (text.find("\n", start - 1, (start + len(text)) // 2) + 1 or start)


def _fitting(texts: Iterable[str], room: int, vocabulary: Vocabulary) -> list[str]:
    """As many whole lines of each as fit."""
    kept: list[str] = []
    for text in texts:
        tokens = vocabulary.encode(text)
        if len(tokens) > room:
            lines = vocabulary.spell(tokens[: max(0, room - 2)]).decode(errors="ignore").rpartition("\n")[0]
            return [*kept, lines + "\n\n"] if lines.strip() else kept
        kept.append(text)
        room -= len(tokens)
    return kept
