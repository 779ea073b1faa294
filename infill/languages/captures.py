"""What a language's queries capture in a tree. They run on one page of text at a time, on demand."""

import re
from collections import defaultdict
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from infill.languages.symbols import Offsets

PAGE = 1024
"""Characters."""
_WORD = re.compile(r"\w+")
_DETAILS = frozenset(
    {"receiver", "type", "value", "source", "base", "title", "from", "after", "until", "list"}
)
"""These captures only say more about another in their pattern."""


class Capture(NamedTuple):
    start: int
    end: int
    suffix: str
    """The `function` of `@definition.function`."""
    node: Node
    match: dict[str, list[Node]]
    settings: dict[str, str | None]
    """From the pattern's `#set!`."""
    pattern: int

    def span(self, detail: str) -> Offsets | None:
        return self.match[detail][0].byte_range if detail in self.match else None


class Page:
    """The captures of all nodes that overlap a range, so also of those around it."""

    def __init__(self, query: Query, root: Node, text: str, start: int, end: int) -> None:
        self.at: dict[Offsets, dict[str, Capture]] = defaultdict(dict)
        """By the node's span and the capture's name. Of two patterns, the later one wins."""
        self.all: dict[str, list[Capture]] = defaultdict(list)
        cursor, all_settings = QueryCursor(query), _settings(query)
        cursor.set_byte_range(start, end)
        for pattern, match in sorted(cursor.matches(root), key=itemgetter(0)):
            settings = all_settings[pattern]
            for label in match.keys() - _DETAILS:
                node = match[label][0]
                first, last = node.byte_range
                if last < start or end < first:
                    continue
                name, _, suffix = label.partition(".")
                capture = Capture(first, last, suffix, node, match, settings, pattern)
                self.all[name].append(capture)
                if words := settings.get("words"):
                    for span in _words(words, text, max(first, start - PAGE), min(last, end + PAGE)):
                        self.at[span][name] = capture
                else:
                    self.at[first, last][name] = capture

    def around(self, name: str, start: int, end: int) -> list[Capture]:
        return [each for each in self.all[name] if each.start <= start and end <= each.end]

    def definition(self, span: Offsets) -> Capture | None:
        """That of a word, or of the pattern that it is a `@part` of, however deep."""
        captures = self.at[span]
        while "definition" not in captures:
            node: Node | None = captures["part"].node if "part" in captures else None
            while node and node.byte_range == span:
                node = node.parent
            if node is None:
                return None
            span = node.byte_range
            captures = self.at[span]
        return captures["definition"]


@cache
def _settings(query: Query) -> list[dict[str, str | None]]:
    return [query.pattern_settings(pattern) for pattern in range(query.pattern_count)]


def _words(pattern: str, text: str, start: int, end: int) -> list[Offsets]:
    """With `#set! words`, a capture goes to the words in that pattern's group, as in `"{name}"`."""
    groups = (found.span(1) for found in re.compile(pattern).finditer(text, start, end) if found[1])
    return [word.span() for group in groups for word in _WORD.finditer(text, *group)]
