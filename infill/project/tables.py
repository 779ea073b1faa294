"""Telling tables of data from code. Their rows are often about people, and teach a model nothing."""

import re
from collections.abc import Sequence
from pathlib import PurePath

_KINDS = frozenset(
    {"csv", "tsv", "psv", "tab", "dat", "dump", "log", "txt", "text", "plaintext"}
    | {"json", "jsonl", "ndjson", "jsonlines", "geojson", "har", "ldif", "vcf"}
)
"""File endings and language ids."""
MIN_ROWS = 8
_SAMPLE, _MOSTLY = 32, 0.8
_LITERAL = r"""(?:"[^"]*"|'[^']*'|[-+]?\d[\w.:-]*+|(?i:null|none|nil|true|false)\b)"""
_FIELD = rf"(?:\w+\s*[:=]\s*)?{_LITERAL}(?:\s*:\s*{_LITERAL})?"
# Literals and little else: a tuple, a record, or one item of a list.
_ROW = re.compile(rf"[\s(\[{{]*+(?:{_FIELD}\s*,\s*)+{_FIELD}[\s)\]}},;]*+$|\s*+{_LITERAL},?\s*$")
_DELIMITERS = ",;\t|"


def is_row(line: str) -> bool:
    return _ROW.match(line[:1000]) is not None or line.lstrip()[:12].lower() == "insert into "


def is_table(path: str, family: str, text: str, *, is_program: bool) -> bool:
    """By its kind of file, or because most of its lines are rows."""
    kinds = {family.lower().lstrip("."), PurePath(path).suffix[1:].lower()}
    # Editors have ids such as `csv (pipe)` and `csv_semicolon`.
    if (kinds & _KINDS and PurePath(path).name != "CMakeLists.txt") or "csv" in family:
        return True
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) < (MIN_ROWS if is_program else 2):
        return False
    sample = lines[:: len(lines) // _SAMPLE + 1]
    return sum(map(is_row, sample)) >= _MOSTLY * len(sample) or (not is_program and _is_delimited(sample))


def _is_delimited(lines: Sequence[str]) -> bool:
    """Whether most lines have the same number of fields."""
    for delimiter in _DELIMITERS:
        counts = [line.strip().rstrip(delimiter).count(delimiter) for line in lines]
        usual = max(set(counts), key=counts.count)
        if usual and counts.count(usual) >= _MOSTLY * len(lines):
            return True
    return False
