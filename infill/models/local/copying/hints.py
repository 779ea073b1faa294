"""What the lines around a gap say about its fill, in any language: its names, and its indent."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from infill.models.context import Context
from infill.syntax.lexing import code_only, indentation

_NEAR = 20
"""Lines below."""
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TARGETS = re.compile(r"(?m)^([^=\n(\[.]*?)(?::=|(?<![-+*/%&|^<>!=])=(?!=))|\bfor\b([^=\n]*?)\b(?:in|of)\b")
_FUNCTION = re.compile(r"\b(?:def|fn|func|function) (\w+)")
_OPENS = re.compile(r"[:{(\[]$")
_KEYWORDS = re.compile(
    "if|elif|else|for|while|in|of|not|and|or|is|return|def|class|let|var|const|mut|int|True|False|None|self|this"
    "|true|false|null|nil|break|continue|range|len|str|list|set|sum|min|max|abs|sorted|float|lambda|new"
    "|enumerate|zip|map|filter|any|all|dict|tuple|reversed|round|ord|chr|print|isinstance|type|bool|import|as"
)


@dataclass(frozen=True)
class Hints:
    needed: set[str]
    """The names that are used below before anything has defined them."""
    unused: set[str]
    """Those that are mentioned just once, a little above."""
    function: str
    indent: str


def hints_in(context: Context) -> Hints:
    above = context.before[: context.before.rfind("\n") + 1][-4000:]
    below = [*filter(str.strip, context.after[:2000].split("\n")[1:])][:_NEAR]
    return _between(above, "\n".join(below), context.language)


@lru_cache(maxsize=2)  # they stay the same while someone types on a line
def _between(lines_above: str, lines_below: str, language: str | None) -> Hints:
    code_above, code_below = code_only(lines_above, language), code_only(lines_below, language)
    defined, needed = set(_names(code_above)), set[str]()
    for line in code_below.split("\n"):
        defined |= _assigned(line) - needed
        needed |= set(_names(line)) - defined
    recent = Counter(_names("\n".join([*filter(str.strip, code_above[-2000:].split("\n"))][-8:])))
    unused = {name for name, count in recent.items() if count == 1} - set(_names(code_below))
    previous = lines_above.rstrip().rpartition("\n")[2]
    indent = indentation(lines_below if _OPENS.search(previous) else previous)
    return Hints(needed, unused, "".join(_FUNCTION.findall(code_above)[-1:]), indent)


def _names(code: str) -> list[str]:
    return [name for name in _NAME.findall(code) if not _KEYWORDS.fullmatch(name)]


def _assigned(code: str) -> set[str]:
    return {name for targets in _TARGETS.findall(code) for name in _names(" ".join(targets))}
