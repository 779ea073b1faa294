"""What a language's queries capture in a tree. They run on one page of text at a time, on demand."""

import re
from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from infill.languages.symbols import Span

PAGE = 2048
"""Characters."""
_WORD = re.compile(r"\w+")
_DETAILS = frozenset(
    {"receiver", "type", "value", "source", "base", "title", "from", "after", "until", "list"}
)
"""These captures only say more about another in their pattern."""


class Capture(NamedTuple):
    suffix: str
    """The `function` of `@definition.function`."""
    node: Node
    match: dict[str, list[Node]]
    settings: dict[str, str | None]
    """From the pattern's `#set!`."""
    pattern: int

    def span(self, detail: str) -> Span | None:
        return self.match[detail][0].byte_range if detail in self.match else None


class Page:
    """The captures of all nodes that overlap a range, so also of those around it."""

    def __init__(self, query: Query, root: Node, text: str, start: int, end: int) -> None:
        self.at: dict[Span, dict[str, Capture]] = defaultdict(dict)
        """By the node's span and the capture's name. Of two patterns, the later one wins."""
        self.all: dict[str, list[Capture]] = defaultdict(list)
        cursor = QueryCursor(query)
        cursor.set_byte_range(start, end)
        for pattern, match in sorted(cursor.matches(root), key=lambda found: found[0]):
            settings = query.pattern_settings(pattern)
            for label, nodes in match.items():
                if label in _DETAILS:
                    continue
                name, _, suffix = label.partition(".")
                for node in nodes:
                    capture = Capture(suffix, node, match, settings, pattern)
                    self.all[name].append(capture)
                    for span in _spans(node, text, settings.get("words")):
                        self.at[span][name] = capture

    def around(self, name: str, start: int, end: int) -> list[Capture]:
        return [
            each for each in self.all[name] if each.node.start_byte <= start and end <= each.node.end_byte
        ]

    def definition(self, span: Span) -> Capture | None:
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


def _spans(node: Node, text: str, words: str | None) -> list[Span]:
    """With `#set! words`, a capture goes to the words in that pattern's group, as in `"{name}"`."""
    if words is None:
        return [node.byte_range]
    groups = (found.span(1) for found in re.compile(words).finditer(text, *node.byte_range) if found[1])
    return [word.span() for group in groups for word in _WORD.finditer(text, *group)]
