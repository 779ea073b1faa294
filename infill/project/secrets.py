"""Finding passwords, tokens and keys in ordinary source files.

Three kinds of evidence: a value is given to a name such as `password`; a value stands where a protocol puts
one, as in a URL; or a word is too random for a person to have chosen it.

Scanners' rules are made for few alarms, and pass most passwords. Here a false alarm only costs a line.
"""

import itertools
import re
from collections.abc import Iterator

# The header alone is not a key: code that reads keys has to name it.
_KEY_BLOCK = re.compile(r"PRIVATE KEY(?: BLOCK)?-----.{0,300}?[A-Za-z0-9+/]{40}", re.DOTALL)

_HINT = re.compile(r"pass|pw|secret|token|key|auth|cred|salt|login|identified")
"""In lower-cased text. Every name of a secret has one of these, and they are quick to look for."""
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAME_START, _NAME_END = re.compile(r"[\w.-]{0,60}\Z"), re.compile(r"[\w-]{0,60}")
# Of a name's words, each followed by a space.
_SURE = re.compile(
    r"(?:pass ?(?:word|wd|phrase|code)|(?:\b|db|pg|smtp)(?:pass|pwd?)|secret|\bidentified"
    r"|(?:api|access|private|secret|signing|encryption|master|license|account|app|auth) ?key"
    r"|(?:api|access|auth|refresh|bearer|bot|session) ?token)s? "
    r"(?!(?:file|path|dir|name|field|label|prompt|url|type|error|message|reset|policy|header|env) )"
)
_MAYBE = re.compile(r"(?:token|\bauth|\bauthorization|\bcredential|\bcred|\bsalt|\blogin)s? $")
# What may stand between a name and its value: the end of a quoted name, a type, then `=`, `:`, `(`, `,`...
_BINDING = re.compile(
    r"""(?:\\?['"`]\s?\]?\s*,(?![ \t]*+\n\s*+['"]\w+['"]\s*:)
    | (?:\\?['"`])?\]?(?:\[\d*\])?[ \t]*(?:[!=]==?|=>|[:?|]{0,2}=|:(?!:)|\(|<-|>(?=[^\s<]+</))
    | ['"]?\s+value= | [ \t]+(?:[\w\[\]*]+[ \t]*=|(?i:by)[ \t]+(?=['"])|(?=['"]))
    )""",
    re.VERBOSE,
)
_STATEMENT = re.compile(
    r"""(?P<quote>"{3}|'{3}|['"`])(?P<literal>(?:\\.|(?!(?P=quote))[^\\\n]|(?<=['"]{3})\n)*+)(?P=quote)?
    | (?P<open>[(\[]) | (?P<close>[)\]}]) | (?P<end>;|,|(?<![=:\\+|?(\[])(?<!=>)\n(?!\s*(?:[+?:]|\|\|)))""",
    re.VERBOSE,
)
_BARE = re.compile(r"""[ \t]*(?:\$\{\w+:-|\\['"])?([^\s'"`$%{<(\[*&|>?\\][^\s'"`;<]{2,300}+)""")
_NO_VALUE = re.compile(r"(?i)(?:true|false|null|none|nil|str|string)\W*$|[\w.:>-]+[(\[]")
_LOOKUP = re.compile(r"[A-Z_]+$|[A-Za-z_. :-]*(?i:pass|pwd|secret|token|key|auth)[A-Za-z_. :-]*$")
_PLACEHOLDER = re.compile(r"(?:\w+ )?(?:[$#]?\{+[^{}]*\}+|\$\w+|%\w|<[^<>]*>)$|\W*$")
_MAX_STATEMENT = 600
_LINES_AROUND = 40

