"""Lints a fill together with the Python function that it stands in."""

import ast
import re
from collections import Counter

from infill.syntax.lexing import CLOSING_LINE, code_only, depth, indentation
from infill.syntax.lint import faults
from infill.syntax.liveness import Function, Names
from infill.syntax.parsers import TooHard
from infill.syntax.python import DEFINITION, parse

_LINE = re.compile(r"[^\n]*\S[^\n]*")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_LONGEST = 3000
"""Characters of code. A longer function takes too long, and one line changes little in it."""


class LintSite:
    """`elsewhere` is more text in which a name may have been defined."""

    def __init__(self, before: str, after: str, elsewhere: str = "") -> None:
        self._around: tuple[str, str] | None = None
        above, below = code_only(before, "python"), code_only(after, "python")
        headers = _headers(above)
        first = next((at for at, line in enumerate(headers) if DEFINITION.match(line[0])), None)
        if first is None:
            return
        start, level = headers[first].start(), depth(headers[first][0])
        later = _LINE.finditer(below, below.find("\n") + 1)
        outside = (line for line in later if depth(line[0]) <= level and not CLOSING_LINE.match(line[0]))
        stop = next((line.start() for line in outside), len(after))
        if len("".join((above[start:] + below[:stop]).split())) <= _LONGEST:
            nesting = "".join(f"{indentation(line[0])}if 1:\n" for line in headers[:first])
            self._around = nesting + before[start:], after[:stop]
            self._known = Names(_NAME.findall(f"{above[:start]} {below[stop:]} {elsewhere}"))

    def faults(self, fill: str) -> Counter[str]:
        """Of the whole function, so some may have nothing to do with the fill. None if it does not parse."""
        found = Counter[str]()
        if not self._around:
            return found
        try:
            pending: list[ast.stmt] = parse(fill.join(self._around)).body
            known = self._known | {node.name for node in pending if isinstance(node, Function)}
            for node in pending:
                if isinstance(node, Function):
                    found += faults(node, known)
                elif isinstance(node, ast.If):
                    pending += node.body
        except (SyntaxError, TooHard, RecursionError):
            return Counter()
        return found


def _headers(code: str) -> list[re.Match[str]]:
    """The last line and those that it is nested in, the outermost first."""
    found: list[re.Match[str]] = []
    for line in reversed([*_LINE.finditer(code)]):
        if not CLOSING_LINE.match(line[0]) and (not found or depth(line[0]) < depth(found[-1][0])):
            found.append(line)
            if not depth(line[0]):
                break
    return found[::-1]
