"""The faults that a linter would find in a Python function. Real code seldom has them; a wrong fill often."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from infill.syntax.liveness import BUILT_IN, END, Function, Liveness, Names, binds, reads

_LEAVES = ast.Return | ast.Raise | ast.Break | ast.Continue
_ACTS = ast.Call | ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr
_PURE = re.compile("abs|all|any|dict|float|int|len|list|max|min|range|set|sorted|str|sum|tuple")
_IDLE_ON_ITSELF = ast.Sub | ast.Div | ast.FloorDiv | ast.Mod
_SAYS_IT_RETURNS = re.compile(r"(?i)\breturns?\b|>>> .*\n *[^>\s]")


def faults(function: Function, known: Names) -> Counter[str]:
    """How often it has each. `known` are the names that exist outside it."""
    nodes, flow = [*_own(function)], Liveness(function)
    known |= _parameters(function) | {function.name}
    found = Counter(_of_flow(function, nodes, flow, known))
    found.update(_of_recursion(function, nodes))
    for node in (function, *nodes):
        found.update(_of_node(node))
        if isinstance(node, ast.For | ast.While):
            found.update(_of_loop(node))
        elif isinstance(node, Function) and node is not function:
            # What it reads from outside has been counted as read here.
            found += faults(node, reads(node))
    return found


def _own(node: ast.AST) -> Iterator[ast.AST]:
    """All below it, but not what is inside other definitions."""
    pending = [*ast.iter_child_nodes(node)]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, Function | ast.ClassDef):
            pending += ast.iter_child_nodes(node)


def _parameters(function: Function) -> Names:
    return Names(node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg))


def _is_method(function: Function) -> bool:
    return any(first.arg in ("self", "cls") for first in function.args.args[:1])


def _of_flow(function: Function, nodes: list[ast.AST], flow: Liveness, known: Names) -> Iterator[str]:
    shared = {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    # These may be read at any later time.
    shared.update(*(reads(node) for node in nodes if isinstance(node, Function | ast.Lambda | ast.ClassDef)))
    local, parameters = {name for _, name in flow.stores}, _parameters(function)
    for name in flow.at_start - parameters - {END}:
        if name in local and name not in shared:
            yield "read before it is set"
        elif name not in local and name not in known and name not in BUILT_IN and name[0].islower():
            yield "undefined name"
    if not _is_method(function):  # a method's parameters are often dictated
        yield from ("unused parameter" for name in parameters - flow.at_start if name[0] != "_")
    unused = {place for place, _ in flow.stores} - {
        place for (place, name), read in flow.stores.items() if read or name in shared or name[0] == "_"
    }
    yield from ("unused value" for _ in unused)
    if END in flow.at_start and _promises_a_value(function, nodes):
        yield "falls off the end"


def _promises_a_value(function: Function, nodes: list[ast.AST]) -> bool:
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
        return False
    if function.returns:
        return not re.search("None|Optional|NoReturn|Any", ast.unparse(function.returns))
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    return returns or bool(_SAYS_IT_RETURNS.search(ast.get_docstring(function, clean=False) or ""))


def _of_node(node: ast.AST) -> Iterator[str]:
    if _is_idle(node):
        yield "no effect"
    if not isinstance(node, ast.stmt):
        return
    for body in (getattr(node, "body", ()), getattr(node, "orelse", ())):
        for first, second in pairwise(body):
            if _leaves(first):
                yield "unreachable"
            elif _same(first, second) or (isinstance(first, ast.If) and _redoes(first, second)):
                yield "repeats itself"
    if isinstance(node, ast.If):
        inner = [each for each in (node.body[0], *node.orelse[:1]) if isinstance(each, ast.If)]
        alike = len(node.body) == len(node.orelse) == 1 and _same(node.body[0], node.orelse[0])
        if alike or any(_same(node.test, each.test) for each in inner):
            yield "repeats itself"


def _is_idle(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant(value)):
            return not isinstance(value, str) and value is not ...
        case ast.Expr(ast.Call(ast.Name(name))):
            return bool(_PURE.fullmatch(name))
        case ast.Expr(expression):
            return not any(isinstance(part, _ACTS) for part in ast.walk(expression))
        case ast.Compare(ast.Constant(), _, [ast.Constant()]) | ast.If(ast.Constant()):
            return True
        case ast.BinOp(left, operator, right):
            return isinstance(operator, _IDLE_ON_ITSELF) and _same(left, right)
        case (
            ast.Assign([left], right)
            | ast.Compare(left, _, [right])
            | ast.BoolOp(_, [left, *_, right])
            | ast.IfExp(_, left, right)
        ):
            return _same(left, right)
    return False


def _redoes(guard: ast.If, following: ast.stmt) -> bool:
    """Whether it asks again what a guard has settled, or does the same as the guard."""
    if not _leaves(guard.body[-1]):
        return False
    if isinstance(following, ast.If):
        return _same(guard.test, following.test)
    return _same(guard.body[0], following)


def _of_loop(loop: ast.For | ast.While) -> Iterator[str]:
    inside = [node for statement in loop.body for node in ast.walk(statement)]
    changed = Names().union(*map(binds, loop.body), *map(_may_change, inside))
    if isinstance(loop, ast.For):
        own = binds(loop.target) - {"_"}
        changed |= own
        rebound = (binds(node.target) for node in inside if isinstance(node, ast.For | ast.AugAssign))
        if own & reads(loop.iter).union(*rebound):
            yield "loop variable in use"
    elif not _depends(loop.test, changed) and not any(isinstance(n, _LEAVES | ast.Yield) for n in inside):
        yield "endless loop"
    if _leaves(loop.body[-1]) and not any(isinstance(node, ast.Continue) for node in inside):
        yield "unreachable"
    for node in loop.body:
        if isinstance(node, ast.If) and not _depends(node.test, changed):
            yield "fixed condition"


def _of_recursion(function: Function, nodes: list[ast.AST]) -> Iterator[str]:
    """A call to itself with no condition on the way, or with the same arguments."""
    calls = (node for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name))
    own = [[*map(ast.unparse, call.args)] for call in calls if ast.unparse(call.func) == function.name]
    if own and not _is_method(function):
        guarded = any(isinstance(node, ast.If | ast.IfExp | ast.For | ast.comprehension) for node in nodes)
        if not guarded or [each.arg for each in function.args.args] in own:
            yield "endless recursion"


def _may_change(node: ast.AST) -> Names:
    match node:
        case ast.Subscript(value, ctx=ast.Store() | ast.Del()) | ast.Attribute(value, ctx=ast.Store()):
            return reads(value)
        case ast.Call(ast.Name(name)) if _PURE.fullmatch(name):
            return Names()
        case ast.Call():
            return reads(node)
    return Names()


def _depends(test: ast.expr, changed: Names) -> bool:
    return bool((reads(test) | binds(test)) & changed)


def _leaves(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return bool(node.orelse) and _leaves(node.body[-1]) and _leaves(node.orelse[-1])
    return isinstance(node, _LEAVES)


def _same(a: object, b: object) -> bool:
    """Whether they are the same code, be it read or written to."""
    if type(a) is not type(b):
        return isinstance(a, ast.expr_context)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, ast.AST):
        return all(_same(getattr(a, name, None), getattr(b, name, None)) for name in a._fields)
    return a == b
