"""Credentials that are given to a name such as `password`, in code, in settings or on a command line."""

import re
from collections.abc import Iterator, Sequence

from infill.project.secrets.scanning import (
    MAX_STATEMENT,
    Evidence,
    Span,
    Word,
    evidence_of,
    line_before,
    punctuation,
    spelled_out,
)

_QUOTING_LANGUAGES = frozenset(
    {"python", "javascript", "typescript", "tsx", "go", "rust", "java"}
    | {"c", "cpp", "csharp", "ruby", "php", "lua"}
)
"""In any other language, a value needs no quotes."""

# What may stand between a name and its value: the end of a quoted name, a type, then `=`, `:`, `(`, `,`...
_BINDING = re.compile(
    r"""(?:\\?['"`]\s?\]?\s*,(?![ \t]*+\n\s*+['"]\w+['"]\s*:)
    | (?:\\?['"`])?\]?(?:\[\d*\])?[ \t]*(?:[!=]==?|=>|[:?|]{0,2}=|:(?!:)|\(|<-|>\s*(?=[^\s<]+\s*</))
    | ['"]?\s+value= | \.[eE]quals\(
    | [ \t]+(?:[\w\[\]*]+[ \t]*=|(?i:(?:with\ \w+\ )?by)\s+|(?=['"]))
    )""",
    re.VERBOSE,
)
_BARE = re.compile(r"""[ \t]*(?:\$\{\w+:-|\\['"])?([^\s'"`$%{<(\[*&|>?\\][^\s'"`;<]{2,300}+)""")
_REST_OF_LINE = re.compile(r"(?:(?! [#;]| \w+=|</)[^\n])*?(?=\s*$| [#;]| \w+=|</)", re.MULTILINE)
# In code, a bare word is a variable, unless it looks like a password: this may be a long string, or a number.
_NO_VARIABLE = re.compile(r"(?!0[xb]|.*(?i:pass|pw|secret|token|key))(?=\w*\d)[^\W_]{4,}[!@#$%]*[,;)]?[ ]*$")
_NO_VALUE = re.compile(r"(?i)(?:true|false|yes|null|none|nil|str|string)\W*$|[\w.:>-]+[(\[]")
_LOOKUP = re.compile(r"[A-Z_]+$|[A-Za-z_. :-]*(?i:pass|pwd|secret|token|key|auth)[A-Za-z_. :-]*$")
_GOES_ON = re.compile(r"\s*(?:[+?:.]|\|\|)")

# Before the name of an environment variable, in a shell, a notebook or a Dockerfile.
_ENVIRONMENT = re.compile(
    r"(?:%(?:set_)?env|\b(?:export|ENV|ARG|(?i:setenv|setx?)|env)|\s-e)(?: -\w+| \w+=\S*)*[ \t]+$|^\s*!"
    r"""|(?:\$env:|(?i:env)(?:iron)?[\[(]['"])$"""
)
_SETTER = re.compile(r"(?i:\b(?:set|config|login \S+)|[\s'\"]-\w+)[ \t]+(?:\S*:)?$")
_SPACED = re.compile(
    r"""(?:[ \t]*(?:\\\s++|\n\s*- )|[ \t]++)(?:"([^"\n]*)|'([^'\n]*)|([^\s'"`=:<>|&{(\[$\\-][^\s'"`;]*+))"""
)
_LINE_ENDS = re.compile(r"""['"]?[ \t]*(?:$|[;#])""", re.MULTILINE)

# A name as data, with its value in a field beside it: Kubernetes' `env`, Terraform's `variable`, a plist.
_NAME_FIELD = re.compile(r"""(?i:name|key|variable)['"]?(?:\s*[:=>]\s*|[ (])['"]?$""")
_FIELD = r"""(?i:value|default|string)['"]?\s*(?::|=|>)[ \t]*+(?:[|>][+-]?\s+)?"""
_FIELD_VALUE = r"""(?:"([^"\n]*)|'([^'\n]*)|([^\s<][^\n<]*?)(?=\s*(?:$|<|[,}]\s)))"""
_FIELD_AFTER = re.compile(
    rf"""(?:(?!\n\s*- |\}}|(?<![\w/])(?i:name|key)['"]?\s*[:=>]).){{0,200}}?"""
    rf"(?<![a-z/]){_FIELD}{_FIELD_VALUE}",
    re.DOTALL | re.MULTILINE,
)
_FIELD_BEFORE = re.compile(
    rf"""{_FIELD}{_FIELD_VALUE}['"]?,?\s*['"]?\w+['"]?\s*[:=]\s*['"]?\Z""", re.MULTILINE
)
# YAML's and INI's values on the lines below, which are indented further than their name.
_BELOW = re.compile(r"[ \t]*(?:[|>][+\d-]*)?[ \t]*(?:#.*)?(?=\n)")
_NESTED_NAME = re.compile(r"""\s*(?:#|(?:- )?['"]?[\w.-]+['"]?:(?:\s|$)|$)""")
_SECRET_DATA = re.compile(r"^[ ]*(?:data|stringData):[ ]*(?=\n)", re.MULTILINE)
_ENTRY = re.compile(r"\s*(?:[\w.-]+: +)?(.*)")


