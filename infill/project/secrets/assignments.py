"""A name and then its value: `password = "..."`, `password: ...`, `setPassword("...")`, `<password>...`."""

import re
from collections.abc import Iterator

from infill.project.secrets.scanning import (
    LINE_ENDS,
    MAX_STATEMENT,
    NO_VALUE,
    REST_OF_LINE,
    Evidence,
    Offsets,
    Word,
    indented_lines,
    is_lookup,
    strings_in_expression,
)

# What may stand between a name and its value: the end of a quoted name, a type, then `=`, `:`, `(`, `,`...
_BINDING = re.compile(
    r"""_*+(?:\\?['"`]\s?\]?\s*,(?![ \t]*+\n\s*+['"]\w+['"]\s*:)
    | (?:\\?['"`])?\]?(?:\[\d*\])?[ \t]*(?:[!=]==?|=>|[:?|]{0,2}=|:(?!:)|\(|<-|>\s*(?=[^\s<]+\s*</))
    | \s*\{\ ?get;[^{}]*\}\s*= | [ \t]+\\\s+(?=['"]) | ['"]?\s+value= | \.[eE]quals\(
    | [ \t]+(?:[\w\[\]*]+[ \t]*=|(?i:(?:with\ \w+\ )?by)\s+|(?=['"]))
    )""",
    re.VERBOSE,
)
_BARE = re.compile(
    r"""[ \t]*(?:\$\{\w+:?[-=]|\((?=[^()$'"\n]*\)[ ]*$)|\\['"]|\\\s+|[&!]\S+ )?"""
    r"""((?:\$(?=[a-z]+\d)|[^\s'"`$%{<(\[*&|>?\\])[^\s'"`;<]{2,300}+)""",
    re.MULTILINE,
)
# In code, a bare word is a variable, unless it looks like a password: this may be a long string, or a number.
_NO_VARIABLE = re.compile(r"(?!0[xb]|.*(?i:pass|pw|secret|token|key))(?=\w*\d)[^\W_]{4,}[!@#$%]*[,;)]?[ ]*$")
# Ruby's, PHP's and a shell's here-documents, and Lua's long strings.
_OTHER_STRING = re.compile(r"""\s*(?:<<[<~-]?['"]?(\w+).*\n((?s:.*?))\n\s*\1\b|\[\[([^\[\]]*)\]\])""")

# YAML's and INI's values on the lines below, which are indented further than their name.
_BELOW = re.compile(r"[ \t]*(?:[|>][+\d-]*)?[ \t]*(?:#.*)?(?=\n)")
_NESTED_NAME = re.compile(r"""\s*(?:#|(?:- )?['"]?[\w.-]+['"]?:(?:\s|$)|$)""")


def values(text: str, name: Word, line: str, evidence: Evidence, *, is_bare: bool) -> Iterator[Offsets]:
    """`line` is the text before the name on its line. `is_bare`: a value needs no quotes there."""
    if not (binding := _BINDING.match(text, name.end)):
        return
    sign, start = binding[0].strip(), binding.end()
    if evidence is Evidence.LIKELY and "==" in sign:
        return  # a lexer's tokens
    in_string = any((line + text[name.start : start]).count(quote) % 2 for quote in "'\"`")
    if sign.lower().endswith(("=", ":", ">", "by")) and (bare := _BARE.match(text, start)):
        is_prose = (in_string and sign == ":" and bare[1].isalpha()) or (sign == "by" and bare[1].isalpha())
        is_text = is_bare or in_string or bool(re.search("#|//", line) or _NO_VARIABLE.match(bare[1]))
        if not (is_text or line.strip()) and LINE_ENDS.match(text, bare.end()):
            is_text = any(text.count(quote, 0, start) % 2 for quote in ('"""', "'''", "`"))
        if is_text and not is_prose and not NO_VALUE.match(bare[1]):
            # A setting's value may have spaces.
            rest = is_bare and not line.strip(" \t-") and REST_OF_LINE.match(text, bare.end(), start + 300)
            yield bare.start(1), rest.end() if rest else bare.end()
    if sign.endswith("=") and (string := _OTHER_STRING.match(text, start, start + MAX_STATEMENT)):
        yield string.span(string.lastindex or 0)
    if is_bare and sign in ("=", ":") and (below := _BELOW.match(text, start)):
        for entry in indented_lines(text, below.end(), len(line)):
            if below[0].strip()[:1] in ("|", ">") or not _NESTED_NAME.match(entry[0]):
                yield entry.start() + len(entry[0]) - len(entry[0].lstrip()), entry.end()
    if not in_string or text.startswith(("'", '"', "\\", " '"), start):
        # `user, password = "app", "..."`
        is_unpacking = sign.endswith("=") and re.fullmatch(r"\s*(?:[\w.$]+, )+\$?", line) is not None
        for string in strings_in_expression(text, start, int(sign.endswith("(")), is_list=is_unpacking):
            if evidence.admits(string["literal"]) and not is_lookup(string):
                yield string.span("literal")
