"""The names that a line takes from elsewhere. It is seldom finished, so this reads tokens and not a tree."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from infill.syntax.pairs import pairs_in
from infill.syntax.vicinity import Vicinity

_NAME = r"[^\W\d]\w*+"
_WORD = re.compile(rf"(?<![\w$@#'\\]){_NAME}")
_MEMBER = re.compile(r"(?:(?<!\.)\.|::|\S->)\s*\Z")
_NO_USE = re.compile(r"""["'$]|\s*(?:=(?!=)|:=|::|!(?!=))""")
_KEY = re.compile(r"\??\s*:")
_IMPORT = re.compile(
    r"\s*(?:pub\S* )?(?:import|from|use|using|package|extern|global|nonlocal)(?!\w)|\s*(?:#|export \{)"
)
_DEFINES = "def|class|fn|func|function|type|struct|enum|union|interface|trait|impl|mod|namespace|catch|record"
_BINDING = {
    "all": (
        rf"\b(?:{_DEFINES})\b(.*?)(?:\{{\s*$|(?<=[)\w]) \{{|$)",
        r"\b(?:let|const|var)\b(.*?)(?:=|;|$)",
        r"\bfor\b(.*?)(?:\bin\b|\bof\b|:|;|$)",
        r"(?:^|;|\b(?:if|switch|case)\b)((?:[\s,()*]|\w++(?! *[\w(]))++):?=(?!=)",
    ),
    "python": (
        r"\blambda\b(.*?)(?::|$)",
        r"\bas\s+(\w+|\(.*?\))",
        r"^\s*(case\b.*|match(?= [^=]))",
        r"(\w+)\s*:=",
    ),
    "javascript": (
        r"(\((?:[^()]|\([^()]*\))*+\))\s*(?::[^=]*)?=>",
        r"(\w+)\s*=>",
        r"\binfer (\w+)",
        r"\[(\w+) in",
    ),
    "rust": (r"(?:[(,=]|\bmove|^)\s*\|([^|]*)", r"^(.*?)=>", r"\bmatches!\([^,]*,(.*)"),
    "java": (r"(\([^()]*\)|\w+)\s*->",),
    "go": (r"\b(?:goto|break|continue) (\w+)", r"^func \(.*?\) (\w+)"),
}
_FAMILIES = {"typescript": "javascript", "tsx": "javascript"}
_PATTERNS = {name: [re.compile(each) for each in patterns] for name, patterns in _BINDING.items()}
_TYPED = re.compile(
    rf"(?:\b(?!(?:return|new|else|case|throw|sizeof|instanceof|assert|delete)\b)\w++|[\w>?]>|\]|\.\.\.)"
    rf"(?:\s+[*&]*|[*&]+\s+)(?=({_NAME}))"
)
_AFTER_TYPE_MARK = re.compile(r"[:(]|\b(?:extends|implements)\b")
_UNFINISHED_TARGETS = re.compile(r"[\w\s,]*+")
_MAY_BE_PARAMETERS = re.compile(r"[(,=]\s*(?:async\s*)?\(?[\s{\[]*[\w\s,]*+[}\])\s]*$")
_MAY_BE_A_PATTERN = re.compile(r"[\s&(]*+(?:$|[A-Z][\w:]*(?:\(| \{ ))")
_MAY_BE_COMPREHENSION = re.compile(
    r"(?<![\w)\]])[\[{(]|\b(?:sum|any|all|min|max|join|sorted|next|tuple|list|set|dict|extend)\("
)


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
    language = _FAMILIES.get(near.language or "", near.language or "")
    code = _code(near, near.before + fill + near.after)
    end = len(near.before + fill)
    bound: set[str] = set()
    for line in re.finditer(r".+", code):
        if _IMPORT.match(line[0]) or (line[0].lstrip().startswith("@") and language != "python"):
            bound.update(_WORD.findall(line[0]))
            continue
        bound.update(_introduced(line[0], language, declaring=declaring and line.start() == 0))
        for found in _WORD.finditer(code, line.start(), min(line.end(), end)):
            before, after = code[line.start() : found.start()], code[found.end() : line.end()]
            if found[0] in bound or _MEMBER.search(before[-20:]) or _NO_USE.match(after):
                continue
            if _KEY.match(after) and (language != "python" or not before.strip()):
                continue
            if _UNFINISHED_TARGETS.fullmatch(line[0]) and re.fullmatch(r"\s*+(?:\w+, *)*", before):
                continue
            follower = after[:1] if after[:1] in (".", "(") else ""
            may_be_new = _may_be_new(before, code[found.start() : end], language)
            yield Use(found[0], found.start() - len(near.before), follower, may_be_new)


def _code(near: Vicinity, text: str) -> str:
    """With a quote for each character of a string, a comment or a tag."""
    parts: list[str] = []
    at = 0
    for start, end in [*pairs_in(near, text).code, (len(text), len(text))]:
        parts += re.sub(".", '"', text[at:start]), text[start:end]
        at = end
    return "".join(parts)


def _introduced(line: str, language: str, *, declaring: bool) -> Iterator[str]:
    patterns = _PATTERNS["all"] + _PATTERNS.get(language, [])
    stretches = [found[1] for pattern in patterns for found in pattern.finditer(line)]
    for stretch in stretches + [line] * declaring:
        # A capital after a colon or a bracket is a type, which has to exist.
        types = _AFTER_TYPE_MARK.search(stretch)
        for found in _WORD.finditer(stretch):
            if not (types and types.start() < found.start() and found[0][0].isupper()):
                yield found[0]
    if language in ("java", "c", "cpp"):
        yield from _TYPED.findall(line)


def _may_be_new(before: str, written: str, language: str) -> bool:
    """`written` runs from the name to the end of the fill."""
    if language == "python":
        left_open = sum(map((before + written).count, "([{")) > sum(map((before + written).count, ")]}"))
        return left_open and bool(_MAY_BE_COMPREHENSION.search(before))
    if language == "rust":
        return bool(_MAY_BE_A_PATTERN.match(before))
    found = _MAY_BE_PARAMETERS.search(before + written) if language in ("javascript", "java") else None
    return bool(found and found.start() < len(before))
