"""Bytes to JSON messages.

pygls's reader drops a message whose `Content-Length` is in lower case, and loses those after a wrong one.
A header cannot occur inside JSON, which has no raw line break in a string, so this one finds its feet again.
"""

import json
import re
from collections.abc import Iterator
from typing import BinaryIO, Final

_LENGTH = re.compile(rb"content-length:([\w \t.+-]{0,32})\r?\n", re.IGNORECASE)
_HEADERS = re.compile(_LENGTH.pattern + rb"(?:[^\r\n]+\r?\n)*\r?\n", re.IGNORECASE)
_CHUNK = 2**16

UNREADABLE: Final = object()
"""Stands for a body that is not JSON."""


def read_messages(source: BinaryIO) -> Iterator[object]:
    """Each message of an unbuffered stream, until it ends."""
    buffer = bytearray()
    while chunk := source.read(_CHUNK):
        buffer += chunk
        while taken := _first_message(buffer):
            message, end = taken
            del buffer[:end]
            yield message


def _first_message(buffer: bytearray) -> tuple[object, int] | None:
    """The message and where it ends, or None if more bytes are needed."""
    headers = _HEADERS.search(buffer)
    if not headers:
        del buffer[:-_CHUNK]
        return None
    start, length = headers.end(), headers[1].strip()
    end = start + int(length) if length.isdigit() else start
    if end <= len(buffer) and (message := _parse(buffer[start:end])) is not UNREADABLE:
        return message, end

    # The body is still arriving, or its length was wrong. Looking for a line break first keeps this quick.
    if buffer.find(b"\n", start) >= 0 and (following := _LENGTH.search(buffer, start)):
        body = buffer[start : following.start()]
        return _parse(body[: body.rfind(b"}") + 1]), following.start()
    if buffer.endswith(b"}") and (message := _parse(buffer[start:])) is not UNREADABLE:
        return message, len(buffer)
    return None


def _parse(body: bytearray) -> object:
    try:
        # Neovim sends a buffer's illegal bytes as they are. Losing that message would corrupt our copy.
        return json.loads(body.decode("utf-8", "surrogateescape"))
    except (ValueError, RecursionError):
        return UNREADABLE
