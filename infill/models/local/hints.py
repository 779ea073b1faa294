"""The names that the lines below a gap use before anything defines them. Those lines need not parse."""

import re

from infill.models.context import Context
from infill.syntax.lexing import code_only

_NEAR = 20
"""Lines below."""
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TARGETS = re.compile(r"(?m)^([^=\n(\[.]*?)(?::=|(?<![-+*/%&|^<>!=])=(?!=))|\bfor\b([^=\n]*?)\b(?:in|of)\b")
_KEYWORDS = re.compile(
    "if|elif|else|for|while|in|of|not|and|or|is|return|def|class|let|var|const|mut|int|True|False|None|self|this"
    "|true|false|null|nil|break|continue|range|len|str|list|set|sum|min|max|abs|sorted|float|lambda|new"
    "|enumerate|zip|map|filter|any|all|dict|tuple|reversed|round|ord|chr|print|isinstance|type|bool|import|as"
)


def undefined_below(context: Context) -> set[str]:
    above = context.before[: context.before.rfind("\n") + 1][-4000:]
    below = "\n".join([*filter(str.strip, context.after[:2000].split("\n")[1:])][:_NEAR])
    defined, needed = set(_names(code_only(above, context.language))), set[str]()
    for line in code_only(below, context.language).split("\n"):
        defined |= _assigned(line) - needed
        needed |= set(_names(line)) - defined
    return needed


def _names(code: str) -> list[str]:
    return [name for name in _NAME.findall(code) if not _KEYWORDS.fullmatch(name)]


def _assigned(code: str) -> set[str]:
    return {name for targets in _TARGETS.findall(code) for name in _names(" ".join(targets))}
