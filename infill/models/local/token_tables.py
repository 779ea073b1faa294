"""What is worked out from a tokenizer's files. That takes most of a start, so it is kept with the weights."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from engine.checkpoints.converted import Converted, Named
from engine.checkpoints.download import TOKENIZER, TOKENIZER_PARTS, tokenizer_description

_VERSION = 1
_UNWANTED = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xef\xbf\xbd")


@dataclass(frozen=True)
class TokenTables:
    tokenizer: Tokenizer
    added: dict[str, int]
    pieces: list[bytes]
    """Each token's bytes; none for one that is not text."""
    banned: list[int]
    line_breaks: list[int]
    order: NDArray[np.intp]
    """The tokens that are not banned, by their bytes."""
    converted: Converted
    """For others' tables that follow from these."""


@dataclass(frozen=True)
class _TokenizerFiles:
    digest: str
    size: int
    folder: Path = field(compare=False)


def token_tables(folder: Path, size: int) -> TokenTables:
    """`size` is the number of rows in the model's embedding."""
    paths = (folder / name for name in (TOKENIZER, *TOKENIZER_PARTS))
    whole = folder / TOKENIZER
    content = b"".join(path.read_bytes() for path in ([whole] if whole.exists() else paths) if path.exists())
    return _load(_TokenizerFiles(hashlib.sha256(content).hexdigest(), size, folder))


@lru_cache(maxsize=1)  # the two default models have the same tokenizer
def _load(files: _TokenizerFiles) -> TokenTables:
    converted = Converted((_VERSION, files.digest, files.size))
    kept = converted.arrays("tokens", lambda: _work_out(files))
    text = kept["text"].tobytes()
    return TokenTables(
        Tokenizer.from_buffer(kept["tokenizer"].tobytes()),
        json.loads(kept["added"].tobytes()),
        [text[start:stop] for start, stop in pairwise(kept["edges"].tolist())],
        kept["banned"].tolist(),
        kept["line_breaks"].tolist(),
        kept["order"],
        converted,
    )


def _work_out(files: _TokenizerFiles) -> Named:
    description = tokenizer_description(files.folder)
    added = {token["content"]: token["id"] for token in description["added_tokens"]}
    # Of the added tokens, only runs of spaces are text. The rest must be neither read nor written.
    spaces = {text: token for text, token in added.items() if text.isspace()}
    description["model"]["vocab"] |= spaces  # or they would be numbered anew
    description["added_tokens"] = [t for t in description["added_tokens"] if t["content"] in spaces]
    description.update(normalizer=None, post_processor=None, padding=None, truncation=None)

    alphabet, pieces = _byte_alphabet(), [b""] * files.size
    for text, number in description["model"]["vocab"].items():
        if text in spaces:
            pieces[number] = text.encode()
        elif text not in added:
            pieces[number] = text.translate(alphabet).encode("latin-1")
    banned = [token for token, piece in enumerate(pieces) if not piece or _UNWANTED.search(piece)]

    for name, value in (("tokenizer", description), ("added", added)):
        yield name, np.frombuffer(json.dumps(value).encode(), np.uint8)
    yield "text", np.frombuffer(b"".join(pieces), np.uint8)
    yield "edges", np.cumsum([0, *map(len, pieces)])
    yield "banned", np.array(banned)
    yield "line_breaks", np.array([token for token, piece in enumerate(pieces) if b"\n" in piece])
    yield "order", np.array(sorted(set(range(len(pieces))) - set(banned), key=pieces.__getitem__))


def _byte_alphabet() -> dict[int, int]:
    """Byte-level vocabularies write unprintable bytes as the characters from U+0100 on."""
    unprintable = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
    return {256 + rank: byte for rank, byte in enumerate(unprintable)}
