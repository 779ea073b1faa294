"""Code as words and punctuation marks, in any language."""

import re
from functools import lru_cache

from infill.text.sequences import shared_ends

TOKEN = re.compile(r"\w+|\S")
WORD = re.compile(r"[^\W\d]\w*")
ASSIGNS = re.compile(r"\s*(:[^=\n]*)?=(?!=)")
"""What follows a name that is given a value."""
LITERAL = re.compile(r"\d[\w.]*|[Tt]rue|[Ff]alse")


@lru_cache(maxsize=4096)
def tokens(line: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(line))


def is_word(token: str) -> bool:
    return token[:1].isalnum() or token[:1] == "_"


def last_word(text: str) -> str:
    found = re.search(r"(\w+)\W*\Z", text[-80:])
    return found[1] if found else ""


@lru_cache(maxsize=16384)
def likeness(one: str, other: str) -> float:
    """The share of their tokens that two lines have in common. A word counts as three marks."""
    (our_words, ours), (their_words, theirs) = _token_sets(one), _token_sets(other)
    shared = len(ours & theirs) + 2 * len(our_words & their_words)
    return 2 * shared / (len(ours) + len(theirs) + 2 * (len(our_words) + len(their_words)) or 1)


@lru_cache(maxsize=4096)
def _token_sets(line: str) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(filter(is_word, tokens(line))), frozenset(tokens(line))


def imbalance(text: str) -> tuple[int, ...]:
    """Equal for two texts that leave the same brackets and quotes open."""
    return (*(text.count(a) - text.count(b) for a, b in ("()", "[]", "{}")), text.count('"') % 2)


def differing(old: str, new: str) -> tuple[int, int]:
    """As `shared_ends`, but neither end cuts a word."""
    head, tail = shared_ends(old, new)
    if any(is_word(text[head : head + 1]) for text in (old, new)):
        while head and is_word(old[head - 1]):
            head -= 1
    if any(is_word(text[: len(text) - tail][-1:]) for text in (old, new)):
        while tail and is_word(old[-tail]):
            tail -= 1
    return head, tail
