"""Credentials that need no name: a word that no person chose."""

import re
from collections.abc import Iterator
from functools import lru_cache

from infill.project.secrets.scanning import Offsets

# Every character of a word becomes `x`, since a search for a literal is many times quicker.
_SHAPE = bytes(ord("x" if re.match(rb"[\w+/-]", bytes([code])) else " ") for code in range(256))
_LONG_WORD = re.compile(b"x" * 20 + b"x*")
_PLAIN_NAME = re.compile(r"(?:(?:[A-Z]?[a-z]{3,}+|[A-Z]{3,}+|[a-z]{2}(?=[A-Z_]))[_/-]*+)++")
# The best-known issuers' tokens count even if one happens to read like words.
_ISSUED = re.compile(
    r"\b(?:A[KS]IA[A-Z0-9]{16}\b|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_live_|AIza|eyJ)[\w-]{17}"
    r"|(?:sk-|hf_|npm_|pypi-)[\w-]{0,20}[A-Za-z0-9]{24})"
)
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def random_words(text: str) -> Iterator[Offsets]:
    for word in _LONG_WORD.finditer(text.encode("ascii", "replace").translate(_SHAPE)):
        if _is_random(text[word.start() : word.end()]):
            yield word.span()


@lru_cache(maxsize=1024)
def _is_random(word: str) -> bool:
    """A name, or a path, changes between letters and digits or between cases far less often."""
    if _ISSUED.search(word):
        return True
    if _PLAIN_NAME.fullmatch(word):
        return False
    whole = [] if word.islower() or word.isupper() else [word]
    for part in (*whole, *(part for part in re.split("[_/-]", word) if len(part) >= 16)):
        runs = _RUN.findall(part)
        in_words = sum(len(run) for run in runs if len(run) > 3 and run[1:].islower())
        if len(part) < 3.4 * len(runs) and in_words < len(part) / 2:
            return True
        if part.isalnum() and sum(map(str.isdigit, runs)) >= 4:
            return True
    return False
