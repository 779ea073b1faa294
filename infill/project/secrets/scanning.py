"""What the rules share: the few words worth a look, what a name says, and the strings in an expression."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

Offsets = tuple[int, int]
MAX_STATEMENT = 1000
"""Characters from a name to the end of its value."""

# In lower-cased text. Each name or command that a rule starts from has one, and they are quick to look for.
_HINT = re.compile(
    r"p(?:ass|w|sk|do\b|(?<!::p)in(?!g)|epper|hrase|sexec)"
    r"|s(?:ecret|alt|ign_?in|ql|mb|udo|chtasks|ecure_?string)"
    r"|c(?:red|onnect|url|v[vc])|l(?:og_?[io]n|dap)|i(?:dentified|pmi)|m(?:aria|ongo|osquitto|nemonic)"
    r"|a(?:uth|ssword)|k(?:ey|init)|r(?:edis|abbitmq|ecovery)|token|otp|ftp|hmac|jwt|zip|7z|openssl|_bind"
    r"""|fernet|sequelize|wifi|vault|net(?=(?:\.exe)?[ '",]+use)"""
)
_HEAD_BACKWARDS, _TAIL = re.compile(r"[\w.-]*"), re.compile(r"[\w-]{0,60}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# These two read a name's words, each followed by a space.
_SURE = re.compile(
    r"(?:pass ?(?:wor[dt]|wd|phrase|code|key)|secret|\b(?:identified|psk|masterauth|sshpass)|to secure string"
    r"|\b(?:pin(?: ?code| number)?(?= $)|[th]?otp|cv[vc]|pepper|mnemonic)|(?:recovery|seed) (?:code|phrase)"
    r"|(?:\b|db|pg|smtp|require|store|key|root|bind|admin|user)(?:pass|pwd?)"
    r"|(?:api|access|private|secret|signing|encryption|master|license|account|app|auth|shared) ?key"
    r"|(?:api|access|auth|refresh|bearer|bot|session) ?token)s? "
    r"(?!(?:file|path|dir|name|field|label|prompt|url|type|error|message|reset|policy|header|env|stdin"
    r"|key ref|ref|length|authentication) )"
)
_LIKELY = re.compile(r"(?:token|\bauth|\bauthorization|\bcredential|\bcred|\bsalt|\blogin)s? $")
_PUNCTUATION = re.compile(
    r"""(?P<quote>(?P<long>"{3}|'{3}|`)|['"])
        (?P<literal>(?:\\\ ?\n|\\.|(?!(?P=quote))(?(long)[^\\]|[^\\\n]))*+)(?P=quote)?
    | (?:\#|//)\ [^\n]*+ | /\*.*?\*/
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<comma>,) | (?P<end>;|\n)""",
    re.VERBOSE,
)
# It stands for a value that is elsewhere. One with a default, such as `${1:-...}`, is a value itself.
_PLACEHOLDER = re.compile(
    r"(?!.*(?:\bd(?:efault)?[ (]|:[-=]| or |\|\|))"
    r"(?:\w+ )?(?:[$#]?\{+[^{}]*\}+|\$[A-Z_]+|\$[a-z_]+|%\w|<[^<>]*>)$|\W*$"
)
_KEY_OF_A_CREDENTIAL = re.compile(
    r"[A-Z_]+$|[A-Za-z_. :-]*(?i:pass|pwd|secret|token|key|auth)[A-Za-z_. :-]*$"
)
_GOES_ON = re.compile(r"\s*(?:[+?:.]|\|\|)")

# Where a value without quotes ends, and what only seems to be one.
REST_OF_LINE = re.compile(r"(?:(?! [#;]| \w+=|</)[^\n])*?(?=\s*$| [#;]| \w+=|</)", re.MULTILINE)
LINE_ENDS = re.compile(r"""['"]?[ \t]*(?:$|[;#])""", re.MULTILINE)
NO_VALUE = re.compile(r"(?i)(?:true|false|yes|null|none|nil|str|string)\W*$|[\w.:>-]+[(\[]")


class Evidence(Enum):
    """How surely a name is that of a credential."""

    SURE = "sure"
    LIKELY = "likely"
    """Such as `token`, which a lexer has too."""

    def admits(self, value: str) -> bool:
        is_long_enough = len(value) >= 3 if self is Evidence.SURE else len(value) >= 6 and " " not in value
        return is_long_enough and not _PLACEHOLDER.match(value)


class Word(NamedTuple):
    """A name with its dots and dashes, such as `db.password` or `--api-key`."""

    text: str
    start: int
    end: int


def hinted_words(text: str) -> Iterator[Word]:
    end = 0
    # As bytes, because lower-casing can change a text's length.
    for hint in _HINT.finditer(text.encode("ascii", "replace").lower().decode()):
        if (at := hint.start()) >= end:
            head = _HEAD_BACKWARDS.match(text[max(0, at - 60) : at][::-1])
            tail = _TAIL.match(text, at)
            assert head and tail
            start, end = at - head.end(), tail.end()
            yield Word(text[start:end], start, end)


@lru_cache(maxsize=4096)
def spelled_out(name: str) -> str:
    """`dbPassword` as `db password `."""
    return "".join(f"{word.lower()} " for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def evidence_of(name: str) -> Evidence | None:
    words = spelled_out(name)
    return Evidence.SURE if _SURE.search(words) else Evidence.LIKELY if _LIKELY.search(words) else None


def line_before(text: str, offset: int) -> str:
    start = max(0, offset - MAX_STATEMENT)
    return text[text.rfind("\n", start, offset) + 1 or start : offset]


def line_around(text: str, word: Word) -> Offsets:
    stop = min(len(text), word.end + MAX_STATEMENT)
    end = text.find("\n", word.end, stop)
    return word.start - len(line_before(text, word.start)), stop if end < 0 else end


def indented_lines(text: str, offset: int, margin: int) -> Iterator[re.Match[str]]:
    """The lines from `offset` on, for as long as they are indented by more than `margin`."""
    for line in re.compile(r".*\S").finditer(text, offset):
        if len(line[0]) - len(line[0].lstrip()) <= margin:
            return
        yield line


def punctuation(text: str, start: int) -> Iterator[re.Match[str]]:
    """The strings, brackets and separators from `start` on, by the name of their group."""
    return _PUNCTUATION.finditer(text, start, start + MAX_STATEMENT)


def strings_in_expression(
    text: str, start: int, depth: int = 0, *, is_list: bool = False
) -> Iterator[re.Match[str]]:
    """From `start`, where `depth` brackets are open, to its end. A comma ends it unless it `is_list`."""
    last = start
    so_far = ""
    for token in punctuation(text, start):
        so_far += text[last : token.start()]
        last = token.end()
        if token["open"] == "{" and not depth and so_far.strip():
            return  # a body
        depth += bool(token["open"]) - bool(token["close"])
        is_open = not so_far.strip() or so_far.rstrip()[-1] in "=:\\+|?" or _GOES_ON.match(text, last)
        ends = token["end"] == ";" or (token["end"] and not is_open) or (token["comma"] and not is_list)
        if depth < 0 or (ends and not depth):
            return
        if token["quote"]:
            yield token
        if token["quote"] or token["close"]:
            so_far += token[0][-1]


def is_lookup(string: re.Match[str]) -> bool:
    """Whether a string only says where a credential is kept, as in `environ["DB_PASSWORD"]`."""
    before = string.string[max(0, string.start() - 80) : string.start()].rstrip()
    return bool(re.fullmatch(r"\w[(\[]", before[-2:]) and _KEY_OF_A_CREDENTIAL.match(string["literal"]))
