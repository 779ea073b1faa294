"""A snapshot of the files that a decision looked at, so that it can be cached until one of them changes."""

import errno
import json
import os
import re
import stat
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

MAX_IGNORE_FILE_BYTES = 2**20
_REMEMBERED = 2048
_T = TypeVar("_T")
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL)


class Stamp(NamedTuple):
    """It changes whenever a file does."""

    mode: int
    size: int
    modified: int
    changed: int


_UNKNOWN = Stamp(0, 0, 0, 0)


class DiskView:
    """Asks about each path once. Whatever was decided through a view holds while it `is_current`."""

    def __init__(self, source: Callable[[str], Stamp | None] | None = None) -> None:
        self._source = source or stamp_of
        self._stamps: dict[str, Stamp | None] = {}

    def stamp(self, path: str) -> Stamp | None:
        """None if nothing is there. A link has a stamp of its own."""
        if path not in self._stamps:
            self._stamps[path] = self._source(path)
        return self._stamps[path]

    def is_current(self) -> bool:
        return all(
            # Most paths are of ignore files that do not exist, and this way to ask raises nothing.
            stamp_of(path) == stamp if stamp or "\0" in path else not os.access(path, os.F_OK)
            for path, stamp in self.seen().items()
        )

    def seen(self) -> dict[str, Stamp | None]:
        return self._stamps.copy()

    def link_target(self, path: str) -> str | None:
        stamp = self.stamp(path)
        try:
            return str(Path(path).readlink()) if stamp and stat.S_ISLNK(stamp.mode) else None
        except OSError:
            return None

    def lines(self, path: str) -> tuple[str, ...]:
        """A small file's lines; none if there is no such file. Raises `OSError` if it cannot be read."""
        try:
            real, stamp = path, self.stamp(path)
            if stamp and stat.S_ISLNK(stamp.mode):
                stamp = self.stamp(real := os.path.realpath(path))
                if not stamp:
                    raise OSError(errno.ENOENT, "it is a link to nothing")
            # Opening a named pipe would wait for ever, and /dev/null is a usual way to name no file.
            is_device = stamp and (stat.S_ISFIFO(stamp.mode) or stat.S_ISCHR(stamp.mode))
            return _lines(real, stamp) if stamp and not is_device else ()
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None


class DiskCache(Generic[_T]):
    """Decisions that rest on the disk. Each is remembered until something that it looked at changes."""

    def __init__(self) -> None:
        self._made: dict[Hashable, tuple[dict[str, Stamp | None], _T]] = {}

    def get(self, question: Hashable, view: DiskView, decide: Callable[[DiskView], _T]) -> _T:
        """Afterwards `view` has seen all that the decision rests on."""
        made = self._made.get(question)
        if not made or any(view.stamp(path) != stamp for path, stamp in made[0].items()):
            if len(self._made) >= _REMEMBERED:
                self._made = {}
            own = DiskView(view.stamp)
            decision = decide(own)
            made = self._made[question] = own.seen(), decision
        return made[1]


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.lstat(path)
    except OSError as error:
        return None if error.errno in _ABSENT else _UNKNOWN
    except ValueError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return Stamp(status.st_mode, 0, 0, 0)  # what comes and goes inside it is not its own change
    return Stamp(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=256)
def _lines(path: str, stamp: Stamp) -> tuple[str, ...]:
    if stamp.size > MAX_IGNORE_FILE_BYTES:
        raise OSError(errno.EFBIG, f"it is over {MAX_IGNORE_FILE_BYTES >> 20} MiB")
    data = Path(path).read_bytes()
    text = data.decode(json.detect_encoding(data), "replace")
    if "\0" in text:
        raise OSError(errno.EILSEQ, "it is not UTF-8 text")
    return tuple(re.split(r"\r\n?|\n", text))
