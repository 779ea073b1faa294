"""Which names exist at a cursor: in scope, in the project, or on the list of the language's own server."""

from infill.names.importing import NewImport, imports_for
from infill.names.undefined import NameCheck, Undefined

__all__ = ["NameCheck", "NewImport", "Undefined", "imports_for"]
