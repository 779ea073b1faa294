"""Which grammar a document is written in, from its language id, its name or its shebang."""

import re
from difflib import get_close_matches

from infill.text.plain import without_bom

# Canonical name -> (other names, LSP ids and Neovim filetypes; extensions).
_LANGUAGES = {
    "python": ("py python3", "py pyi pyw"),
    "javascript": ("js jsx javascriptreact javascript.jsx node nodejs", "js jsx mjs cjs"),
    "typescript": ("ts", "ts mts cts"),
    "tsx": ("typescriptreact typescript.tsx", "tsx"),
    "go": ("golang", "go"),
    "rust": ("rs", "rs"),
    "java": ("", "java"),
    "c": ("", "c"),
    # A ".h" file may be either; the C++ grammar reads nearly all C, and not the other way round.
    "cpp": ("c++ cxx cc", "cpp cc cxx c++ h hpp hh hxx h++ ipp tpp"),
    "csharp": ("c# cs c_sharp c-sharp", "cs csx"),
    "ruby": ("rb", "rb rake gemspec ru"),
    "php": ("", "php phtml"),
    "lua": ("luajit", "lua rockspec"),
    "bash": ("sh shell shellscript dash", "sh bash"),
    "json": ("", "json"),
    "html": ("", "html htm"),
    "xml": ("xsl xslt xsd svg xhtml", "xml xsd xsl xslt svg xhtml csproj plist"),
    "css": ("", "css"),
    "yaml": ("yml dockercompose yaml.docker-compose yaml.ansible github-actions-workflow", "yaml yml"),
    "toml": ("", "toml"),
    "sql": ("mysql postgres postgresql plsql sqlite", "sql"),
    "vue": ("", "vue"),
    "svelte": ("", "svelte"),
    "markdown": ("md quarto rmd", "md markdown qmd rmd"),
}
NAMES = tuple(name for name in _LANGUAGES if name != "markdown")
"""Those with a grammar. In Markdown, only fenced code is parsed."""
_NO_PROGRAMS = ("json", "html", "xml", "css", "yaml", "toml", "sql", "markdown")

_BY_NAME = {alias: name for name, (aliases, _) in _LANGUAGES.items() for alias in (name, *aliases.split())}
_BY_EXTENSION = {ending: name for name, (_, endings) in _LANGUAGES.items() for ending in endings.split()}
_BY_FILE_NAME = {
    "gemfile": "ruby",
    "rakefile": "ruby",
    ".bashrc": "bash",
    ".bash_profile": "bash",
    ".profile": "bash",
}
# Dialects saved under a supported extension, whose good code that extension's grammar would refuse.
_DIALECTS = frozenset(
    {"jsonc", "json5", "jsonl", "zsh", "fish", "objective-c", "objective-cpp", "objc", "objcpp"}
    | {"scss", "less", "postcss", "tailwindcss", "helm", "jinja", "jinja-sql", "jinja-yaml"}
)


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
    return from_path(path) not in (None, *_NO_PROGRAMS)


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
