"""The names that a piece of Python reads from the scope around it, and those that it binds there."""

import ast
import builtins
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Names = frozenset[str]

BUILT_IN = Names(dir(builtins))
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def reads(node: ast.AST | None) -> Names:
    """The names that it takes from the scope that it stands in."""
    return Names(_reads(node)) if node else Names()


def _reads(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        if not isinstance(node.ctx, ast.Store):
            yield node.id
        return
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield node.target.id
    inner = (name for child in ast.iter_child_nodes(node) for name in _reads(child))
    if isinstance(node, _COMPREHENSIONS):
        yield from _reads(node.generators[0].iter)
        yield from Names(inner).difference(*map(binds, ast.iter_child_nodes(node)))
    elif isinstance(node, Function | ast.Lambda | ast.ClassDef):
        own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
        parts = [*ast.iter_child_nodes(node)]
        shared = {name for each in parts if isinstance(each, ast.Nonlocal) for name in each.names}
        own |= Names().union(*map(binds, parts)) - shared
        yield from Names(inner) - own - binds(node) | shared
    else:
        yield from inner


def binds(node: ast.AST) -> Names:
    """The names that it gives a value in the scope that it stands in."""
    return Names(_binds(node))


def _binds(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Lambda() | ast.AnnAssign(value=None):
            pass
        case _ if not isinstance(node, _COMPREHENSIONS):
            if isinstance(node, ast.MatchMapping) and node.rest:
                yield node.rest
            if isinstance(node, ast.MatchAs | ast.MatchStar | ast.ExceptHandler) and node.name:
                yield node.name
            for child in ast.iter_child_nodes(node):
                yield from _binds(child)
