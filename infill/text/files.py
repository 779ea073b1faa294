"""Source files as people save them: decoded for the model, and written back with no other byte changed."""

import codecs
import contextlib
import json
import os
import re
import shutil
import stat
from dataclasses import dataclass, field
from pathlib import Path

from engine.checkpoints.atomic import atomic_write
from engine.errors import MidfillError
from infill.text.limits import MAX_FILE_BYTES
from infill.text.plain import BOM

# Python's and Ruby's coding line, and the Emacs and Vim mode lines that other languages use.
_CODING_LINE = re.compile(rb"[ \t\f]*(?:#|//|/\*|--|;).*?coding[:=][ \t]*([-\w.]+)")
_ASCII = bytes(range(32, 127)) + b"\t\r\n"


@dataclass(frozen=True)
class SourceFile:
    """A file's text, with its own line ends and without its byte-order mark."""

    name: str
    text: str = field(repr=False)
    encoding: str
    bom: bytes
    data: bytes = field(repr=False)
    """The bytes that were read."""

    def encode(self, text: str) -> bytes:
        """An edited text as this file would hold it."""
        try:
            data = self.bom + text.encode(self.encoding)
            faithful = self.bom + self.text.encode(self.encoding) == self.data
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise MidfillError(f"{self.name}: {self.encoding} cannot hold {character!a}") from None
        if not faithful:
            # Some legacy encodings have two spellings of one character.
            raise MidfillError(
                f"{self.name}: saving as {self.encoding} would change other bytes; convert it to UTF-8"
            )
        return data


def read_source(path: Path | str, encoding: str | None = None) -> SourceFile:
    """Read a text file. `encoding` is for files that have no byte-order mark."""
    try:
        mode = Path(path).stat().st_mode
        if not stat.S_ISREG(mode):
            # Opening a named pipe would wait for ever.
            raise MidfillError(f"{path}: {'is a folder' if stat.S_ISDIR(mode) else 'is not a regular file'}")
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise MidfillError(f"{path}: {error.strerror}") from None
    return decode_source(data, str(path), encoding)


def decode_source(data: bytes, name: str, encoding: str | None = None) -> SourceFile:
    """Decode by the byte-order mark, else `encoding`, else a coding line, else as UTF-8.

    No detector is used, since a wrong guess would write a fill in the wrong encoding. chardet and
    charset-normalizer both misread valid UTF-8 and declared encodings in tests/infill/text/test_files.py.
    """
    if len(data) > MAX_FILE_BYTES:
        raise MidfillError(f"{name}: is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    unicode_form = json.detect_encoding(data)
    order = "le" if data.startswith(b"\xff") else "be"
    marked = {"utf-8-sig": "utf-8", "utf-16": f"utf-16-{order}", "utf-32": f"utf-32-{order}"}.get(
        unicode_form
    )
    bom = BOM.encode(marked) if marked else b""
    body = data[len(bom) :]
    if not (marked or encoding) and b"\0" in body:
        advice = f", or text with no byte-order mark: then pass --encoding {unicode_form}"
        raise MidfillError(f"{name}: is a binary file{advice if unicode_form != 'utf-8' else ''}")
    chosen = marked or (encoding and text_encoding(encoding)) or _declared(body) or "utf-8"
    try:
        text = body.decode(chosen)
    except UnicodeDecodeError as error:
        line = len(re.findall("\r\n|\r|\n", body[: error.start].decode(chosen, "replace"))) + 1
        advice = "" if marked else "; name the file's encoding with --encoding (such as cp1252)"
        raise MidfillError(
            f"{name}:{line}: byte 0x{body[error.start]:02x} is not valid {chosen}{advice}"
        ) from None
    if "\0" in text:
        raise MidfillError(f"{name}: is a binary file")
    return SourceFile(name, text, chosen, bom, data)


def text_encoding(name: str) -> str:
    """Python's name for an encoding that adds no mark of its own."""
    try:
        "a".encode(name)
        found = codecs.lookup(name).name
    except (LookupError, ValueError):
        raise MidfillError(f"unknown encoding {name!r}") from None
    return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(found, found)


def _declared(body: bytes) -> str | None:
    for line in body[:4096].splitlines()[:2]:
        if match := _CODING_LINE.match(line):
            # A comment may speak of "encoding: fast" without declaring anything.
            with contextlib.suppress(MidfillError, UnicodeError):
                name = text_encoding(re.sub("-(unix|dos|mac)$", "", match[1].decode()))
                # The line was just read as ASCII, so an encoding that disagrees with ASCII is not the file's.
                if name != "ascii" and _ASCII.decode().encode(name) == _ASCII:
                    return name
    return None


def write_source(path: Path | str, source: SourceFile, text: str) -> None:
    """Replace the file that `source` was read from, all at once or not at all."""
    data = source.encode(text)
    target = Path(path).resolve()  # so that a symbolic link stays one
    try:
        check_writable(path)
        with atomic_write(target) as draft:
            draft.touch(0o600)  # nobody may read the draft who may not read the file
            draft.write_bytes(data)
            _copy_attributes(target, draft)
            # As late as possible: an editor may have saved while the model worked.
            with target.open("rb") as file:
                if file.read(len(source.data) + 1) != source.data:
                    raise MidfillError(f"{path}: changed while it was being filled, so it was left alone")
    except OSError as error:
        raise MidfillError(f"{path}: not written: {error.strerror}") from None


def check_writable(path: Path | str) -> None:
    """Renaming over a file ignores its mode, so a read-only one has to be refused here."""
    target = Path(path).resolve()
    if not target.stat().st_mode & 0o222 or not os.access(target, os.W_OK):
        raise MidfillError(f"{path}: is read-only")


def _copy_attributes(original: Path, draft: Path) -> None:
    if hasattr(os, "chown"):
        owner = original.stat()
        # Only root may give a file away, but a member may keep its group.
        for user, group in ((-1, owner.st_gid), (owner.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(draft, user, group)
    shutil.copystat(original, draft)
    os.utime(draft)  # copystat brought the old time, and build tools have to see the change
