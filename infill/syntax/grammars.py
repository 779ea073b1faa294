"""The tree-sitter grammars, each imported from its own wheel when it is first needed."""

import importlib
from functools import cache

from tree_sitter import Language, Parser

from engine.errors import MidfillError

_IRREGULAR = {
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "csharp": ("tree_sitter_c_sharp", "language"),
    "xml": ("tree_sitter_xml", "language_xml"),
    # Vue's grammar has no maintained wheel, and its templates are HTML.
    "vue": ("tree_sitter_html", "language"),
    "php": ("tree_sitter_php", "language_php"),
}


@cache
def load_grammar(name: str) -> Language:
    """The grammar of one of `infill.text.languages.NAMES`."""
    module, function = _IRREGULAR.get(name, (f"tree_sitter_{name}", "language"))
    try:
        grammar = Language(getattr(importlib.import_module(module), function)())
        Parser(grammar)  # Only a parser checks that the two wheels agree on the ABI.
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        package = module.replace("_", "-")
        raise MidfillError(f"cannot load the {name} grammar ({error}); reinstall {package}") from error
    return grammar
