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
    r"p(?:ass|w|sk|do\b)|s(?:ecret|alt|ign_?in|ql|mb|udo)|token|key|auth|c(?:red|onnect|url)|l(?:og_?[io]n|dap)"
    r"|i(?:dentified|pmi)|m(?:aria|ongo|osquitto)|redis|ftp|hmac|jwt|zip|7z|openssl|_bind"
    r"|fernet|sequelize|wifi|secure_?string|vault|rabbitmq"
)
_HEAD_BACKWARDS, _TAIL = re.compile(r"[\w.-]*"), re.compile(r"[\w-]{0,60}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# These two read a name's words, each followed by a space.
_SURE = re.compile(
    r"(?:pass ?(?:word|wd|phrase|code)|secret|\bidentified|\bpsk|\bmasterauth|\bsshpass|to secure string"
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
_PLACEHOLDER = re.compile(r"(?:\w+ )?(?:[$#]?\{+[^{}]*\}+|\$[A-Z_]+|\$[a-z_]+|%\w|<[^<>]*>)$|\W*$")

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


def indented_lines(text: str, offset: int, margin: int) -> Iterator[re.Match[str]]:
    """The lines from `offset` on, for as long as they are indented by more than `margin`."""
    for line in re.compile(r".*\S").finditer(text, offset):
        if len(line[0]) - len(line[0].lstrip()) <= margin:
            return
        yield line


def punctuation(text: str, start: int) -> Iterator[re.Match[str]]:
    """The strings, brackets and separators from `start` on, by the name of their group."""
    return _PUNCTUATION.finditer(text, start, start + MAX_STATEMENT)
