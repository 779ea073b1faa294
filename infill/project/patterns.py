"""Lists of patterns in .gitignore's syntax.

No library passes tests/infill/project/test_patterns.py, which holds this module equal to `git check-ignore`.
pathspec differs from git on a third of its lists. dulwich differs on `***`, and hangs on a pattern with many
wildcards, which any cloned repository may hold.
"""

import itertools
import re
from collections.abc import Iterable, Sequence

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_TOKEN = re.compile(r"\*+|\[[!^]?+\]?+(?:\[:[^\]]*:\]|\\.|[^\]\\])*+\]|\\?.", re.DOTALL)
_MEMBER = re.compile(r"\[:([^\]]*):\]|(\\?.)(?:-(\\?.))?", re.DOTALL)
_TRAILING_SPACES = re.compile(r"(\\.)| ++\Z")
_MAX_BRACE_GROUPS = 4


class IgnorePatterns:
    """As in git, the last line that matches decides, and a malformed line matches nothing."""

    def __init__(self, lines: Iterable[str], *, ignore_case: bool = False) -> None:
        flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        self._runs = [
            (excludes, re.compile("|".join(regex for _, regex in run), flags))
            for excludes, run in itertools.groupby(filter(None, map(_rule, lines)), lambda rule: rule[0])
        ][::-1]

    def verdict(self, path: str, *, is_folder: bool) -> bool | None:
        """Whether the list excludes or takes back this very path, or None if it does not speak of it."""
        subject = f"{path}/{'d' if is_folder else 'f'}"
        return next((excludes for excludes, run in self._runs if run.fullmatch(subject)), None)

    def excludes(self, path: str) -> bool:
        """Whether a file is excluded, or a folder above it: nothing is taken back from below one of those."""
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        return any(self.verdict(folder, is_folder=True) for folder in folders) or bool(
            self.verdict(path, is_folder=False)
        )


def _rule(line: str) -> tuple[bool, str] | None:
    """Whether the line excludes, and a regex for a path whose every name ends in "/", then "d" or "f"."""
    line = _TRAILING_SPACES.sub(r"\1", line)
    glob = line.removeprefix("!").removesuffix("/")
    if not glob or line.startswith("#"):
        return None
    tokens = _TOKEN.findall(glob.removeprefix("/"))
    if "/" not in glob:
        tokens = ["**", "/", *tokens]
    names = _split(["/" if token == "\\/" else token for token in tokens], "/")
    if _is_any_folders(names[-1]):
        names.append(["*"])
    try:
        regexes = ["**" if _is_any_folders(name) else _name(name) + "/" for name in names]
    except (KeyError, ValueError):
        return None
    kind = "d" if line.endswith("/") else "[df]"
    return not line.startswith("!"), _around("(?:[^/]++/)", _split(regexes, "**")) + kind


def _is_any_folders(name: list[str]) -> bool:
    return len(name) == 1 and name[0].startswith("**")


def _name(tokens: list[str]) -> str:
    return _around("[^/]", _split(["*" if token[0] == "*" else _character(token) for token in tokens], "*"))


def _around(wildcard: str, pieces: Sequence[list[str]]) -> str:
    """The pieces with any number of `wildcard` between them.

    A middle piece is best matched as early as it can be, so it is never tried again: however many wildcards
    a pattern has, a failing match stays quick.
    """
    first, *others = map("".join, pieces)
    middle = "".join(f"(?>{wildcard}*?{piece})" for piece in others[:-1])
    return f"{first}{middle}{wildcard}*{others[-1]}" if others else first


def _split(items: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for item in items:
        if item == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def _character(token: str) -> str:
    if token in ("[", "\\"):
        raise ValueError("never closed")
    if not token.startswith("["):
        return "[^/]" if token == "?" else re.escape(token[-1])
    negated = token[1] in "!^"
    members = ""
    for name, low, high in _MEMBER.findall(token[1 + negated : -1]):
        members += re.escape(low[-1]) if low else _CLASSES[name]
        if high and high[-1] > low[-1]:
            members += "-" + re.escape(high[-1])
    return f"(?!/)[{'^' if negated else ''}{members}]"


def expand_braces(glob: str) -> list[str]:
    """`*.{a,b}` as `*.a` and `*.b`: editors' settings allow braces, and git does not."""
    group = re.search(r"\{([^{},]*,[^{}]*)\}", glob)
    if not group:
        return [glob]
    head, tail = glob[: group.start()], glob[group.end() :]
    # Each group multiplies the list. Past a few, match more than was asked rather than less.
    choices = group[1].split(",") if glob.count("{") <= _MAX_BRACE_GROUPS else ["*"]
    return [each for choice in choices for each in expand_braces(head + choice + tail)]
