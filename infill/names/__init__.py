"""Which names exist at a cursor: in scope, in the project, or on the list of the language's own server."""

from infill.names.importing import Insertion, imports_for
from infill.names.undefined import NameCheck, Undefined

Scope = NameCheck

__all__ = ["Insertion", "NameCheck", "Scope", "Undefined", "imports_for"]
