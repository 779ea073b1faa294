"""The names that a line takes from elsewhere. It is seldom finished, so this reads tokens and not a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from infill.languages import Table
from infill.syntax.pairs import pairs_in
from infill.syntax.vicinity import Vicinity

_NAME = r"[^\W\d]\w*+"
_WORD = re.compile(rf"(?<![\w$@#'\\]){_NAME}")
_MEMBER = re.compile(r"(?:(?<!\.)\.|::|\S->)\s*\Z")
_NO_USE = re.compile(r"""["'$]|\s*(?:=(?!=)|:=|::|!(?!=))""")
_KEY = re.compile(r"\??\s*:")
_ONLY_BINDS = re.compile(
    r"\s*(?:pub\S* )?(?:import|from|use|using|package|extern|global|nonlocal)(?!\w)|\s*(?:#|export \{)"
)
_DEFINES = "def|class|fn|func|function|type|struct|enum|union|interface|trait|impl|mod|namespace|catch|record"
_BINDERS = (
    rf"\b(?:{_DEFINES})\b(.*?)(?:\{{\s*$|(?<=[)\w]) \{{|$)",
    r"\b(?:let|const|var)\b(.*?)(?:=|;|$)",
    r"\bfor\b(.*?)(?:\bin\b|\bof\b|:|;|$)",
    r"(?:^|;|\b(?:if|switch|case)\b)((?:[\s,()*]|\w++(?! *[\w(]))++):?=(?!=)",
)
_TYPED = re.compile(
    rf"(?:\b(?!(?:return|new|else|case|throw|sizeof|instanceof|assert|delete)\b)\w++|[\w>?]>|\]|\.\.\.)"
    rf"(?:\s+[*&]*|[*&]+\s+)(?=({_NAME}))"
)
_AFTER_TYPE_MARK = re.compile(r"[:(]|\b(?:extends|implements)\b")
_UNFINISHED_TARGETS = re.compile(r"[\w\s,]*+")


@dataclass(frozen=True)
class NameRules(Table):
    """For the check that a suggestion's names are defined."""

    key = "undefined"

    checked: bool = False
    self_contained: bool = False
    """A file defines or imports all that it uses. Elsewhere a package, a header or a parent class may."""
    headers: bool = False
    """The system's headers define too many types, functions and macros to doubt any."""
    hidden_variables: str = ""
    """Found above the cursor if variables may come from where the document does not say."""
    binders: list[str] = field(default_factory=list)
    """Beside the usual ones, patterns whose group holds names that a line introduces."""
    type_first: bool = False
    """A name after a type is being declared."""
    decorators: bool = False
    """A line that starts with `@` is an expression."""
    bare_keys: bool = True
    """A name before a colon is a key or a label."""

    # Where the line could still go on to bind a name.
    new_in_brackets: str = ""
    """Found before it, while a bracket is open."""
    new_after: str = ""
    """Matches the line before it."""
    new_within: str = ""
    """Found from before it to the fill's end."""


class Use(NamedTuple):
    name: str
    start: int
    """In the fill; negative if it began left of the cursor."""
    follower: str
    """The next character, if it is a dot or opens a call."""
    may_be_new: bool
    """The line could still go on to bind it, as `[x` does with `for x in`."""


def uses(near: Vicinity, fill: str, *, declaring: bool = False) -> Iterator[Use]:
    """Those on the cursor's line and in the fill. `declaring`: its place holds members or parameters."""
    rules = NameRules.of(near.language)
    code = _code(near, near.before + fill + near.after)
    end = len(near.before + fill)
    bound: set[str] = set()
    for line in re.finditer(r".+", code):
        if _ONLY_BINDS.match(line[0]) or (line[0].lstrip().startswith("@") and not rules.decorators):
            bound.update(_WORD.findall(line[0]))
            continue
        bound.update(_introduced(line[0], rules, declaring=declaring and line.start() == 0))
        for found in _WORD.finditer(code, line.start(), min(line.end(), end)):
            before, after = code[line.start() : found.start()], code[found.end() : line.end()]
            if found[0] in bound or _MEMBER.search(before[-20:]) or _NO_USE.match(after):
                continue
            if _KEY.match(after) and (rules.bare_keys or not before.strip()):
                continue
            if _UNFINISHED_TARGETS.fullmatch(line[0]) and re.fullmatch(r"\s*+(?:\w+, *)*", before):
                continue
            follower = after[:1] if after[:1] in (".", "(") else ""
            may_be_new = _may_be_new(before, code[found.start() : end], rules)
            yield Use(found[0], found.start() - len(near.before), follower, may_be_new)


def _code(near: Vicinity, text: str) -> str:
    """With a quote for each character of a string, a comment or a tag."""
    parts: list[str] = []
    at = 0
    for start, end in [*pairs_in(near, text).code, (len(text), len(text))]:
        parts += re.sub(".", '"', text[at:start]), text[start:end]
        at = end
    return "".join(parts)


def _introduced(line: str, rules: NameRules, *, declaring: bool) -> Iterator[str]:
    stretches = [found[1] for pattern in (*_BINDERS, *rules.binders) for found in re.finditer(pattern, line)]
    for stretch in stretches + [line] * declaring:
        # A capital after a colon or a bracket is a type, which has to exist.
        types = _AFTER_TYPE_MARK.search(stretch)
        for found in _WORD.finditer(stretch):
            if not (types and types.start() < found.start() and found[0][0].isupper()):
                yield found[0]
    if rules.type_first:
        yield from _TYPED.findall(line)


def _may_be_new(before: str, written: str, rules: NameRules) -> bool:
    """`written` runs from the name to the end of the fill."""
    if rules.new_in_brackets:
        left_open = sum(map((before + written).count, "([{")) > sum(map((before + written).count, ")]}"))
        return left_open and bool(re.search(rules.new_in_brackets, before))
    if rules.new_after:
        return bool(re.match(rules.new_after, before))
    found = re.search(rules.new_within, before + written) if rules.new_within else None
    return bool(found and found.start() < len(before))
