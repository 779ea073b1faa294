"""Whole statements far from a line have no bearing on how it parses. Without them each check is quick."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from infill.languages.parsers import Parsed, TimeBudget

NEAR = 300
"""Bytes on each side of the line that stay as they are."""

_STATEMENT = re.compile(
    r"(?!compound_|package_|xml)\w*(?:statement|declaration|definition|_item|element|rule_set|method)"
    r"|block_mapping_pair|table|preproc_(?:include|def|function_def)|command|assignment|call|function_call"
)
_GOES_ON = re.compile(rb"\s*(?:\{|else\b|catch\b|finally\b)")
_HEREDOC = re.compile(rb"""<<[-~]?["']?[A-Z_]""")
_LINE_END = re.compile(rb"[ \t;]*\n")


@dataclass(frozen=True)
class Pruned:
    above: str
    below: str
    parsed: Parsed
    """With a stub for the line."""
    line: tuple[int, int]
    """The stub's bytes."""
    has_far_errors: bool
    """The document has errors far from the line."""

    def source_with(self, line: bytes) -> bytes:
        return self.parsed.source[: self.line[0]] + line + self.parsed.source[self.line[1] :]


def pruned(whole: Parsed, above: str, stub: str, below: str, budget: TimeBudget) -> Pruned:
    """`whole` is the parse of the three, as the grammar reads them."""
    text = (above + stub + below).encode()
    start, end = len(above.encode()), len(text) - len(below.encode())
    near = range(start - NEAR, end + NEAR)
    cuts = sorted(_far_statements(whole.tree.root_node, whole.source, near))
    kept = [*zip([0, *(cut[1] for cut in cuts)], [*(cut[0] for cut in cuts), len(text)], strict=True)]
    shift = sum(last - first for first, last in cuts if last <= start)
    left = b"".join(text[first:last] for first, last in kept)
    source = b"".join(whole.source[first:last] for first, last in kept)
    line = start - shift, end - shift
    has_far_errors = any(node.start_byte not in near or node.end_byte not in near for node in whole.errors())
    parsed = Parsed.of(whole.language, source, budget) if cuts else whole
    return Pruned(left[: line[0]].decode(), left[line[1] :].decode(), parsed, line, has_far_errors)


def _far_statements(root: Node, source: bytes, near: range) -> Iterator[tuple[int, int]]:
    """Their whole lines. The first of a run stays, since it may be the body that a header needs."""
    pending = [root]
    while pending:
        in_run, parent = False, pending.pop()
        # Inside an error, what looks like a statement may be part of a comment or a string.
        for node in () if parent.is_error else parent.named_children:
            comment, statement = "comment" in node.type, _STATEMENT.fullmatch(node.type)
            far = node.end_byte < near.start or node.start_byte > near.stop
            if far and (comment or (statement and in_run)) and (lines := _own_lines(node, source)):
                yield lines
            elif node.end_byte - node.start_byte > NEAR and not comment:
                pending.append(node)
            if not comment and node.type not in ("CharData", "text", "jsx_text"):
                in_run = bool(statement)


def _own_lines(node: Node, source: bytes) -> tuple[int, int] | None:
    text = source[node.start_byte : node.end_byte].rstrip()
    start = source.rfind(b"\n", 0, node.start_byte) + 1
    end = _LINE_END.match(source, node.start_byte + len(text))
    if not end or source[start : node.start_byte].strip() or _GOES_ON.match(source, end.end()):
        return None
    if _HEREDOC.search(text):
        return None  # Its body may be another node.
    if node.has_error and (text.count(b"{") != text.count(b"}") or not text.endswith((b"}", b";"))):
        return None
    return start, end.end()
