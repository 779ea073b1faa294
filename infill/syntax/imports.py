"""Import statements, finished or not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from infill.languages import Table

Form = Literal["module", "member", "default", "namespace", "line"]


@dataclass(frozen=True)
class ImportSyntax(Table):
    key = "imports"

    start: str = r"(?:import|use|using|require|#include)\s"
    """Matches the first line of an import, or of a package clause."""
    statement: str = r"^(?P<names>(?:import|use|using|require\w*|# *include) *[ <\"'(][^;\n]+)"
    """With the groups `names` and `source`; or for a call, `required` and `module`."""
    entry: str = ""
    """One of the names, with the groups `name` and `alias`."""
    style: Literal["dotted", "braced", "quoted", "paths"] | None = None
    """As in `from a.b import c`, `import { c } from "./b"`, `import "a/b"` or `use a::b::c`."""
    preamble: str = ""
    """Matches what comes before a file's first import. Only with this are imports added."""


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
    syntax = ImportSyntax.of(language)
    for statement in re.finditer(syntax.statement, text, re.MULTILINE):
        parts = statement.groupdict()
        start, end = statement.span("required" if parts.get("required") else "names")
        source = parts.get("source") or parts.get("module") or ""
        if not syntax.entry:
            yield Import("", text[start:end].strip(), "", "line", (start, end), statement)
            continue
        for entry in re.compile(syntax.entry).finditer(text, start, end):
            form: Form = "member" if source or syntax.style == "paths" else "module"
            if syntax.style == "braced":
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
    if new.form == "module" or new.form == "line" or ImportSyntax.of(language).style == "paths":
        return (old.source, old.name, old.form) == (new.source, new.name, new.form) and new.name != "self"
    return old.binds == new.binds != "*" or (old.source, old.name) == (new.source, new.name) != ("", "*")
