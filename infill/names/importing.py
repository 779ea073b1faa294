"""The import to add for a name that a suggestion uses, its file lacks, and the project imports elsewhere."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from infill.names.undefined import NameCheck
from infill.names.visibility import Visibility
from infill.project import Project
from infill.request import Request, Suggestion
from infill.syntax import Checker, Parsers
from infill.syntax.imports import Import, ImportSyntax, imports_in
from infill.text.languages import detect
from infill.text.plain import BOM, plain

_MOST_NAMES = 3
_MOST_FILES = 12
_HEAD = 8000
"""Characters at the top of a file, where its imports are."""
_PARSERS = Parsers()


class NewImport(NamedTuple):
    offset: int
    """In the request's prefix, above the cursor's line."""
    text: str


def imports_for(request: Request, suggestion: Suggestion, project: Project) -> tuple[NewImport, ...]:
    """In the document's order and its line ends."""
    prefix, path = plain(request.prefix), request.path
    language = detect(request.language, path, prefix[:200])
    syntax = ImportSyntax.of(language)
    if not path or not syntax.preamble:
        return ()
    assert language
    check = NameCheck(Checker(_PARSERS, prefix, plain(request.suffix)[suggestion.covers :], language))
    check, text = check.past_indent(plain(suggestion.text))
    uses = (use for use in check.missing(text) if syntax.style != "quoted" or use.follower == ".")
    # `request` in one function is no reason to import `request` for the next.
    names = dict.fromkeys(use.name for use in uses if check.visibility(use.name) is not Visibility.FOREIGN)
    above = prefix[: prefix.rfind("\n") + 1]
    present = [*imports_in(prefix[:_HEAD], language)]
    lacking = [name for name in names if all(each.binds != name for each in present)][:_MOST_NAMES]
    found = filter(None, (_usual_import(name, path, language, project) for name in lacking))
    places = filter(None, (_placed(each, above, language) for each in found))
    return tuple(_as_saved(each, above, request.prefix) for each in sorted(places))


def _usual_import(name: str, path: str, language: str, project: Project) -> Import | None:
    found = [
        moved
        for other, text in project.files_with([name], path, language, _MOST_FILES)
        for each in imports_in(text[:_HEAD], language)
        if each.binds == name
        and not each.statement[0][0].isspace()
        and (moved := _moved(each, other, path, language))
    ]
    counts = Counter((each.source, each.name) for each in found)
    # What is imported as a type alone cannot be called, so the other kind is the safer.
    return max(found, key=lambda each: (counts[each.source, each.name], not _is_type(each)), default=None)


def _moved(found: Import, origin: str, path: str, language: str) -> Import | None:
    """As the file at `path` has to spell it. None if it would import itself."""
    dotted = ImportSyntax.of(language).style == "dotted"
    own, source = os.path.splitext(path)[0], found.source  # noqa: PTH122
    if not source.startswith("."):
        module = PurePath(*(source or found.name).split("."))
        return None if dotted and source and PurePath(own).match(str(module)) else found
    if not PurePath(path).is_absolute():
        return None
    if dotted:
        dots = len(source) - len(source.lstrip("."))
        source = "../" * (dots - 1) + source[dots:].replace(".", "/")
    target = os.path.normpath(PurePath(origin).parent / source)
    if own in (target, os.path.splitext(target)[0]):  # noqa: PTH122
        return None
    parts = PurePath(os.path.relpath(target, PurePath(path).parent)).parts
    if dotted:
        return found._replace(source="." * (parts.count("..") + 1) + ".".join(parts[parts.count("..") :]))
    return found._replace(source="/".join(parts if parts[:1] == ("..",) else (".", *parts)))


def _is_type(found: Import) -> bool:
    text, start = found.statement.string, found.span[0]
    return found.statement[0].startswith("import type ") or text.endswith("type ", 0, start)


def _placed(new: Import, above: str, language: str) -> NewImport | None:
    syntax = ImportSyntax.of(language)
    present = [each for each in imports_in(above[:_HEAD], language) if not each.statement[0][0].isspace()]
    # One that runs on to the cursor's line is not finished.
    present = [each for each in present if each.statement.end() < len(above)]
    entry = new.name + (f" as {new.alias}" if new.alias else "")
    for old in reversed(present) if new.form == "member" else ():
        alike = (old.form, old.source, _is_type(old)) == ("member", new.source, _is_type(new))
        if alike and not old.alias and not new.alias and "\n" not in old.statement[0]:
            return NewImport(old.span[1], f", {entry}")
    if syntax.style == "quoted":
        entry = f'{new.alias} "{new.name}"'.lstrip()
        if block := [*_neighbours(present, new)]:
            later = next((old for old in block if old.name > new.name), None)
            at = above.rfind("\n", 0, later.span[0]) if later else above.find("\n", block[-1].span[1])
            return NewImport(at + 1, f"\t{entry}\n")
    statement = _spelled(new, entry, syntax)
    if present:
        return NewImport(above.index("\n", present[-1].statement.end() - 1) + 1, f"{statement}\n")
    preamble = re.match(syntax.preamble, above, re.MULTILINE)
    if not preamble:
        return None
    return NewImport(preamble.end(), f"\n{statement}\n" if syntax.style == "quoted" else f"{statement}\n")


def _neighbours(present: list[Import], new: Import) -> Iterator[Import]:
    """The entries of Go's import block that a new one goes among: the standard library's, or the others."""
    block = [each for each in present if "(\n" in each.statement[0]]
    yield from [each for each in block if ("." in each.name) == ("." in new.name)] or block


def _spelled(new: Import, entry: str, syntax: ImportSyntax) -> str:
    if syntax.style == "quoted":
        return f"import {entry}"
    if syntax.style == "dotted":
        return f"from {new.source} import {entry}" if new.source else f"import {entry}"
    model = new.statement[0]
    source = f"'{new.source}'" if "'" in model else f'"{new.source}"'
    end = ";" * model.endswith(";")
    names = f"{{ {entry} }}" if new.form == "member" else entry
    if not model.startswith("import"):
        return f"const {names.replace(' as ', ': ')} = require({source}){end}"
    return f"import {'type ' * _is_type(new)}{names} from {source}{end}"


def _as_saved(insertion: NewImport, above: str, prefix: str) -> NewImport:
    """From plain text to the document's own line ends and byte-order mark."""
    row = above.count("\n", 0, insertion.offset)
    column = insertion.offset - above.rfind("\n", 0, insertion.offset) - 1
    ends = [*re.finditer(r"\r\n?|\n", prefix[: 2 * insertion.offset + _HEAD])]
    start = ends[row - 1].end() if row else len(BOM) * prefix.startswith(BOM)
    return NewImport(start + column, insertion.text.replace("\n", ends[0][0] if ends else "\n"))
