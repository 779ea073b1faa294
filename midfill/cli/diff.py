"""Fills as a unified diff."""

import bisect
import difflib
import itertools
import os
import re
import sys
from collections.abc import Sequence
from pathlib import PurePath

from infill.text.files import SourceFile
from infill.text.plain import BOM
from midfill.cli.gaps import GapFill, filled
from midfill.cli.terminal import print_bytes, print_readable

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_OFFSET = re.compile(r"\A([-+ ])-?\d+:")


def print_diff(source: SourceFile, fills: Sequence[GapFill], name: str) -> None:
    # `patch` compares bytes, so it needs the file's own; it cannot read UTF-16 or UTF-32 at all.
    exact = not sys.stdout.isatty() and not source.encoding.startswith(("utf-16", "utf-32"))
    if body := hunks(source.text, fills, BOM if exact and source.bom else ""):
        if exact:
            print_bytes(os.fsencode(header(name)) + body.encode(source.encoding))
        else:
            print_readable(header(name) + body)


def header(name: str) -> str:
    path = PurePath(name)
    old, new = ("", "") if path.is_absolute() else ("a/", "b/")
    tab = "\t" if " " in name else ""  # tells `patch` where such a name ends
    return f"--- {old}{path.as_posix()}{tab}\n+++ {new}{path.as_posix()}{tab}\n"


def hunks(text: str, fills: Sequence[GapFill], bom: str = "") -> str:
    """Empty if nothing changes. To `patch`, a byte-order mark is part of the first line."""
    # difflib takes minutes on a long file whose lines repeat (test_diff.py has one). So each line is made
    # unique by a prefix: the offset that it has, or had, in the old text.
    growth = [0, *itertools.accumulate(len(new) - (gap.end - gap.start) for gap, new in fills)]
    ends = [gap.end + grown + len(bom) for (gap, _), grown in zip(fills, growth[1:], strict=True)]
    old = [f"{line.start()}:{line[0]}" for line in _LINE.finditer(bom + text)]
    new = [
        f"{line.start() - growth[bisect.bisect(ends, line.start())]}:{line[0]}"
        for line in _LINE.finditer(bom + filled(text, fills))
    ]
    lines = (_OFFSET.sub(r"\1", line) for line in itertools.islice(difflib.unified_diff(old, new), 2, None))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
