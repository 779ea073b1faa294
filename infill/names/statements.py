"""Import statements, finished or not."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

SCRIPTS = ("javascript", "typescript", "tsx")

Form = Literal["module", "member", "default", "namespace", "line"]

_STATEMENTS = {
    "python": r"^[ \t]*(?:from +(?P<source>[\w.]+) +)?import +(?P<names>\([^)]*\)?|[^\n#;]*)",
    "javascript": r"""^import +(?:type +(?=[\w{]))?(?P<names>(?:\{[^}]*\}?|[\w$*, ])*?)"""
    r"""(?: *from *["'](?P<source>[^"'\n]*)["']?;?| *$)"""
    r"""|^(?:const|let|var) +(?P<required>[\w$]+|\{[^}]*\}) *= *require\(["'](?P<module>[^"'\n]*)["']\);?$""",
    "go": r"^import *(?P<names>\([^)]*\)?|.*)",
    "rust": r"^(?:pub\S* )?use +(?P<source>(?:\w+::)*+)(?P<names>\{[^;]*|[^;\n]*);?",
}
_LINE = r"^(?P<names>(?:import|use|using|require\w*|# *include) *[ <\"'(][^;\n]+)"
_ENTRIES = {
    "python": r"(?P<name>[\w.]+)(?: +as +(?P<alias>\w+))?|#.*",
    "javascript": r"(?:type +)?(?P<name>[\w$*]+)(?:(?: +as|:) +(?P<alias>[\w$]+))?|//.*",
    "go": r"""(?:(?P<alias>[\w.]+) +)?"(?P<name>[^"\n]+)"?|//.*""",
    "rust": r"(?P<name>\w++(?:::\w+)*+)(?!::)(?: +as +(?P<alias>\w+))?|//.*",
}


class Import(NamedTuple):
    """One imported name."""

    source: str
    """Where a member comes from."""
    name: str
    alias: str
    form: Form
    span: tuple[int, int]
    statement: re.Match[str]

    @property
    def binds(self) -> str:
        if self.alias or self.form != "module":
            return self.alias or self.name.rpartition("::")[2]
        if '"' in self.statement[0]:
            # A Go package is named after its path's last part that is no version.
            return re.sub(r"[/.]v\d+$", "", self.name).rpartition("/")[2].removeprefix("go-")
        return self.name.partition(".")[0]


def imports_in(text: str, language: str | None) -> Iterator[Import]:
    family = "javascript" if language in SCRIPTS else language or ""
    for statement in re.finditer(_STATEMENTS.get(family, _LINE), text, re.MULTILINE):
        parts = statement.groupdict()
        start, end = statement.span("required" if parts.get("required") else "names")
        source = parts.get("source") or parts.get("module") or ""
        if family not in _ENTRIES:
            yield Import("", text[start:end].strip(), "", "line", (start, end), statement)
            continue
        for entry in re.compile(_ENTRIES[family]).finditer(text, start, end):
            form: Form = "member" if source or family == "rust" else "module"
            if family == "javascript":
                braced = "{" in text[start : entry.start()]
                form = "member" if braced else "namespace" if entry["name"] == "*" else "default"
            if entry["name"]:
                yield Import(source, entry["name"], entry["alias"] or "", form, entry.span("name"), statement)


def repeated_import(prefix: str, fill: str, suffix: str, language: str | None) -> int | None:
    """Where the fill imports what the file imports already."""
    found = [*imports_in(prefix + fill + suffix, language)]
    for new in found:
        if new.span[1] <= len(prefix) or new.span[0] >= len(prefix + fill):
            continue
        # An import inside a function or a condition serves only that.
        others = (old for old in found if old is not new and _serves(old, new))
        if any(_is_same(old, new, language) for old in others):
            return max(0, new.span[0] - len(prefix))
    return None


def _serves(old: Import, new: Import) -> bool:
    return old.statement is new.statement or not old.statement[0][0].isspace()


def _is_same(old: Import, new: Import, language: str | None) -> bool:
    if new.form == "module" or new.form == "line" or language == "rust":
        return (old.source, old.name, old.form) == (new.source, new.name, new.form) and new.name != "self"
    return old.binds == new.binds != "*" or (old.source, old.name) == (new.source, new.name) != ("", "*")