_BY_PLACE = re.compile(
    r"""://[^\s/:@'"]{0,80}:([^\s/'"{$%<][^\s/'"]{0,200})@
    | :([^\s:@'"%]{3,80})@(?:tcp|unix)\(
    | \ -(?:u|-user)[ =]['"]?[\w.@-]+:([^\s'"$]{3,})
    | \ --(?:password|token|secret|api-key)\ ([^\s'"$<{-][^\s'"]{2,})""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"B(?:earer|asic) (?![A-Za-z][a-z]*\b(?!['\"_.-]))([\w.~+/=-]{6,})")
_LONG_WORD = re.compile(r"(?<![\w+/-])[\w+/-]{20,}+", re.ASCII)
_PLAIN_NAME = re.compile(r"(?:(?:[A-Z]?[a-z]{3,}+|[A-Z]{3,}+|[a-z]{2}(?=[A-Z_]))[_/-]*+)++")
# The best-known issuers' tokens count even if one happens to read like words.
_ISSUED = re.compile(
    r"\b(?:A[KS]IA[A-Z0-9]{16}\b|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_live_|AIza|eyJ)[\w-]{17}"
    r"|(?:sk-|hf_|npm_|pypi-)[\w-]{0,20}[A-Za-z0-9]{24})"
)
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
# In any other language, a value needs no quotes.
_QUOTING_LANGUAGES = frozenset(
    {
        "python",
        "javascript",
        "typescript",
        "tsx",
        "go",
        "rust",
        "java",
        "c",
        "cpp",
        "csharp",
        "ruby",
        "php",
        "lua",
    }
)

_Span = tuple[int, int]


def holds_private_key(text: str) -> bool:
    return "PuTTY-User-Key-File-" in text[:100] or _KEY_BLOCK.search(text) is not None


def holds_credential(text: str, language: str | None = None) -> bool:
    return any(credentials(text, language))


def credential_in_lines(text: str, first: int, stop: int, language: str | None = None) -> bool:
    """Whether one stands on the lines from `first` up to `stop`, judged with the lines around them."""
    lines = text.split("\n", stop + _LINES_AROUND)[: stop + _LINES_AROUND]
    start = max(0, first - _LINES_AROUND)
    hidden = masked("\n".join(lines[start:]), language).split("\n")
    return hidden[first - start : stop - start] != lines[first:stop]


def without_credentials(text: str, language: str | None = None, *, after: str = "") -> str:
    """Leaves out each line that spells one. `after` is the lines before `text`, where its name may stand."""
    hidden = masked(after + text, language, "\0")[len(after) :]
    if hidden == text:
        return text
    pairs = zip(text.split("\n"), hidden.split("\n"), strict=True)
    return "\n".join(line for line, without in pairs if line == without)


def masked(text: str, language: str | None = None, mask: str = "*") -> str:
    """Each character of a credential becomes `mask`, so that no position moves."""
    pieces, done = [], 0
    for start, end in sorted(credentials(text, language)):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], "\n".join(mask * len(line) for line in text[start:end].split("\n"))]
            done = end
    return "".join(pieces) + text[done:]


def credentials(text: str, language: str | None) -> Iterator[_Span]:
    """Where `text` seems to spell out a password or a token. The spans may overlap."""
    for match in itertools.chain(_BY_PLACE.finditer(text), _SCHEME.finditer(text)):
        yield match.span(match.lastindex or 0)
    yield from (word.span() for word in _LONG_WORD.finditer(text) if _is_random(word[0]))
    end = 0
    # As bytes, because lower-casing can change a text's length.
    for hint in _HINT.finditer(text.encode("ascii", "replace").lower().decode()):
        if hint.start() >= end:
            head = _NAME_START.search(text, max(0, hint.start() - 60), hint.start())
            tail = _NAME_END.match(text, hint.end())
            if head and tail:
                end = tail.end()
                yield from _values(text, head.start(), end, language)


def _values(text: str, start: int, end: int, language: str | None) -> Iterator[_Span]:
    """What is given to the name from `start` to `end`, if that is the name of a secret."""
    words = "".join(f"{word.lower()} " for word in _WORD.findall(text[start:end]))
    is_sure = _SURE.search(words) is not None
    if not (is_sure or _MAYBE.search(words)) or not (binding := _BINDING.match(text, end)):
        return
    sign = binding[0].strip()
    if not is_sure and "==" in sign:
        return  # a lexer's tokens
    line = text[max(text.rfind("\n", 0, start) + 1, start - _MAX_STATEMENT) : binding.end()]
    in_string = any(line.count(quote) % 2 for quote in "'\"`")
    if sign.endswith(("=", ":", ">")) and (bare := _BARE.match(text, binding.end())):
        is_prose = in_string and sign == ":" and bare[1].isalpha()
        needs_no_quotes = in_string or language not in _QUOTING_LANGUAGES or re.search("#|//", line)
        if needs_no_quotes and not is_prose and not _NO_VALUE.match(bare[1]):
            yield bare.span(1)
    if not in_string or text.startswith(("'", '"', "\\", " '"), binding.end()):
        for literal in _literals(text, binding.end(), depth=int(sign.endswith("("))):
            value = literal["literal"]
            is_lookup = text[: literal.start()].rstrip().endswith(("(", "[")) and _LOOKUP.match(value)
            is_long_enough = len(value) >= 3 if is_sure else len(value) >= 6 and " " not in value
            if is_long_enough and not is_lookup and not _PLACEHOLDER.match(value):
                yield literal.span("literal")


def _literals(text: str, start: int, depth: int) -> Iterator[re.Match[str]]:
    """The strings from `start` to the end of the expression, which may be some lines on."""
    for token in _STATEMENT.finditer(text, start, start + _MAX_STATEMENT):
        depth += bool(token["open"]) - bool(token["close"])
        if depth < 0 or (token["end"] and not depth):
            return
        if token["quote"]:
            yield token


def _is_random(word: str) -> bool:
    """A name, or a path, changes between letters and digits or between cases far less often."""
    if _ISSUED.search(word):
        return True
    if _PLAIN_NAME.fullmatch(word):
        return False
    whole = [] if word.islower() or word.isupper() else [word]
    for part in (*whole, *(part for part in re.split("[_/-]", word) if len(part) >= 16)):
        runs = _RUN.findall(part)
        in_words = sum(len(run) for run in runs if len(run) > 3 and run[1:].islower())
        if len(part) < 3.4 * len(runs) and in_words < len(part) / 2:
            return True
        if part.isalnum() and sum(map(str.isdigit, runs)) >= 4:
            return True
    return False
