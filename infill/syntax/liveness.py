"""Which values of a Python function are ever read, and which reads have no value."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from infill.syntax.parsers import TooHard

Function = ast.FunctionDef | ast.AsyncFunctionDef
Names = frozenset[str]

BUILT_IN = Names(dir(builtins))
END = "<end>"
"""Is read where the function ends without a `return`, so it is live at the start if that can happen."""
_MOST_STEPS = 5000
"""Each loop around a statement doubles its visits."""
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class _Jumps:
    """What is live where each kind of jump lands."""

    after_loop: Names = frozenset()
    next_round: Names = frozenset()
    handlers: Names = frozenset()


class Liveness:
    """A name is live where some path onwards reads it before binding it. So this walks backwards."""

    def __init__(self, function: Function) -> None:
        self._steps = 0
        self._parts: dict[ast.AST, tuple[Names, Names]] = {}
        self.stores: dict[tuple[ast.AST, str], bool] = {}
        """For each place that binds a name: whether its value can be read."""
        self.at_start = self._block(function.body, Names([END]), _Jumps())

    def _block(self, body: Sequence[ast.stmt], live: Names, jumps: _Jumps) -> Names:
        self._steps += len(body)
        if self._steps > _MOST_STEPS:
            raise TooHard
        for statement in reversed(body):
            live = self._statement(statement, live, jumps) | jumps.handlers
        return live

    def _statement(self, node: ast.stmt, live: Names, jumps: _Jumps) -> Names:
        match node:
            case ast.Return() | ast.Raise():
                return self._step(node, Names())
            case ast.Break():
                return jumps.after_loop
            case ast.Continue():
                return jumps.next_round
            case ast.If():
                either = self._block(node.body, live, jumps) | self._block(node.orelse, live, jumps)
                return self._step(node.test, either)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, live, jumps)
            case ast.With() | ast.AsyncWith():
                live = self._block(node.body, live, jumps)
                for item in reversed(node.items):
                    live = self._step(item, live)
                return live
            case ast.Try() | ast.TryStar():
                return self._try(node, live, jumps)
            case ast.Match():
                cases = (
                    self._step(case.pattern, self._block(case.body, live, jumps) | reads(case.guard))
                    for case in node.cases
                )
                return self._step(node.subject, live.union(*cases))
        return self._step(node, live)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, live: Names, jumps: _Jumps) -> Names:
        endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant)
        done = Names() if endless else self._block(node.orelse, live, jumps)
        # The first round finds what is live at the top, and the second which stores the next round reads.
        top = self._round(node, done, done, replace(jumps, after_loop=live))
        top = self._round(node, done, top, replace(jumps, after_loop=live))
        return top if isinstance(node, ast.While) else self._step(node.iter, top)

    def _round(
        self, node: ast.For | ast.AsyncFor | ast.While, done: Names, top: Names, jumps: _Jumps
    ) -> Names:
        body = self._block(node.body, top, replace(jumps, next_round=top))
        if isinstance(node, ast.While):
            return self._step(node.test, body | done)
        return self._step(node.target, body) | done

    def _try(self, node: ast.Try | ast.TryStar, live: Names, jumps: _Jumps) -> Names:
        last = self._block(node.finalbody, Names(), jumps)
        live = self._block(node.finalbody, live, jumps)
        jumps = replace(jumps, handlers=jumps.handlers | last)
        caught = jumps.handlers.union(
            *(self._block(each.body, live, jumps) - {each.name} | reads(each.type) for each in node.handlers)
        )
        return self._block(node.body, self._block(node.orelse, live, jumps), replace(jumps, handlers=caught))

    def _step(self, node: ast.AST, live: Names) -> Names:
        if node not in self._parts:
            self._parts[node] = reads(node), binds(node)
        read, bound = self._parts[node]
        for name in bound:
            self.stores[node, name] = name in live or self.stores.get((node, name), False)
        return live - bound | read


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
