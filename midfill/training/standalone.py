"""Python functions that could be a whole file: they need only built-ins and the standard library.

In them a line follows from the docstring and the logic, since there is nothing around to copy.
"""

import ast
import builtins
import sys
from collections.abc import Iterator
from copy import copy
from symtable import SymbolTable, symtable

from infill.languages.parsers import TooHard
from infill.syntax.python import parse

_LINES = range(3, 60)
_LOGIC = (ast.For, ast.While, ast.If, ast.IfExp, ast.comprehension, ast.Lambda, ast.BinOp)


def standalone_functions(text: str) -> list[str]:
    """Each with the imports that it needs, and the file's helpers if those stand alone too."""
    try:
        return [*_standalone(text)]
    except (SyntaxError, TooHard, RecursionError):
        return []


def _standalone(text: str) -> Iterator[str]:
    body = parse(text).body
    lines, imports = text.split("\n"), dict(_standard_imports(body))
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    helpers = {node.name: node for node in functions}
    for node in functions:
        if not any(isinstance(part, _LOGIC) for part in ast.walk(node)):
            continue
        parts = [*(helpers[name] for name in sorted(_free(node) & helpers.keys()) if name != node.name), node]
        needed = set[str]().union(*map(_free, parts)) - {part.name for part in parts}
        sources = ["\n".join(lines[part.lineno - 1 : part.end_lineno]) for part in parts]
        if needed <= imports.keys() and sum(source.count("\n") + 1 for source in sources) in _LINES:
            head = "\n".join(sorted(imports[name] for name in needed))
            yield "\n\n\n".join(filter(None, [head, *sources]))


def _standard_imports(body: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each name, and a line that imports it alone."""
    for node in body:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if (package := alias.name.partition(".")[0]) in sys.stdlib_module_names:
                    yield alias.asname or package, ast.unparse(ast.Import([alias]))
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                if (node.module or "").partition(".")[0] in sys.stdlib_module_names:
                    yield alias.asname or alias.name, ast.unparse(ast.ImportFrom(node.module, [alias], 0))


def _free(function: ast.FunctionDef) -> set[str]:
    """The names that it needs from outside. Decorators are left behind, so theirs do not count."""
    bare = copy(function)
    bare.decorator_list = []
    return set(_globals(symtable(ast.unparse(bare), "", "exec"))) - vars(builtins).keys()


def _globals(table: SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced())
    for inner in table.get_children():
        yield from _globals(inner)
