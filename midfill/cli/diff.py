"""Fills as a unified diff. Their places are known, so nothing is searched for, and large files stay quick."""

import bisect
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from infill.text.files import SourceFile
from infill.text.plain import BOM
from midfill.cli.gaps import Fill, filled
from midfill.cli.terminal import print_bytes, print_readable

_CONTEXT = 3


class _Change(NamedTuple):
    start: int
    end: int
    lines: list[str]
    """What replaces the old lines from `start` up to `end`."""


def print_diff(source: SourceFile, fills: Sequence[Fill], name: str) -> None:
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


def hunks(text: str, fills: Sequence[Fill], bom: str = "") -> str:
    """Empty if nothing changes. To `patch`, a byte-order mark is part of the first line."""
    old = _lines(bom + text)
    groups: list[list[_Change]] = []
    for change in _changes(old, fills, len(bom)):
        if groups and change.start - groups[-1][-1].end <= 2 * _CONTEXT:
            groups[-1].append(change)
        else:
            groups.append([change])
    out = []
    grown = 0
    for group in groups:
        first, last = max(0, group[0].start - _CONTEXT), min(len(old), group[-1].end + _CONTEXT)
        growth = sum(len(lines) - (end - start) for start, end, lines in group)
        out.append(f"@@ -{_range(first, last - first)} +{_range(first + grown, last - first + growth)} @@\n")
        position = first
        for start, end, lines in group:
            out += [*_signed(" ", old[position:start]), *_signed("-", old[start:end]), *_signed("+", lines)]
            position = end
        out += _signed(" ", old[position:last])
        grown += growth
    return "".join(out)


def _changes(old: list[str], fills: Sequence[Fill], shift: int) -> Iterator[_Change]:
    starts = [0, *itertools.accumulate(len(line) for line in old if line.endswith("\n"))]
    groups: list[tuple[int, int, list[Fill]]] = []
    for fill in fills:
        first, last = (bisect.bisect(starts, at + shift) - 1 for at in (fill.gap.start, fill.gap.end))
        if groups and first <= groups[-1][1]:
            groups[-1][2].append(fill)
            groups[-1] = groups[-1][0], last, groups[-1][2]
        else:
            groups.append((first, last, [fill]))
    for first, last, group in groups:
        before = old[first : last + 1]  # none after the last newline
        move = shift - starts[first]
        local = [Fill(gap._replace(start=gap.start + move, end=gap.end + move), text) for gap, text in group]
        after = _lines(filled("".join(before), local))
        if after != before:
            head = int(bool(before) and after[:1] == before[:1])
            tail = int(len(before) > head and len(after) > head and after[-1] == before[-1])
            yield _Change(first + head, first + len(before) - tail, after[head : len(after) - tail])


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _range(start: int, length: int) -> str:
    return f"{start + 1 if length else start},{length}"


def _signed(sign: str, lines: list[str]) -> list[str]:
    return [
        sign + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines
    ]
