"""A name as data, with its value in a field beside it: Kubernetes' `env`, Terraform's `variable`, a plist."""

import re
from collections.abc import Iterator
from itertools import pairwise

from infill.project.secrets.scanning import (
    MAX_STATEMENT,
    NO_VALUE,
    Evidence,
    Offsets,
    Word,
    indented_lines,
)

_NAME_FIELD = re.compile(r"""(?i:name|key|variable|type)['"]?(?:\s*[:=>]\s*|[ (])['"]?..$|['"]--$""")
_FIELD = r"""(?i:value|default|string)['"]?\s*(?::|=|>)[ \t]*+(?:[|>][+-]?\s+)?"""
_FIELD_VALUE = r"""(?:"([^"\n]*)|'([^'\n]*)|([^\s<][^\n<]*?)(?=\s*(?:$|<|[,}]\s)))"""
_FIELD_AFTER = re.compile(
    rf"""(?:(?!\n\s*- |\}}|\)\s*\n|(?<![\w/])(?i:name|key)['"]?\s*[:=>]).){{0,200}}?"""
    rf"(?:(?<![a-z/])|(?=V)){_FIELD}{_FIELD_VALUE}",
    re.DOTALL | re.MULTILINE,
)
_FIELD_BEFORE = re.compile(
    rf"""{_FIELD}{_FIELD_VALUE}['"]?,?\s*['"]?\w+['"]?\s*[:=]\s*['"]?\Z""", re.MULTILINE
)
SECRET_MANIFEST = "kind: Secret"
_SECRET_DATA = re.compile(r"^[ ]*(?:data|stringData):[ ]*(?=\n)", re.MULTILINE)
_ENTRY = re.compile(r"\s*(?:[\w.-]+: +)?(.*)")


def values(text: str, name: Word, line: str, evidence: Evidence) -> Iterator[Offsets]:
    """`line` is the text before the name on its line."""
    if not _NAME_FIELD.search(line[-40:] + name.text[:2]):
        return
    after = _FIELD_AFTER.match(text, name.end, name.end + MAX_STATEMENT)
    field = after or _FIELD_BEFORE.search(text, max(0, name.start - 300), name.start)
    if field and evidence.admits(value := field[field.lastindex or 0]) and not NO_VALUE.match(value):
        yield field.span(field.lastindex or 0)


def kubernetes_secrets(text: str) -> Iterator[Offsets]:
    """Every value of such a manifest's data, whatever its name."""
    if SECRET_MANIFEST not in text:
        return
    bounds = [0, *(each.start() for each in re.finditer("\n---", text)), len(text)]
    manifests = [each for each in pairwise(bounds) if text.find(SECRET_MANIFEST, *each) >= 0]
    for data in (data for each in manifests for data in _SECRET_DATA.finditer(text, *each)):
        for line in indented_lines(text, data.end(), len(data[0]) - len(data[0].lstrip())):
            if entry := _ENTRY.match(text, line.start(), line.end()):
                yield entry.span(1)
