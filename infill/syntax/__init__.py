"""Does a text parse where it would be put? Offsets count characters, and lines end in a line feed."""

from infill.syntax.checker import Checker
from infill.syntax.grammars import load_grammar
from infill.syntax.parsers import Parsers
from infill.syntax.verdict import Verdict

__all__ = ["Checker", "Parsers", "Verdict", "load_grammar"]
