"""Credentials that are passed by position, as in `connect("db", "app", "hunter2")`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from infill.project.secrets.scanning import (
    MAX_STATEMENT,
    Evidence,
    Offsets,
    Word,
    evidence_of,
    punctuation,
    spelled_out,
)


class SecretParameter(NamedTuple):
    """A function takes a credential at this position."""

    function: str
    position: int
    evidence: Evidence


SecretParameters = frozenset[SecretParameter]

# Of a function's words. Its first argument is a host, a user or a payload, and any later one may be secret.
_LOGS_IN = re.compile(
    r"\b(?:connect(?:ion)?|log ?[io]n|sign ?in|auth|authenticat(?:e|ion|or)|credentials?|hmac)(?: \w+){0,2} $"
    r"|^(?:pdo|mysqli|sequelize|(?:\w+ )?s?ftp(?: tls| new)?|.*simple bind(?: s)?|wi fi begin) $"
    r"|^jwt (?:sign|verify|encode|decode) $"
)
_TAKES_A_KEY = re.compile(r"(?:authenticate|credential|^hmac new|^fernet|^(?:hash|check)pw) $")
_METHOD = re.compile(r"(?:(?:\.|::)(?:new|begin|sign|verify|encode|decode))?[ ]?\(")
_CALL = re.compile(r"\b(\w++)(?:(?:\.|::)new)?\(")
_BEFORE_A_STRING = re.compile(r"""(?:\s|(?:\#|//).*\n)*+(?:[A-Za-z@&]{1,2}|\[\]byte\()?['"`]""")
# Read backwards from a parameter: the rest of its list, with brackets one deep, and the function's name.
_LIST_BACKWARDS = re.compile(r"(?:[^();{}]|\)[^()]*+\(|\}[^{}]*+\{)*+\((?:>[^()\n]*?<|\][^()\n]*?\[)?")
_NAME_BACKWARDS = re.compile(r"[ ]*+(?:noitcnuf[ ]*)?(?:cnysa[ ]*)?(?:[=:][ ]*)?(\w+)([^\n]*)")
_DEFINING = re.compile(r"\b(?:def|fn|func|fun|function|sub)\b|\w *[=:] *(?:async *)?$")
_BODY = re.compile(r"\s*(?:\{|throws\b|const\s*\{|:[^\n;]*(?:\{|=>))")
_KEYWORDS = frozenset(
    {"if", "for", "while", "switch", "catch", "with", "return", "match", "func", "function"}
)
_CONSTRUCTORS = frozenset({"__init__", "constructor", "initialize", "__construct", "new"})
_CLASS = re.compile(r"(?s:.*)\b(?:class|impl)[ ]+(\w+)")
_MAX_CLASS_HEAD = 20_000
_RECEIVER = re.compile(r"\s*(?:&?(?:mut )?self|cls)\b")
_NESTED = re.compile(r"<[^<>]*>")


class _Argument(NamedTuple):
    start: int
    end: int
    strings: list[re.Match[str]]


def defined(text: str, words: Sequence[Word]) -> Iterator[SecretParameter]:
    """Definitions are known by their shape, so that this is quick and needs no grammar."""
    for word in words:
        if "." in word.text or not (evidence := evidence_of(word.text)):
            continue
        backwards = text[max(0, word.start - MAX_STATEMENT) : word.start][::-1]
        before = _LIST_BACKWARDS.match(backwards)
        if not before or not (head := _NAME_BACKWARDS.match(backwards, before.end())):
            continue
        name, opening = head[1][::-1], text.index("(", word.start - before.end())
        listed = _arguments(text, opening + 1)
        if name in _KEYWORDS or not listed or listed[-1].end < word.end:
            continue
        position = sum(each.end < word.start for each in listed)
        if any(each.start() < word.start < each.end() for each in listed[position].strings):
            continue
        is_typed = re.fullmatch(r"\s*(?:[\w:<>\[\]]+[ *&]+)+", text[listed[position].start : word.start])
        if not (is_typed or _DEFINING.search(head[0][::-1]) or _BODY.match(text, listed[-1].end + 1)):
            continue
        if name in _CONSTRUCTORS and (
            owner := _CLASS.match(text, max(0, opening - _MAX_CLASS_HEAD), opening)
        ):
            name = owner[1]
        position -= "".join(_NESTED.findall(text, opening, word.start)).count(",")
        yield SecretParameter(name, position - bool(_RECEIVER.match(text, opening + 1)), evidence)


def by_name(text: str, words: Sequence[Word]) -> Iterator[Offsets]:
    for word in words:
        if call := _METHOD.match(text, word.end):
            name = spelled_out(word.text.rpartition(".")[2] + call[0])
            first = 0 if _TAKES_A_KEY.search(name) else 1
            if not first or _LOGS_IN.search(name):
                for argument in _arguments(text, call.end())[first:]:
                    yield from _strings(text, argument, Evidence.SURE)


def by_definition(text: str, parameters: SecretParameters) -> Iterator[Offsets]:
    functions = {each.function for each in parameters}
    for call in _CALL.finditer(text) if functions else ():
        if call[1] in functions:
            for position, argument in enumerate(_arguments(text, call.end())):
                for evidence in Evidence:
                    if (call[1], position, evidence) in parameters:
                        yield from _strings(text, argument, evidence)


def _strings(text: str, argument: _Argument, evidence: Evidence) -> Iterator[Offsets]:
    if _BEFORE_A_STRING.match(text, argument.start):
        for string in argument.strings:
            value = string["literal"]
            if evidence.admits(value) and (evidence is Evidence.SURE or not value.isalpha()):
                yield string.span("literal")


def _arguments(text: str, start: int) -> list[_Argument]:
    """Those of the list that opens before `start`. One that is still being typed ends with a string."""
    arguments: list[_Argument] = []
    strings: list[re.Match[str]] = []
    depth = 0
    for token in punctuation(text, start):
        depth += bool(token["open"]) - bool(token["close"])
        if token["quote"]:
            strings.append(token)
        elif depth < 0 or (token["comma"] and not depth):
            arguments.append(_Argument(start, token.start(), strings))
            start, strings = token.end(), []
            if depth < 0:
                return arguments
    return [*arguments, _Argument(start, strings[0].end(), strings[:1])] if strings else arguments
