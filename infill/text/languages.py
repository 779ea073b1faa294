"""Which grammar a document is written in, from its language id, its name or its shebang."""

import re
from difflib import get_close_matches

from infill.languages.language import language_named, languages
from infill.text.plain import without_bom

_LANGUAGES = languages().values()
NAMES = tuple(each.name for each in _LANGUAGES if each.grammar)
"""Those with a grammar. In Markdown, only fenced code is parsed."""

_BY_NAME = {alias: each.name for each in _LANGUAGES for alias in (each.name, *each.aliases)}
_BY_EXTENSION = {extension: each.name for each in _LANGUAGES for extension in each.extensions}
_BY_FILE_NAME = {name: each.name for each in _LANGUAGES for name in each.file_names}
_DIALECTS = {dialect for each in _LANGUAGES for dialect in each.other_dialects}


def detect(language: str | None, path: str | None, text: str) -> str | None:
    """One of `NAMES` or "markdown"; or None, if no grammar reads any of the document."""
    given = (language or "").strip().lower()
    if given in _DIALECTS:
        return None
    return _BY_NAME.get(given) or from_path(path or "") or _from_shebang(text)


def from_path(path: str) -> str | None:
    """The language that a path's or a URI's last part stands for."""
    name = re.split(r"[/\\]", path)[-1].lower()
    _, dot, extension = name.rpartition(".")
    return _BY_FILE_NAME.get(name) or (_BY_EXTENSION.get(extension) if dot else None)


def is_source(path: str) -> bool:
    """Whether a file holds a program, and not data, settings, markup or prose."""
    name = from_path(path)
    return name is not None and language_named(name).kind in ("program", "component")


def near_miss(language: str) -> str | None:
    """The language that an unknown name seems to be a slip for."""
    given = language.strip().lower()
    if given in _BY_NAME or given in _DIALECTS:
        return None
    close = get_close_matches(given, _BY_NAME, n=1, cutoff=0.75)
    return _BY_NAME[close[0]] if close else None


def _from_shebang(text: str) -> str | None:
    shebang = re.match(r"#!([^\r\n]*)", without_bom(text[:256]))
    for word in shebang[1].split() if shebang else ():
        program = word.rpartition("/")[2]
        if program != "env" and not word.startswith("-") and "=" not in word:
            return _BY_NAME.get(program.rstrip("0123456789."))
    return None
