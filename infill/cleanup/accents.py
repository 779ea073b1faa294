"""The model reads accents composed. A file that keeps them decomposed gets its fill that way."""

import unicodedata

from infill.syntax.vicinity import Vicinity


def match_accents(near: Vicinity, fill: str) -> str:
    if fill.isascii():
        return fill
    nearby = "\n".join((*near.above, near.before, near.after, *near.below))
    decomposed = unicodedata.is_normalized("NFD", nearby) and not unicodedata.is_normalized("NFC", nearby)
    return unicodedata.normalize("NFD", fill) if decomposed else fill
