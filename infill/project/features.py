"""What lines are matched by: hashes of their words, of their words' beginnings, and of pairs of tokens.

All of it is array arithmetic, because a loop over tokens would take minutes on a large workspace.
"""

import hashlib
import re
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STEM_BYTES = 3
_MIX = 0x9E3779B1
_TOKEN = re.compile(rb"([\w\x80-\xff]+)|(\S)")
_NEWLINE = ord("\n")
_BYTES = [bytes([code]) for code in range(256)]
_IS_WORD = np.array([byte.isalnum() or byte == b"_" or byte >= b"\x80" for byte in _BYTES])
_IS_VISIBLE = np.array([byte == b"\n" or not byte.isspace() for byte in _BYTES])
# Python's own hash differs from run to run, and results must not.
_NOISE = np.frombuffer(hashlib.shake_128(b"midfill").digest(4 * 320), "<u4") | np.uint32(1)
_BY_BYTE, _BY_PLACE = _NOISE[:256], _NOISE[256:]


class LineFeatures(NamedTuple):
    """Blank lines are not counted, so that code matches however it is spaced."""

    hashes: NDArray[np.uint32]
    lines: NDArray[np.intp]
    """The line of each hash."""
    ends: NDArray[np.intp]
    """The offset of each line's newline."""


def features(data: bytes, family: str) -> LineFeatures:
    """`data` ends with a newline. Different families of languages share no hash."""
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
    # Stems let a half-typed word find the longer words that it starts.
    is_stem = is_word & (stems != tokens)
    pairs = previous * np.uint32(_MIX) + tokens
    hashes = np.concatenate([tokens[is_word], pairs[is_pair], ~stems[is_stem]])
    return LineFeatures(
        hashes ^ np.uint32(family_seed(family)),
        np.concatenate([lines[is_word], lines[is_pair], lines[is_stem]]),
        offsets[starts[is_end]],
    )


def typed_features(line: bytes, family: str) -> list[int]:
    """Those of one line that is still being typed: only its last word has a stem, however short it is.

    It runs on each key, and for so little text plain arithmetic is ten times as quick as arrays.
    """
    tokens = _TOKEN.findall(line)
    hashes = [_hash(word or sign) for word, sign in tokens]
    words = [each for each, (word, _) in zip(hashes, tokens, strict=True) if word]
    pairs = [first * _MIX + second for first, second in zip([_hash(b"\n"), *hashes], hashes, strict=False)]
    stems = [~_hash(word[:STEM_BYTES]) for word, _ in tokens[-1:] if word]
    seed = family_seed(family)
    return [(each ^ seed) & 0xFFFFFFFF for each in (*words, *pairs, *stems)]


def family_seed(family: str) -> int:
    return zlib.crc32(family.encode(errors="replace"))


@lru_cache(maxsize=1024)
def _hash(token: bytes) -> int:
    return sum(_BY_BYTE.item(code) * _BY_PLACE.item(place & 63) for place, code in enumerate(token))
