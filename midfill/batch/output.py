"""A batch's output: each record is written whole before the next is begun, so any stop can be resumed."""

import contextlib
import functools
import json
import os
import stat
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, Literal

from filelock import lock_descriptor

from engine.errors import MidfillError
from infill.text.limits import MAX_RECORD_CHARACTERS
from midfill.batch.records import Record
from midfill.batch.settings import BatchSettings

VERSION = 1
_START = b'{"version": %d, "id": ' % VERSION

Existing = Literal["refuse", "resume", "overwrite"]


class Output:
    """Every record carries a `key`, made of its input's digest and the settings', which resuming checks."""

    def __init__(self, file: BinaryIO, name: str, settings: BatchSettings, *, resumable: bool) -> None:
        self.name = name
        self.resumable = resumable
        self.counts = Counter(completed=0, empty=0, failed=0)
        self._file = file
        self._settings = settings
        self._difference = functools.cache(settings.difference)
        self._kept = 0
        """How many bytes of earlier results stay."""

    def skip_done(self, records: Iterator[Record]) -> None:
        """Take from `records` those that the file already answers. Changes nothing."""
        with open(self._file.fileno(), "rb", closefd=False) as earlier:
            earlier.seek(0)
            while line := earlier.readline(MAX_RECORD_CHARACTERS):
                # A kill leaves the start of a record; a power cut may leave zeros.
                if not line.endswith(b"\n") and _START.startswith(line.rstrip(b"\0")[: len(_START)]):
                    break
                self._count(self._check(line, next(records, None)))
                self._kept += len(line)

    def begin(self) -> None:
        """Drop a torn last line, or the results that the user asked to overwrite."""
        if self.resumable:
            self._file.truncate(self._kept)
            self._file.seek(self._kept)

    def write(self, digest: str, fields: Mapping[str, object]) -> None:
        # Escaped to ASCII: some readers end a line at U+2028, or assume the system's code page.
        line = json.dumps({"version": VERSION, **fields, "key": f"{digest}-{self._settings.digest}"})
        data = f"{line}\n".encode()
        try:
            while data:
                data = data[self._file.write(data) :]
            self._file.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise MidfillError(f"{self.name}: {error.strerror}{self.advice()}") from None
        self._count(fields)

    def advice(self) -> str:
        """What to add to the message of a run that stops early."""
        return "; add --resume to go on from here" if self.resumable and self.counts.total() else ""

    def _count(self, fields: Mapping[str, object]) -> None:
        self.counts[
            "failed" if "error" in fields else "completed" if fields.get("completion") else "empty"
        ] += 1

    def _check(self, line: bytes, record: Record | None) -> dict[str, object]:
        number = self.counts.total() + 1
        try:
            fields: dict[str, object] = json.loads(line)
            source, settings = str(fields["key"]).split("-")
            version = fields["version"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise self._refusal(f"its line {number} is not a result of `midfill batch`") from None
        if version != VERSION:
            raise self._refusal(f"it is in format {version}, and this Midfill writes format {VERSION}")
        if record is None:
            raise self._refusal("it has more results than the input has records")
        if source != record.digest:
            raise self._refusal(
                f"its line {number} answers another input than line {record.line} of this one"
            )
        if difference := self._difference(settings):
            raise self._refusal(difference)
        return fields

    def _refusal(self, why: str) -> MidfillError:
        return MidfillError(f"{self.name}: cannot be resumed: {why}")


@contextlib.contextmanager
def open_output(name: str, source: BinaryIO, existing: Existing, settings: BatchSettings) -> Iterator[Output]:
    """Claim the output, or refuse it. What it holds is untouched until `Output.begin`."""
    path = Path(name)
    if name == "-" or (path.exists() and not path.is_file()):
        if existing == "resume":
            raise MidfillError("--resume needs -o with a regular file")
        with contextlib.nullcontext(sys.stdout.buffer) if name == "-" else path.open("wb", 0) as stream:
            label = "standard output" if name == "-" else name
            _refuse_same(source, stream, label)
            yield Output(stream, label, settings, resumable=False)
        return
    if path.suffix.lower() == ".gz":
        raise MidfillError(f"{name}: results are not compressed, so that they can be resumed; drop the .gz")
    created = not os.path.lexists(path)
    with path.open("a+b", buffering=0) as file:
        _refuse_same(source, file, name)
        with contextlib.suppress(OSError):  # some network file systems have no locks
            if not lock_descriptor(file.fileno(), blocking=False):
                raise MidfillError(f"{name}: another `midfill batch` is writing to it")
        if existing == "refuse" and os.fstat(file.fileno()).st_size:
            raise MidfillError(f"{name}: already exists; add --resume to go on with it, or --overwrite")
        try:
            yield Output(file, name, settings, resumable=True)
        except BaseException:
            if created and not os.fstat(file.fileno()).st_size:
                file.close()
                path.unlink(missing_ok=True)
            raise


def _refuse_same(source: BinaryIO, target: BinaryIO, name: str) -> None:
    """Compares the open files, so links and shell redirections are seen through."""
    try:
        read, written = os.fstat(source.fileno()), os.fstat(target.fileno())
    except OSError:
        return  # one of them is no file at all
    if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
        raise MidfillError(f"{name}: is the input; write the results to another file")
