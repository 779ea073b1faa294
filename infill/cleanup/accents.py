"""The model reads accents composed. A file that keeps them decomposed gets its fill that way."""

import unicodedata

from infill.syntax.cursor import Cursor


def match_accents(cursor: Cursor, fill: str) -> str:
    if fill.isascii():
        return fill
    nearby = "\n".join((*cursor.above, cursor.before, cursor.after, *cursor.below))
    decomposed = unicodedata.is_normalized("NFD", nearby) and not unicodedata.is_normalized("NFC", nearby)
    return unicodedata.normalize("NFD", fill) if decomposed else fill
