"""Does a text parse where it would be put? Offsets count characters, and lines end in a line feed."""

from infill.languages.grammars import load_grammar
from infill.languages.parsers import Parsers
from infill.syntax.checker import Checker
from infill.syntax.validity import Validity

__all__ = ["Checker", "Parsers", "Validity", "load_grammar"]
