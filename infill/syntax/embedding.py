"""Code inside other code: script and style elements, Markdown fences, and a notebook's magics."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from infill.languages import Table
from infill.syntax.blocks import Blocks
from infill.text.languages import detect

_REACH = 200_000
_ELEMENT = re.compile(r"""<(script|style)\b((?:"[^"]*"|'[^']*'|[^<>"']){0,200}+)>""")
_KIND = re.compile(r"""\b(?:lang|type)=["']?(?:\w+/)?(?:ld\+)?([\w-]+)""")
_FENCE = re.compile(r"^( *+)(```+|~~~+) *\{?([\w+#-]*)[^`\n]*\n", re.MULTILINE)
_MAGIC = r"(?:\w+ *= *)?(?:!(?!=)|%%?[A-Za-z])"
_LINE_MAGIC = re.compile(rf"[ \t]*+{_MAGIC}")
_LINE_MAGICS = re.compile(rf"^([ \t]*+){_MAGIC}.*", re.MULTILINE)
_CELL_END = r"\n\n\n|\n# ?%%"
_SAME_LANGUAGE = ("time", "timeit", "capture", "prun", "debug")


@dataclass(frozen=True)
class Embedding(Table):
    key = "embedding"

    holds: Literal["fences", "elements", "magics"] | None = None
    """What other code stands in, in its documents."""
    languages: dict[str, str] = field(default_factory=dict)
    """The language in an element, of a type or after a magic, where that is not a language's own name."""
    expressions: str = ""
    """The language of the expressions in its templates."""
    prologue: str = ""
    """What a piece of its code needs before it, to be read as code."""


class Region(NamedTuple):
    """The part of a document that is in one language with the cursor."""

    prefix: str
    suffix: str
    language: str | None
    terminator: str = ""
    """The pattern that ends it, if it is inside other text."""
    terminated: bool = False
    """The document has that end already."""


def region_at(prefix: str, suffix: str, language: str | None) -> Region:
    embedding = Embedding.of(language)
    finders = {"fences": _in_fence, "elements": _in_element, "magics": _in_magic}
    inner = finders[embedding.holds](prefix, suffix, embedding.languages) if embedding.holds else None
    return inner or Region(prefix, suffix, language)


def without_magics(python: str) -> str:
    return _LINE_MAGICS.sub(r"\1pass", python) if "!" in python or "%" in python else python


def _until(terminator: str, prefix: str, suffix: str, language: str | None) -> Region:
    end = re.compile(terminator).search(suffix, 0, _REACH)
    return Region(prefix, suffix[: end.start()] if end else suffix, language, terminator, bool(end))


def _in_element(prefix: str, suffix: str, languages: dict[str, str]) -> Region | None:
    start = max(prefix.rfind(f"<{name}", -_REACH) for name in ("script", "style"))
    found = _ELEMENT.match(prefix, start) if start >= 0 else None
    if not found or found[2].endswith("/") or prefix.find(f"</{found[1]}", found.end()) >= 0:
        return None
    kind = _KIND.search(found[2])
    name = kind[1] if kind else found[1]
    language = languages.get(name) or detect(name, None, "")
    return _until(f"</{found[1]}", prefix[found.end() :], suffix, language)


def _in_fence(prefix: str, suffix: str, _: dict[str, str]) -> Region | None:
    line = prefix.rfind("\n") + 1
    fence = _open_fence(prefix[:line])
    if not fence or prefix[line:].lstrip().startswith(("`", "~")):
        return None
    code, language = prefix[fence.end() :], detect(fence[3], None, "")
    if re.match(r"\s*(?:>>>|\$) ", code):
        language = None  # A session, with prompts and output.
    if Blocks.of(language).by_indentation and fence[1]:
        code = f"if 1:\n{code}"
    if (prologue := Embedding.of(language).prologue) and prologue[:2] not in code:
        code = prologue + code
    region = _until(rf"(?m)^ *+{fence[2]}", code, suffix, language)
    inner = region_at(region.prefix, region.suffix, language)
    return inner if inner.terminator else region


@lru_cache(maxsize=2)
def _open_fence(lines: str) -> re.Match[str] | None:
    fence = None
    for found in _FENCE.finditer(lines):
        if fence is None:
            fence = found
        elif found[2].startswith(fence[2]) and not found[3]:
            fence = None
    return fence


def _in_magic(prefix: str, suffix: str, languages: dict[str, str]) -> Region | None:
    line = prefix.rfind("\n") + 1
    if found := _LINE_MAGIC.match(prefix, line):
        return Region(prefix[found.end() :], suffix.partition("\n")[0], languages.get(found[0][-1]), "\n")
    start = prefix.rfind("\n%%", -_REACH) + 1
    cell = re.compile(r"%%([A-Za-z]\w*)(?: +(\S+))?.*\n").match(prefix, start)
    if not cell or cell[1] in _SAME_LANGUAGE or re.compile(_CELL_END).search(prefix, cell.end()):
        return None
    language = detect(cell[1], cell[2], "") or detect(cell[2], None, "")
    return _until(_CELL_END, prefix[cell.end() :], suffix, language)._replace(terminated=False)
