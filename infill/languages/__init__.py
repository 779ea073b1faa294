"""What Midfill knows of each language, and one interpreter of it that knows no language.

A language is a folder here. Its `language.toml` holds plain data (`language.py` explains each key), and its
tree-sitter queries say what the names in a file are (`README.md` explains each capture).
"""

from infill.languages.analysis import Analysis, analyse
from infill.languages.calls import Argument, Call, Parameter, Signature
from infill.languages.language import Language, Table, language_named
from infill.languages.lexer import Bracketed
from infill.languages.symbols import Binding, Occurrence, Offsets, Scope

__all__ = [
    "Analysis",
    "Argument",
    "Binding",
    "Bracketed",
    "Call",
    "Language",
    "Occurrence",
    "Offsets",
    "Parameter",
    "Scope",
    "Signature",
    "Table",
    "analyse",
    "language_named",
]
