"""What lines are matched by: hashes of their words, of their words' beginnings, and of pairs of tokens.

All of it is array arithmetic, because a loop over tokens would take minutes on a large workspace.
"""

import hashlib
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STEM_BYTES = 3
_NEWLINE = ord("\n")
_BYTES = [bytes([code]) for code in range(256)]
_IS_WORD = np.array([byte.isalnum() or byte == b"_" or byte >= b"\x80" for byte in _BYTES])
_IS_VISIBLE = np.array([byte == b"\n" or not byte.isspace() for byte in _BYTES])
# Python's own hash differs from run to run, and results must not.
_NOISE = np.frombuffer(hashlib.shake_128(b"midfill").digest(4 * 320), "<u4") | np.uint32(1)
_BY_BYTE, _BY_PLACE = _NOISE[:256], _NOISE[256:]


class Features(NamedTuple):
    """Blank lines are not counted, so that code matches however it is spaced."""

    hashes: NDArray[np.uint32]
    lines: NDArray[np.intp]
    """The line of each hash."""
    ends: NDArray[np.intp]
    """The offset of each line's newline."""


def features(data: bytes, family: str, *, unfinished: bool = False) -> Features:
    """`data` ends with a newline. Different families of languages share no hash.

    If `unfinished`, each line is still being typed.
    """
    everything = np.frombuffer(data, np.uint8)
    offsets = np.flatnonzero(_IS_VISIBLE.take(everything))
    codes = everything[offsets]
    in_word = _IS_WORD.take(codes)
    opens = np.ones(len(codes), bool)
    opens[1:] = ~(in_word[1:] & in_word[:-1] & (offsets[1:] - offsets[:-1] == 1))
    starts = np.flatnonzero(opens)
    places = np.arange(len(codes)) - starts[opens.cumsum() - 1]
    terms = _BY_BYTE.take(codes) * _BY_PLACE.take(places & 63)
    tokens = np.add.reduceat(terms, starts, dtype=np.uint32)
    stems = np.add.reduceat(terms * (places < STEM_BYTES), starts, dtype=np.uint32)

    is_word, is_newline = in_word[starts], codes[starts] == _NEWLINE
    previous = np.concatenate([_BY_BYTE[_NEWLINE : _NEWLINE + 1] * _BY_PLACE[0], tokens[:-1]])
    is_blank = is_newline & (previous == tokens)
    is_end = is_newline & ~is_blank
    lines = np.cumsum(is_end) - is_end
    is_pair = ~is_newline
    # Stems let a half-typed word, the last before the newline, find the longer words that it starts.
    is_stem = is_word & (np.append(is_newline[1:], False) if unfinished else stems != tokens)
    pairs = previous * np.uint32(0x9E3779B1) + tokens
    hashes = np.concatenate([tokens[is_word], pairs[is_pair], ~stems[is_stem]])
    return Features(
        hashes ^ np.uint32(zlib.crc32(family.encode(errors="replace"))),
        np.concatenate([lines[is_word], lines[is_pair], lines[is_stem]]),
        offsets[starts[is_end]],
    )
