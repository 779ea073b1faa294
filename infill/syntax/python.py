"""Python's own parser as the judge, since tree-sitter lets wrong indentation and broken lines pass.

It is given a skeleton: the statement at the cursor, the headers around it, and the rest of the function.
So an error elsewhere does not blind it, and its work does not grow with the file.
"""

import ast
import codeop
import re
import warnings
from bisect import bisect_left
from functools import cached_property, lru_cache

from infill.languages.parsers import TooHard
from infill.syntax.lexing import code_only, depth, has_code, indentation
from infill.syntax.validity import INCOMPLETE, SEEMS_VALID, VALID, Validity

_FILE = "<midfill>"
_ALLOW_INCOMPLETE: int = codeop.PyCF_ALLOW_INCOMPLETE_INPUT  # type: ignore[attr-defined]
_LINE_STRUCTURE = re.compile(r"\\\n|[][(){}\n]")
_NEVER_IN_BRACKETS = re.compile(r"[ \t]*(?:def|class|import|return|raise|try|while|with|assert|pass)\b")
_ENOUGH = 500
_TOP_LEVEL = re.compile(r"\n(?!elif|else|except|finally)[A-Za-z_]")
_CLAUSE = re.compile(r"[ \t]*(?:elif|else|except|finally)\b")
DEFINITION = re.compile(r"[ \t]*(?:async[ \t]+)?def\b")
_NO_CODE = re.compile(r"[ \t\f]*(?:#[^\n]*)?(?:\n|\Z)")
_STRUCTURAL = re.compile(r"unmatched|does not match|triple-quoted|'except' or 'finally'")
_COMPOUND = re.compile(r"\s*(?:if|elif|else|for|while|try|except|finally|async|@|case\b.*:)(?:\b|(?<=[@:]))")
_TOKEN = re.compile(r"""[\w.]+(?:(?<=[eE])[-+]\d+)?["']*|[-+*/%&|^<>=!:@~]+|\S""")


class PythonCheck:
    def __init__(self, prefix: str, suffix: str) -> None:
        self._head, self._level = _skeleton(prefix)
        self._suffix = suffix

    def check(self, text: str, covers: int) -> Validity | None:
        """None if Python's parser does not get as far as the cursor."""
        written = self._head + text
        error = self._error_with(text, covers)
        if not error:
            return VALID
        if not _can_go_on(written):
            if not _can_go_on(re.sub(r"(?:\w{1,80}|[-+*/%&|^<>=!.]{1,3})\Z", "", self._head)):
                return None
            return Validity("invalid", _first_error(self._head, text))
        rest_of_line = self._suffix[covers:].partition("\n")[0]
        if has_code(rest_of_line, "python") and not _can_go_on(written + rest_of_line.rstrip(" \\")):
            if not self._was_wrong_further_on(written, rest_of_line):
                closed = rest_of_line.lstrip()[0] in ")]}" and text.rstrip().endswith(
                    rest_of_line.lstrip()[0]
                )
                return Validity("invalid", len(text.rstrip()) - 1 if closed else len(text))
            return INCOMPLETE
        if has_code(rest_of_line, "python") and _fails_within_last_line(written + rest_of_line):
            return Validity("invalid", len(text))
        if self._old_error:
            return SEEMS_VALID if self._is_old_and_unrelated(error, text, covers) else INCOMPLETE
        if not text.strip() or _parse_error(written + rest_of_line):
            return INCOMPLETE
        # A finished statement that cuts off the lines below, by its indentation or from their `if`.
        last_line = text.rstrip().rpartition("\n")[2]
        return Validity("invalid", len(text.rstrip()) - len(last_line.lstrip()))

    def _was_wrong_further_on(self, written: str, rest: str) -> bool:
        """Whether the line goes wrong in the same later phrase with the text as without it."""
        at = _first_error(written, rest)
        whole = self._suffix.startswith(rest) and not _can_go_on(self._head + rest)
        return whole and bool(re.search("[,;)]", rest[:at])) and at == _first_error(self._head, rest)

    @cached_property
    def _old_error(self) -> SyntaxError | None:
        return self._error_with("", 0)

    def _error_with(self, text: str, covers: int) -> SyntaxError | None:
        written, rest = self._head + text, self._suffix[covers:]
        own_lines = written[self._head.rfind("\n") + 1 :].split("\n")
        level = min([self._level, *(depth(line) for line in own_lines if line.strip())])
        # A long script may have no definition, but any statement at the top level ends a sound part.
        statement = _TOP_LEVEL.search(rest, _ENOUGH)
        script = statement and not re.search(r"\n\s*(?:def|class) ", rest[: statement.start()])
        if statement and script and not _parse_error(f"{written}{rest[: statement.start()]}\n"):
            return None
        # The next definition ends the part that the text can affect, unless it lies in a string or a `try`.
        for reach in () if _has_lone_quotes(written + rest) else dict.fromkeys((level, 0)):
            following = re.search(rf"\n([ \t]{{0,{reach}}})(?:def |class |async def )", rest)
            if not following:
                break
            source = f"{written}{rest[: following.start()]}\n{following[1]}def _(): 0\n"
            error = _parse_error(source)
            if not error or ((error.lineno or 0) < source.count("\n") and "triple-quoted" not in error.msg):
                return error
        return _parse_error(written + rest)

    def _is_old_and_unrelated(self, error: SyntaxError, text: str, covers: int) -> bool:
        """Whether the error is one further down that nothing at the cursor could have mended."""
        old = self._old_error
        assert old
        line = (error.lineno or 0) - text.count("\n")
        below = line - self._head.count("\n") - 1
        if (line, error.offset) != (old.lineno, old.offset) or below < 1:
            return False
        if _has_lone_quotes(self._head + text) or _has_lone_quotes(self._suffix):
            return False
        lines = self._suffix.split("\n", below + 1)
        if isinstance(error, IndentationError) or _STRUCTURAL.search(error.msg) or below >= len(lines):
            return False
        if _CLAUSE.match(lines[below]):
            return False
        # The error may hide another, so all that comes before its line must hold together.
        ahead = self._head + text + "\n".join(lines[:below])[covers:] + "\n"
        return _can_go_on(f"{ahead}{indentation(lines[below])}pass;")


