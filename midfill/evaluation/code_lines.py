"""Which lines of a file are worth making a hole in."""

import re

from tree_sitter import Node, Parser

from infill.syntax import load_grammar
from infill.syntax.blocks import is_header

MAX_LINE_CHARACTERS = 200
_PROSE = re.compile("comment|string|heredoc|text_block")


def parse(text: str, language: str) -> Node:
    return Parser(load_grammar(language)).parse(text.encode(errors="replace")).root_node


class CodeLines:
    def __init__(self, text: str, language: str) -> None:
        self.lines = text.split("\n")
        self._language = language
        self._root = parse(text, language)

    def is_code(self, row: int) -> bool:
        """False for prose, which cannot be guessed, and bare brackets, which would flatter the figures."""
        line = self.lines[row]
        if not re.search(r"\w", line) or len(line) > MAX_LINE_CHARACTERS:
            return False
        return not self._is_prose(row)

    def body(self, row: int) -> range | None:
        """The lines of the block that the line above `row` opens, if it opens one."""
        header = self.lines[row - 1] if row else ""
        if not is_header(header, self._language) or self._is_prose(row - 1):
            return None
        end = row
        for below in range(row, len(self.lines)):
            if self.lines[below].strip():
                if _indent(self.lines[below]) <= _indent(header):
                    break
                if self._is_prose(below):
                    return None
                end = below + 1
        return range(row, end) if end > row and self.is_code(row) else None

    def _is_prose(self, row: int) -> bool:
        line = self.lines[row].encode(errors="replace")
        start, end = len(line) - len(line.lstrip()), len(line.rstrip())
        node = self._root.descendant_for_point_range((row, start), (row, end))
        while node:
            if _PROSE.search(node.type):
                return True
            node = node.parent
        return False


def _indent(line: str) -> int:
    line = line.expandtabs()
    return len(line) - len(line.lstrip())
