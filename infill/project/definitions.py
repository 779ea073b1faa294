"""Where names are defined, which of them the code at a cursor uses, and a definition in brief.

It goes by the shape of lines. A parser would be surer, and would take minutes on a large workspace.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from infill.languages import Table
from infill.project.features import family_seed

MAX_SIGNATURE_LINES, MAX_MEMBERS = 12, 12
_TYPES = "class|struct|interface|enum|trait|union|record|type|module"
_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|pub(?:\(\w+\))?|abstract|final|sealed"
    r"|static|partial|readonly|async|unsafe|const|local|override|typedef)[ ]+)*"
)
_BY_KEYWORD = (
    rf"{_MODIFIERS}(?:(?:enum[ ]class|{_TYPES})[ ]+(\w++)(?![ \t*]++\w++[ ]*+[;=,)(\[]|[ \t*]*+;|[ \t]*+\*)"
    r"|(?:def|fn|fun|func|function\*?)[ ]+(?:\([^()\n]*\)[ ]*)?(?:\w+[.:])*(\w+))"
)
_NOT_A_DECLARATION = r"(?!(?:return|else|new|throw|await|yield|case|if|for|while|switch|catch|do)\b)"
_SCRIPT = (
    rf"{_MODIFIERS}(\w++)[ ]*+=[ ]*+(?:async[ ]*)?(?:function\b|\([^()\n]*+\)[^=\n]*+=>)"
    rf"|{_NOT_A_DECLARATION}{_MODIFIERS}(\w++)(?:<[^()\n]*>)?\([^()\n]*+\)(?::[^\n{{]*+|[ ]*+)\{{"
)
_TYPE_FIRST = (
    r"typedef[ ]+(?:struct|enum|union)[\s\w]{0,80}\{[^{}]{0,4000}+\}[ ]*(\w+)"
    rf"|{_NOT_A_DECLARATION}(?:\w[\w:<>,.?\[\]]*+[ *&]++){{1,8}}(?:\w+::)*(\w++)\("
    r"(?![^\n]*\"|\w+(?:,[ ]\w+)*\);)"
    r"|(?<=\n)(?:\w+::)*(\w++)\([^;\n]*+\n\{"
)
_COMMENT = r'"""(?s:.*?)(?:"""|\Z)|/\*(?s:.*?)(?:\*/|\Z)|(?://|#\s|^[ \t]*\*(?:/|\s)).*'
_USE = re.compile(rf"""{_COMMENT}|"[^"\n]*"|'[^'\n]*'|(\.|->|::)?\b([A-Za-z_]\w{{2,}})(\()?""", re.MULTILINE)
_IS_TYPE = re.compile(rf"\s*{_MODIFIERS}(?:{_TYPES})\b(?![ *]+\w+[ *]+\w+\()")
_NO_MEMBER = re.compile(r"""[#@"'{})\]]|(?:pass|end|private\b.*|def _(?!_init__|_call__).*)$""")
_ATTRIBUTE = re.compile(r"\s*self\.([a-zA-Z]\w*)(?::[^=]*)? = ")
_MAX_MEMBER_CHARACTERS = 120


@dataclass(frozen=True)
class DefinitionSyntax(Table):
    key = "index"

    shapes: Literal["assigned", "type-first"] | None = None
    """How functions are defined, beside after a keyword: as `f = () =>` and `f() {`, or as `int f(`."""

    @cached_property
    def definition(self) -> re.Pattern[bytes]:
        others = {"assigned": f"|{_SCRIPT}", "type-first": f"|{_TYPE_FIRST}", None: ""}[self.shapes]
        return re.compile(rf"\n[ \t]*+(?:{_BY_KEYWORD}{others})".encode())


class Mention(NamedTuple):
    name: str
    is_member: bool
    is_call: bool

    def can_mean(self, definition: str, *, in_this_file: bool) -> bool:
        """Most names are local variables, which only happen to be spelled like some function."""
        is_nested = definition[0].isspace()
        return is_type(definition) or (self.is_call and (self.is_member or in_this_file or not is_nested))


def defined_names(data: bytes, family: str) -> tuple[list[bytes], list[int]]:
    """Each name that `data` defines, and the offset of the definition's first line."""
    found = list(DefinitionSyntax.of(family).definition.finditer(b"\n" + data))
    return [match[match.lastindex or 0] for match in found], [match.start() for match in found]


def name_hashes(names: Iterable[bytes], family: str) -> NDArray[np.uint32]:
    seed = family_seed(family)
    return np.array([zlib.crc32(name, seed) for name in names], np.uint32)


def names_used(lines: Sequence[str], family: str) -> list[Mention]:
    """The names in `lines` that those do not define themselves, from the last one back."""
    text = "\n".join([*lines, ""])
    found = reversed(_USE.findall(text))
    uses = list(dict.fromkeys(Mention(name, bool(dot), bool(call)) for dot, name, call in found if name))
    defined, _ = defined_names(text.encode(errors="replace"), family)
    return [use for use in uses if use.name.encode() not in defined]


def is_type(line: str) -> bool:
    return _IS_TYPE.match(line) is not None


def in_brief(text: str) -> list[str]:
    """Of a text that starts with a definition: its signature, and for a type a line for each member."""
    statements = _statements(re.sub(_COMMENT, "", text, flags=re.MULTILINE).split("\n"))
    head = next(statements, "")
    brief = [head, *(_members(statements, _indent(head)) if is_type(head) else ())]
    return [line[min(_indent(line), _indent(head)) :] for line in brief]


def _statements(lines: Iterable[str]) -> Iterator[str]:
    """The lines, with a signature of several joined into one."""
    joined, count = "", 0
    for line in filter(str.strip, lines):
        joined, count = f"{joined} {line.strip()}" if joined else line.rstrip(), count + 1
        if joined.count("(") <= joined.count(")") or joined.endswith("{") or count == MAX_SIGNATURE_LINES:
            yield re.sub(r"(?<=\() |,? (?=\))", "", joined) if count > 1 else joined
            joined, count = "", 0


def _members(statements: Iterable[str], outer: int) -> list[str]:
    members: dict[str, None] = {}
    margin = ""
    for line in statements:
        text = line.strip()
        if text in ("{", "public:", "protected:", "private:") or text.startswith("#"):
            continue
        if _indent(line) <= outer:
            return [*members, line] if text.startswith("}") else [*members]
        margin = margin or line[: _indent(line)]
        if attribute := _ATTRIBUTE.match(line):
            members[margin + attribute[1]] = None
        elif _indent(line) == len(margin) and not _NO_MEMBER.match(text):
            is_brief = len(line) <= _MAX_MEMBER_CHARACTERS and line.count("(") == line.count(")")
            members[line.removesuffix(" {") if is_brief else re.sub(r"\(.*", "(...)", line)] = None
        if len(members) == MAX_MEMBERS:
            break
    return [*members]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