def _first_error(head: str, text: str) -> int:
    tokens = list(_TOKEN.finditer(text))
    first = bisect_left(tokens, True, key=lambda token: not _can_go_on(head + text[: token.end()]))
    return tokens[min(first, len(tokens) - 1)].start() if tokens else 0


def _fails_within_last_line(source: str) -> bool:
    """`_can_go_on` overlooks an error that the parser names after reading to the end, as in `(a if b)`."""
    error = _parse_error(source + "\n")
    if not error or isinstance(error, IndentationError) or "never closed" in error.msg:
        return False
    last = code_only(source.rpartition("\n")[2], "python").rstrip()
    within = error.lineno == source.count("\n") + 1 and 0 < (error.offset or 0) <= len(last)
    return within and not _STRUCTURAL.search(error.msg) and "unterminated" not in error.msg


def _has_lone_quotes(text: str) -> bool:
    return bool(text.count('"""') % 2 or text.count("'''") % 2)


def parse(source: str, flags: int = 0) -> ast.Module:
    # A filter for our file name alone: `catch_warnings` would swap the filters under other threads.
    warnings.filterwarnings("ignore", module=_FILE)
    try:
        tree: ast.Module = compile(source, _FILE, "exec", ast.PyCF_ONLY_AST | flags, dont_inherit=True)
    except (RecursionError, MemoryError, ValueError) as error:
        raise TooHard from error
    return tree


def _parse_error(source: str, flags: int = 0) -> SyntaxError | None:
    try:
        parse(source, flags)
    except SyntaxError as error:
        return error
    return None


def _can_go_on(source: str) -> bool:
    """Whether more text could make a module of `source`, its last token staying as it is."""
    # The backslash keeps the line open, where the parser would otherwise end it.
    error = _parse_error(source + " \\\n", _ALLOW_INCOMPLETE)
    return error is None or error.msg == "incomplete input"


def _statement_start(prefix: str) -> int:
    """Of the last statement."""
    starts = _starts_above(prefix[: prefix.rfind("\n") + 1])
    return _starts_from(prefix, starts[max(0, len(starts) - 2)])[-1]


@lru_cache(maxsize=2)
def _starts_above(lines: str) -> list[int]:
    """Kept while someone types below them. The last one may depend on what follows."""
    return _starts_from(lines, 0)


def _starts_from(prefix: str, first: int) -> list[int]:
    starts, brackets = [first], 0
    for found in _LINE_STRUCTURE.finditer(code_only(prefix[first:], "python")):
        lexeme, end = found[0], first + found.end()
        if lexeme == "\n":
            if not brackets or _NEVER_IN_BRACKETS.match(prefix, end):
                starts.append(end)
                brackets = 0
        elif lexeme in "([{":
            brackets += 1
        elif lexeme in ")]}":
            brackets = max(0, brackets - 1)
    return starts


def _skeleton(prefix: str) -> tuple[str, int]:
    """`prefix` less the statements that do not bear on the cursor; and its outermost function's depth."""
    start = _statement_start(prefix)
    kept, function = _skeleton_above(prefix[:start])
    return kept + prefix[start:], function


@lru_cache(maxsize=2)
def _skeleton_above(prefix: str) -> tuple[str, int]:
    starts = _starts_above(prefix)
    if starts[-1] < len(prefix):
        starts = [*starts, len(prefix)]
    kept = []
    function = 0
    level, chained = None, False
    for index in reversed(range(len(starts) - 1)):
        if _NO_CODE.match(prefix, starts[index]):
            continue
        line = prefix[starts[index] : starts[index + 1]]
        if level is None:
            # Of a simple statement only the indentation matters, so an error in it does not.
            matters = _opens(line) or _COMPOUND.match(line)
            kept.append(line if matters else f"{indentation(line)}pass\n")
        elif depth(line) < level:
            kept.append(line)
        elif depth(line) == level and chained:
            kept.append(f"{line}{indentation(line)} pass\n" if _opens(line) else line)
        else:
            continue
        level, chained = depth(line), bool(_CLAUSE.match(line))
        if DEFINITION.match(line):
            function = level
        if not level and not chained:
            break
    return "".join(reversed(kept)), function


def _opens(statement: str) -> bool:
    return code_only(statement, "python").rstrip().endswith(":")
