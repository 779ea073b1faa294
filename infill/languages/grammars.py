"""The tree-sitter grammars and queries, each loaded when it is first needed.

Each grammar has its own wheel, since the bundles are abandoned or download as they run.
"""

import importlib
from functools import cache

import tree_sitter

from engine.errors import MidfillError
from infill.languages.language import FOLDERS, language_named


@cache
def load_grammar(name: str) -> tree_sitter.Language:
    module, _, function = (language_named(name).grammar or f"tree_sitter_{name}.language").partition(".")
    try:
        grammar = tree_sitter.Language(getattr(importlib.import_module(module), function)())
        tree_sitter.Parser(grammar)  # Only a parser checks that the two wheels agree on the ABI.
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        package = module.replace("_", "-")
        raise MidfillError(f"cannot load the {name} grammar ({error}); reinstall {package}") from error
    return grammar


@cache
def load_query(name: str) -> tree_sitter.Query:
    files = (FOLDERS / path for path in language_named(name).queries)
    return tree_sitter.Query(load_grammar(name), "".join(file.read_text(encoding="utf-8") for file in files))


@cache
def built_in(name: str) -> frozenset[str]:
    """The words that need no definition: keywords, and what a program may use without an import."""
    language = language_named(name)
    words = set(language.built_in.split())
    if language.grammar:
        grammar = load_grammar(name)
        # Kind 0 is the end of the input, which tree-sitter calls `end` in every grammar.
        kinds = (kind for kind in range(1, grammar.node_kind_count) if not grammar.node_kind_is_named(kind))
        words |= {grammar.node_kind_for_id(kind) or "" for kind in kinds} - {*language.soft_keywords}
    return frozenset(words)
