"""One name in its several spellings: `user_id`, `userId`, `USER_ID`, and as part of `getUserId`."""

import re
from collections.abc import Mapping
from functools import lru_cache

from infill.text.sequences import shared_ends

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z\d]+|\d+")


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    return tuple(part.lower() for part in _PART.findall(name))


@lru_cache(maxsize=4096)
def respell(word: str, old: str, new: str) -> str:
    """`word` with `new` for the `old` in it, spelled as `word` is."""
    if word == old:
        return new
    wanted, have, coming = parts(old), parts(word), parts(new)
    at = next((at for at in range(len(have)) if have[at : at + len(wanted)] == wanted), None)
    if at is None or not wanted or not coming or wanted == coming:
        return word
    spans = [found.span() for found in _PART.finditer(word)]
    start, end = spans[at][0], spans[at + len(wanted) - 1][1]
    if word[start:end] == old and ("_" in word.strip("_")) == ("_" in new.strip("_")):
        spelled = new
    elif word.isupper():
        spelled = "_".join(coming).upper()
    elif "_" in word.strip("_") or (word.islower() and new.islower()):
        spelled = "_".join(coming)
    else:
        spelled = "".join(part.capitalize() for part in coming)
        spelled = spelled if word[start].isupper() else spelled[0].lower() + spelled[1:]
    return word[:start] + spelled + word[end:]


@lru_cache(maxsize=4096)
def stems(old: str, new: str) -> tuple[str, str]:
    """The parts in which two names differ: `get_width` and `get_height` give `width` and `height`."""
    ours, theirs = parts(old), parts(new)
    head, tail = shared_ends(ours, theirs)
    return "_".join(ours[head : len(ours) - tail]), "_".join(theirs[head : len(theirs) - tail])


def carry(text: str, names: Mapping[str, str]) -> str:
    """`text` with its counterpart for each name, in any spelling."""
    pairs = [stems(old, new) for old, new in names.items() if old.isidentifier() and new.isidentifier()]

    def counterpart(found: re.Match[str]) -> str:
        word = found[0]
        if word in names:
            return names[word]
        return next((other for old, new in pairs if (other := respell(word, old, new)) != word), word)

    return re.sub(r"\w+", counterpart, text) if names else text