def values(text: str, words: Sequence[Word], language: str | None) -> Iterator[Span]:
    needs_quotes = language in _QUOTING_LANGUAGES and not re.search(r"(?:\A|\n)%%[a-z]", text)
    for word in words:
        evidence = evidence_of(word.text)
        is_variable = word.text.isupper() and spelled_out(word.text).endswith(("key ", "token "))
        if not (evidence or is_variable):
            continue
        line = line_before(text, word.start)
        in_shell = _ENVIRONMENT.search(line[-200:]) is not None
        in_field = _NAME_FIELD.search(line[-40:]) is not None
        if is_variable and (in_shell or not needs_quotes):
            evidence = Evidence.SURE
        if evidence:
            is_bare = in_shell or not needs_quotes
            yield from _bound(text, word, line, evidence, is_bare=is_bare)
            yield from _spaced(text, word, line, evidence, in_shell=in_shell, is_bare=is_bare)
            if in_field:
                yield from _in_field(text, word, evidence)
        if word.text == "Secret" and line.strip() == "kind:":
            yield from _kubernetes_secret(text, word.start)


def _bound(text: str, name: Word, line: str, evidence: Evidence, *, is_bare: bool) -> Iterator[Span]:
    """`password = "..."`, `password: ...`, `setPassword("...")`, `<password>...</password>`."""
    if not (binding := _BINDING.match(text, name.end)):
        return
    sign, start = binding[0].strip(), binding.end()
    if evidence is Evidence.LIKELY and "==" in sign:
        return  # a lexer's tokens
    in_string = any((line + text[name.start : start]).count(quote) % 2 for quote in "'\"`")
    if sign.lower().endswith(("=", ":", ">", "by")) and (bare := _BARE.match(text, start)):
        is_prose = (in_string and sign == ":" and bare[1].isalpha()) or (sign == "by" and bare[1].isalpha())
        is_text = is_bare or in_string or re.search("#|//", line) or _NO_VARIABLE.match(bare[1])
        if is_text and not is_prose and not _NO_VALUE.match(bare[1]):
            # A setting's value may have spaces.
            rest = is_bare and not line.strip(" \t-") and _REST_OF_LINE.match(text, bare.end(), start + 300)
            yield bare.start(1), rest.end() if rest else bare.end()
    if is_bare and sign in ("=", ":") and (below := _BELOW.match(text, start)):
        for entry in _indented(text, below.end(), len(line)):
            if below[0].strip()[:1] in ("|", ">") or not _NESTED_NAME.match(entry[0]):
                yield entry.start() + len(entry[0]) - len(entry[0].lstrip()), entry.end()
    if not in_string or text.startswith(("'", '"', "\\", " '"), start):
        # `user, password = "app", "..."`
        is_unpacking = sign.endswith("=") and re.fullmatch(r"\s*(?:[\w.$]+, )+\$?", line) is not None
        for string in _strings(text, start, int(sign.endswith("(")), is_unpacking=is_unpacking):
            value, opener = string["literal"], text[max(0, string.start() - 80) : string.start()].rstrip()
            is_lookup = re.search(r"\w[(\[]\Z", opener[-2:]) and _LOOKUP.match(value)
            if evidence.admits(value) and not is_lookup:
                yield string.span("literal")


def _spaced(
    text: str, name: Word, line: str, evidence: Evidence, *, in_shell: bool, is_bare: bool
) -> Iterator[Span]:
    """`ENV PASSWORD ...`, `--password ...`, `requirepass ...`, `config set password ...`."""
    if value := _SPACED.match(text, name.end):
        group = value.lastindex or 0
        is_setting = is_bare and (not line.strip(" \t#;") or _SETTER.search(line[-80:]))
        if (
            (in_shell or name.text.startswith("-") or (is_setting and _LINE_ENDS.match(text, value.end())))
            or name.text in ("requirepass", "masterauth")
        ) and evidence.admits(value[group]):
            rest = in_shell and group == 3 and _REST_OF_LINE.match(text, value.end(), value.end() + 300)
            yield value.start(group), rest.end() if rest else value.end(group)


def _in_field(text: str, name: Word, evidence: Evidence) -> Iterator[Span]:
    after = _FIELD_AFTER.match(text, name.end, name.end + MAX_STATEMENT)
    field = after or _FIELD_BEFORE.search(text, max(0, name.start - 300), name.start)
    if field and evidence.admits(field[field.lastindex or 0]):
        yield field.span(field.lastindex or 0)


def _kubernetes_secret(text: str, offset: int) -> Iterator[Span]:
    """Every value of the manifest's data, whatever its name."""
    end = text.find("\n---", offset)
    start, stop = max(0, text.rfind("\n---", 0, offset)), end if end >= 0 else len(text)
    for data in _SECRET_DATA.finditer(text, start, stop):
        for line in _indented(text, data.end(), len(data[0]) - len(data[0].lstrip())):
            if entry := _ENTRY.match(text, line.start(), line.end()):
                yield entry.span(1)


def _indented(text: str, offset: int, margin: int) -> Iterator[re.Match[str]]:
    """The lines from `offset` on, for as long as they are indented by more than `margin`."""
    for line in re.compile(r".*\S").finditer(text, offset):
        if len(line[0]) - len(line[0].lstrip()) <= margin:
            return
        yield line


def _strings(text: str, start: int, depth: int, *, is_unpacking: bool) -> Iterator[re.Match[str]]:
    """Those from `start` to the end of the expression, which may be some lines on."""
    last = start
    so_far = ""
    for token in punctuation(text, start):
        so_far += text[last : token.start()]
        last = token.end()
        if token["open"] == "{" and not depth and so_far.strip():
            return  # a body
        depth += bool(token["open"]) - bool(token["close"])
        is_open = not so_far.strip() or so_far.rstrip()[-1] in "=:\\+|?" or _GOES_ON.match(text, last)
        ends = token["end"] == ";" or (token["end"] and not is_open) or (token["comma"] and not is_unpacking)
        if depth < 0 or (ends and not depth):
            return
        if token["quote"]:
            yield token
        if token["quote"] or token["close"]:
            so_far += token[0][-1]
