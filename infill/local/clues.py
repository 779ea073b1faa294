"""What the code around a gap says about a fill, in any language: names, repeats and the shape of blocks.

The model reads a line from the left, and is slow to notice that the lines below need something from it.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

from infill.context import Context
from infill.syntax.lexing import CLOSING_LINE, code_only, depth, indentation

_NEAR = 20
"""Lines to either side."""
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TARGETS = re.compile(r"(?m)^([^=\n(\[.]*?)(?::=|(?<![-+*/%&|^<>!=])=(?!=))|\bfor\b([^=\n]*?)\b(?:in|of)\b")
_JUMP = re.compile(r"\s*(return|break|continue|raise|throw)\b.*(?<![(\[{,\\])$")
_FUNCTION = re.compile(r"\b(?:def|fn|func|function) (\w+)")
_LOOP = re.compile(r"\bfor\b([^=\n]*?)\b(?:in|of)\b")
_BARE_NAME = re.compile(r"\s*(?!(?:pass|break|continue|return|raise|yield)$)[\w.\[\]]+")
_OPENS = re.compile(r"[:{(\[]$")
_IDLE = re.compile(
    r"(?<![\w.])([^\W\d][\w.\[\]]*) (?:[-=!<>]=?|and|or|&&|\|\|) \1 *(?:$|[:;)]| and| or)", re.M
)
_KEYWORDS = re.compile(
    "if|elif|else|for|while|in|of|not|and|or|is|return|def|class|let|var|const|mut|int|True|False|None|self|this"
    "|true|false|null|nil|break|continue|range|len|str|list|set|sum|min|max|abs|sorted|float|lambda|new"
    "|enumerate|zip|map|filter|any|all|dict|tuple|reversed|round|ord|chr|print|isinstance|type|bool|import|as"
)


@dataclass(frozen=True)
class Names:
    """In the lines around a gap."""

    above: set[str]
    below: set[str]
    needed: set[str]
    """Used below before anything has defined them."""
    later: set[str]
    """First defined below."""
    unused: set[str]
    """Mentioned just once, a little above."""
    looped: set[str]
    function: str


@lru_cache(maxsize=2)  # they stay the same while someone types on a line
def _names_around(lines_above: str, lines_below: str, language: str | None) -> Names:
    code_above, code_below = code_only(lines_above, language), code_only(lines_below, language)
    above, below = set(_names(code_above)), set(_names(code_below))
    needed, later = set[str](), set[str]()
    for line in code_below.split("\n"):
        later |= _assigned(line) - above - needed
        needed |= set(_names(line)) - above - later
    recent = Counter(_names("\n".join([*filter(str.strip, code_above[-2000:].split("\n"))][-8:])))
    unused = {name for name, count in recent.items() if count == 1} - below
    return Names(
        above, below, needed, later, unused, _looping(code_above), "".join(_FUNCTION.findall(code_above)[-1:])
    )


class Clues:
    def __init__(self, context: Context) -> None:
        self._language = context.language
        *above, self._left = context.before[-4000:].split("\n")
        self._right, *below = context.after[:2000].split("\n")
        above, below = [*filter(str.strip, above)], [*filter(str.strip, below)]
        self._previous, self._next = "".join(above[-1:]).rstrip(), "".join(below[:1]).rstrip()
        self._near = {line.strip() for line in (*above[-_NEAR:], *below[:_NEAR])}
        self._context = context
        lines_above = context.before[: len(context.before) - len(self._left)]
        self.names = _names_around(lines_above, "\n".join(below[:_NEAR]), context.language)
        self._just_set = _assigned(self._code(self._previous))

    @cached_property
    def _elsewhere(self) -> str:
        context = self._context
        return "\n".join([context.before, context.after, *(snippet.text for snippet in context.related), ""])

    def likely_indent(self) -> str:
        return indentation(self._next if _OPENS.search(self._previous) else self._previous)

    def ends_idly(self, fill: str) -> bool:
        """Whether its last line is, in Python, a statement that is only a name."""
        *_, previous, last = ["", self._previous, *(self._left + fill + self._right).rstrip().split("\n")]
        goes_on = previous.rstrip().endswith(tuple("([{,\\")) or CLOSING_LINE.match(self._next)
        return self._language == "python" and not goes_on and bool(_BARE_NAME.fullmatch(last))

    def about(self, fill: str) -> dict[str, float]:
        whole = self._left + fill + self._right
        lines = [line.rstrip() for line in whole.split("\n") if line.strip()]
        if not fill.strip() or not lines:
            return {"empty": 1}
        first, last, code = lines[0], lines[-1], self._code(whole)
        names, assigned = _names(code), _assigned(code)
        used = set(names) - assigned
        around = self.names
        deeper_next = depth(self._next) > depth(last)
        return {
            "repeats the line above": first.strip() == self._previous.strip(),
            "repeats a near line": any(
                line.strip() in self._near for line in lines if len(line.strip()) > 12
            ),
            "has stood before": all(f" {line.strip()}\n" in self._elsewhere for line in lines),
            "defines a needed name": min(2, len(assigned & around.needed)),
            "defines an unused name": bool(assigned - around.below - around.above) and bool(around.below),
            "redefines a name": bool(assigned & around.above),
            "loops with a name in use": bool(_looping(code) & around.above - around.looped),
            "overwrites the line above": bool(self._just_set & assigned) and len(set(names)) == len(names),
            "calls its own function": around.function in names,
            "uses an undefined name": bool(used & around.later) or _uses_own_target(code, around.above),
            "uses an unused name": min(2, len(used & around.unused)),
            "does nothing": bool(_IDLE.search(code)) or self.ends_idly(fill),
            "cuts off the next line": bool(_JUMP.match(last)) and depth(self._next) >= depth(last),
            "is unreachable": bool(_JUMP.match(self._previous)) and depth(first) >= depth(self._previous),
            "jumps at a block's end": bool(_JUMP.match(last)) and depth(self._next) < depth(last),
            "returns at the end": last.lstrip().startswith("return") and not self._next,
            "opens an empty block": not deeper_next and bool(_OPENS.search(last)) and bool(self._next),
        }

    def _code(self, text: str) -> str:
        return code_only(text, self._language)


def _names(code: str) -> list[str]:
    return [name for name in _NAME.findall(code) if not _KEYWORDS.fullmatch(name)]


def _assigned(code: str) -> set[str]:
    return {name for targets in _TARGETS.findall(code) for name in _names(" ".join(targets))}


def _looping(code: str) -> set[str]:
    return set(_names(" ".join(_LOOP.findall(code))))


def _uses_own_target(code: str, known: set[str]) -> bool:
    names = _names(code.lstrip().partition("\n")[0])
    return any(names.count(name) > 1 for name in _assigned(code) - known if "for " not in code)
