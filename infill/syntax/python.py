"""Python's own parser as the judge, since tree-sitter lets wrong indentation and broken lines pass.

It is given a skeleton: the statement at the cursor, the headers around it, and the rest of the function.
So an error elsewhere does not blind it, and its work does not grow with the file.
"""

import ast
import codeop
import re
import warnings
from bisect import bisect_left
from functools import cached_property

from infill.syntax.lexing import depth, indentation
from infill.syntax.parsers import TooHard
from infill.syntax.verdict import INCOMPLETE, VALID, Verdict

_FILE = "<midfill>"
_ALLOW_INCOMPLETE: int = codeop.PyCF_ALLOW_INCOMPLETE_INPUT  # type: ignore[attr-defined]
_LEXEME = re.compile(
    r'''"""(?:[^"\\]+|\\.|"(?!""))*+(?:"""|\\?\Z)|\'\'\'(?:[^'\\]+|\\.|'(?!''))*+(?:\'\'\'|\\?\Z)'''
    r"""|"(?:[^"\\\n]+|\\.)*+"?|'(?:[^'\\\n]+|\\.)*+'?|#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL,
)
_NEVER_IN_BRACKETS = re.compile(r"[ \t]*(?:def|class|import|return|raise|try|while|with|assert|pass)\b")
_CLAUSE = re.compile(r"[ \t]*(?:elif|else|except|finally)\b")
_DEFINITION = re.compile(r"[ \t]*(?:async[ \t]+)?def\b")
_NO_CODE = re.compile(r"[ \t\f]*(?:#[^\n]*)?(?:\n|\Z)")
_OPENS = re.compile(r":[ \t]*(?:#[^\n]*)?\n")
_TOKEN = re.compile(r"""[\w.]+(?:(?<=[eE])[-+]\d+)?["']*|[-+*/%&|^<>=!:@~]+|\S""")


class PythonCheck:
    def __init__(self, prefix: str, suffix: str) -> None:
        self._head, self._level = _skeleton(prefix)
        self._suffix = suffix

    def check(self, text: str, covers: int) -> Verdict | None:
        """None if Python's parser does not get as far as the cursor."""
        written = self._head + text
        if self._parses(text, covers):
            return VALID
        if not _can_go_on(written):
            if not _can_go_on(re.sub(r"(?:[\w.]+|[-+*/%&|^<>=!]+)\Z", "", self._head)):
                return None
            return Verdict("invalid", self._first_error(text))
        if not text.strip() or not self._was_sound:
            return INCOMPLETE
        rest_of_line = self._suffix[covers:].partition("\n")[0]
        if rest_of_line.strip() and not _can_go_on(written + rest_of_line):
            # What is typed next might still lead into the rest of the line, but not take back a bracket.
            closed = not _parse_error(written) and rest_of_line.lstrip()[0] in ")]}"
            return Verdict("invalid", len(text.rstrip()) - 1) if closed else INCOMPLETE
        if _parse_error(written + rest_of_line):
            return INCOMPLETE
        # A finished statement that cuts off the lines below, by its indentation or from their `if`.
        last_line = text.rstrip().rpartition("\n")[2]
        return Verdict("invalid", len(text.rstrip()) - len(last_line.lstrip()))

    @cached_property
    def _was_sound(self) -> bool:
        return self._parses("", 0)

    def _parses(self, text: str, covers: int) -> bool:
        written, rest = self._head + text, self._suffix[covers:]
        own_lines = written[self._head.rfind("\n") + 1 :].split("\n")
        level = min([self._level, *(depth(line) for line in own_lines if line.strip())])
        if text.count('"""') % 2 or text.count("'''") % 2:
            return not _parse_error(written + rest)
        # The next definition ends the part that the text can affect, unless it lies in a string or a `try`.
        for reach in dict.fromkeys((level, 0)):
            following = re.search(rf"\n([ \t]{{0,{reach}}})(?:def |class |async def )", rest)
            if not following:
                break
            source = f"{written}{rest[: following.start()]}\n{following[1]}def _(): 0\n"
            error = _parse_error(source)
            if not error:
                return True
            if (error.lineno or 0) < source.count("\n") and "triple-quoted" not in error.msg:
                return False
        return not _parse_error(written + rest)

    def _first_error(self, text: str) -> int:
        tokens = list(_TOKEN.finditer(text))
        first = bisect_left(tokens, True, key=lambda token: not _can_go_on(self._head + text[: token.end()]))
        return tokens[min(first, len(tokens) - 1)].start() if tokens else 0


def _parse_error(source: str, flags: int = 0) -> SyntaxError | None:
    # A filter for our file name alone: `catch_warnings` would swap the filters under other threads.
    warnings.filterwarnings("ignore", module=_FILE)
    try:
        compile(source, _FILE, "exec", ast.PyCF_ONLY_AST | flags, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError) as error:
        raise TooHard from error
    return None


def _can_go_on(source: str) -> bool:
    """Whether more text could make a module of `source`, its last token staying as it is."""
    # The backslash keeps the line open, where the parser would otherwise end it.
    error = _parse_error(source + " \\\n", _ALLOW_INCOMPLETE)
    return error is None or error.msg == "incomplete input"


def _statement_starts(prefix: str) -> list[int]:
    starts, brackets = [0], 0
    for found in _LEXEME.finditer(prefix):
        lexeme = found[0]
        if lexeme == "\n":
            if not brackets or _NEVER_IN_BRACKETS.match(prefix, found.end()):
                starts.append(found.end())
                brackets = 0
        elif lexeme in "([{":
            brackets += 1
        elif lexeme in ")]}":
            brackets = max(0, brackets - 1)
    return starts


def _skeleton(prefix: str) -> tuple[str, int]:
    """`prefix` without the statements that do not bear on the cursor, and the depth of its outermost function."""
    starts = _statement_starts(prefix)
    kept = [prefix[starts[-1] :]]
    function = 0
    level, chained = None, False
    for index in reversed(range(len(starts) - 1)):
        if _NO_CODE.match(prefix, starts[index]):
            continue
        line = prefix[starts[index] : starts[index + 1]]
        if level is None:
            kept.append(line if _OPENS.search(line) or line.lstrip().startswith("@") else _plain(line))
        elif depth(line) < level:
            kept.append(line)
        elif depth(line) == level and chained:
            opens = any(found.end() == len(line) for found in _OPENS.finditer(line))
            kept.append(f"{line}{indentation(line)} pass\n" if opens else line)
        else:
            continue
        level, chained = depth(line), bool(_CLAUSE.match(line))
        if _DEFINITION.match(line):
            function = level
        if not level and not chained:
            break
    return "".join(reversed(kept)), function


def _plain(line: str) -> str:
    """A statement of which only the indentation matters, so that an error in it does not."""
    return line if re.match(r"\s*\w+\b.*:", line) and _is_compound(line) else f"{indentation(line)}pass\n"


def _is_compound(line: str) -> bool:
    return bool(re.match(r"\s*(?:if|elif|else|for|while|try|except|finally|case|async)\b", line))
