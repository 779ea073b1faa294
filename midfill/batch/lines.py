"""The lines of a batch's input, however it was saved."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, cast

from engine.errors import MidfillError
from infill.text.limits import MAX_RECORD_CHARACTERS
from infill.text.plain import BOM

_GZIP = b"\x1f\x8b"


class Line(NamedTuple):
    number: int
    """From 1, counting the blank lines too, as an editor does."""
    text: str | None
    """None if it is over the limit. Bytes that are not UTF-8 appear as lone surrogates."""


def read_lines(file: BinaryIO, name: str) -> Iterator[Line]:
    """The lines that are not blank. `file` is buffered, and is left open."""
    try:
        text = _decoded(cast(io.BufferedReader, file), name)
        try:
            yield from _split(text)
        finally:
            if not text.closed:
                text.detach()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise MidfillError(f"{name}: the gzip data is damaged or cut short") from None
    except UnicodeDecodeError as error:
        raise MidfillError(f"{name}: the {error.encoding} text is damaged or cut short") from None
    except OSError as error:
        raise MidfillError(f"{name}: {error.strerror}") from None


def _decoded(file: io.BufferedReader, name: str) -> io.TextIOWrapper:
    stream = gzip.GzipFile(fileobj=file, mode="rb") if file.peek(2).startswith(_GZIP) else file
    head = stream.peek(32)[:32]
    # JSON starts with ASCII, so UTF-16 is no guess even without a mark. PowerShell's `>` writes it.
    encoding = json.detect_encoding(head)
    if not encoding.startswith("utf-8"):
        return io.TextIOWrapper(stream, encoding, "surrogatepass")
    if b"\0" in head:
        raise MidfillError(f"{name}: is a binary file, not JSON Lines (plain or gzip)")
    return io.TextIOWrapper(stream, encoding, "surrogateescape")


def _split(text: io.TextIOWrapper) -> Iterator[Line]:
    number = 0
    while line := text.readline(MAX_RECORD_CHARACTERS + 1):
        number += 1
        if len(line) > MAX_RECORD_CHARACTERS and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
            yield Line(number, None)
        # Files joined with `cat` have marks in the middle; old Windows tools end a file with Ctrl-Z.
        elif stripped := line.strip().strip(BOM + "\x1a"):
            yield Line(number, stripped)
