"""Lists of patterns in .gitignore's syntax."""

import contextlib
import os
import re
import stat
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

MAX_IGNORE_FILE_BYTES = 2**20
# Each wildcard multiplies the time that a failing match can take.
MAX_WILDCARDS = 8


def compile_patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    """As in git, a malformed line matches nothing and the others still count."""
    patterns = []
    for line in lines:
        if len(re.findall(r"\*+", line)) <= MAX_WILDCARDS:
            with contextlib.suppress(ValueError, re.error):
                patterns.append(GitIgnoreSpecPattern(line))
    return GitIgnoreSpec(patterns, backend="simple")


def read_patterns(file: str, *, lower: bool = False) -> GitIgnoreSpec | None:
    """The patterns that `file` holds now, or None if there is no such file."""
    try:
        status = os.stat(file)  # noqa: PTH116 (a Path costs more than the call, on every keystroke)
        # Opening a named pipe would wait for ever.
        if stat.S_ISREG(status.st_mode):
            return _read(file, lower, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError):
        pass
    return None


@lru_cache(maxsize=256)
def _read(file: str, lower: bool, *_version: int) -> GitIgnoreSpec:
    with Path(file).open("rb") as stream:
        data = stream.read(MAX_IGNORE_FILE_BYTES)
    # Windows PowerShell's `>` writes UTF-16.
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    return compile_patterns((text.lower() if lower else text).splitlines())


def expand_braces(glob: str) -> list[str]:
    """`*.{a,b}` as `*.a` and `*.b`: editors' settings allow braces, and git does not."""
    group = re.search(r"\{([^{}]*,[^{}]*)\}", glob)
    if not group:
        return [glob]
    head, tail = glob[: group.start()], glob[group.end() :]
    return [each for choice in group[1].split(",") for each in expand_braces(head + choice + tail)]
