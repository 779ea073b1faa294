"""Where a grammar differs from its language: what it wrongly accepts, and what it cannot read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tree_sitter import Node

from infill.languages import Table
from infill.syntax import c_family
from infill.syntax.lexing import code_only, unmatched

_ITEM_LISTS = ("arguments", "object", "object_pattern", "parameter_list", "argument_list")
_LINE_END = re.compile(rb"[ \t]*(?://[^\n]*)?\n")
_VARIED_ARGUMENTS = re.compile(r"(?i)@\w+ |\\|\[|^\s*(?:create|alter) table\b|\(select\b")
"""Dialects differ in an at-rule's conditions, a table's columns, subqueries, and how they quote names."""


@dataclass(frozen=True)
class Quirks(Table):
    key = "quirks"

    # What the grammar lets pass.
    second_parser: Literal["ast"] | None = None
    """A stricter one, which is asked first."""
    reserved: str = ""
    """Words that the grammar reads as names wherever the keyword would not fit."""
    misused: str = (
        r"(?!jsx_|(?:ex|im)port_specifier|preproc_|attribute|labeled_tuple)\w+ (?:type_)?identifier"
    )
    """Where that is wrong. It matches the node types of the word's parent and of the word, as `a b`."""
    top_level: str = ""
    """Matches the types of the nodes that may stand at the top of a whole file."""
    whole_file: str = ""
    """Found in one. A snippet may well be bare statements."""
    comma_lists: list[str] = field(default_factory=list)
    """The types of lists in which an item that ends its line needs a comma."""
    doubts_types: bool = False
    """A name that nearby code uses as a variable is not taken for a type."""

    # What it cannot read.
    preprocessor: Literal["macros", "directives"] | None = None
    masked: str = ""
    """Sound text that it has no rule for. It is read as one word."""
    unread_lines: str = ""
    """Matches lines that it may refuse wrongly."""
    sure_errors: str = ""
    """If given, a refusal is believed only at a token that this matches."""
    sure_in_arguments: bool = False
    """A refusal between a line's own parentheses is believed anyway."""
    partial: bool = False
    """It knows a part of each dialect, so it may fail anywhere in a document."""
    words_anywhere: bool = False
    """As in a shell, where even `f(a,)` may be right."""

    @cached_property
    def suspects(self) -> re.Pattern[bytes]:
        return re.compile(rf"(?<![\w.$])(?:{self.reserved.replace(' ', '|')})(?![\w$])|,".encode())


def preprocessed(lines: str, language: str) -> bytes:
    """Whole lines as the grammar should see them. Offsets stay the same."""
    quirks = Quirks.of(language)
    if quirks.masked:
        lines = re.sub(quirks.masked, lambda found: "_" * len(found[0].encode()), lines)
    return (c_family.without_decorations(lines) if quirks.preprocessor == "macros" else lines).encode()


def wrongly_accepted(root: Node, source: bytes, start: int, end: int, language: str) -> int | None:
    """The first byte from `start` to `end` that the grammar took, though the language does not."""
    quirks = Quirks.of(language)
    faults = [*_misplaced_tokens(root, source, start, end, quirks)]
    if quirks.top_level and not root.has_error and re.search(quirks.whole_file.encode(), source):
        faults += _statements_at_top_level(root, start, end, quirks)
    if quirks.preprocessor == "macros":
        faults += c_family.misread_names(root, source, start, end, doubt_types=quirks.doubts_types)
    return min(faults, default=None)


def _misplaced_tokens(root: Node, source: bytes, start: int, end: int, quirks: Quirks) -> Iterator[int]:
    for found in quirks.suspects.finditer(source, start, end) if quirks.reserved else ():
        node = root.descendant_for_byte_range(*found.span())
        if node is None or node.byte_range != found.span():
            continue
        if node.type == "," and _is_comma_after_nothing(node):
            yield found.start()
        parent = node.parent if node.is_named else None
        if parent and not parent.has_error and re.fullmatch(quirks.misused, f"{parent.type} {node.type}"):
            yield found.start()


def _is_comma_after_nothing(comma: Node) -> bool:
    previous, parent = comma.prev_sibling, comma.parent
    return bool(previous and parent and previous.type in ("(", "{", ",") and parent.type in _ITEM_LISTS)


def _statements_at_top_level(root: Node, start: int, end: int, quirks: Quirks) -> Iterator[int]:
    node = root.first_child_for_byte(start)
    while node and node.start_byte < end:
        if not re.fullmatch(quirks.top_level, node.type) and node.start_byte >= start:
            yield node.start_byte
        node = node.next_sibling


def runs_into_next_line(root: Node, source: bytes, end: int, language: str) -> bool:
    """Whether the text before `end` parses only because the grammar reads on past the end of its line."""
    quirks, last = Quirks.of(language), len(source[:end].rstrip())
    if (
        not (quirks.comma_lists or quirks.preprocessor == "macros")
        or not last
        or not _LINE_END.match(source, last)
    ):
        return False
    node = root.descendant_for_byte_range(last - 1, last)
    while node and node.end_byte == last and (parent := node.parent) and node.type != "comment":
        if parent.type in quirks.comma_lists and node.is_named:
            return True  # The comma is missing.
        if parent.type == "declaration" and node.type in ("type_identifier", "macro_type_specifier"):
            # `free(p)` without its semicolon is taken for the type of whatever comes next.
            in_body = parent.parent is not None and parent.parent.type == "compound_statement"
            return in_body and not source[node.start_byte : node.start_byte + 1].isupper()
        node = parent
    return False


def _ends_too_early(taken: str, refused: str) -> bool:
    """No macro or dialect excuses `f(a,)`, `f(a.)` or `f(a;)`."""
    if refused.startswith(";"):
        return taken.count("(") > taken.count(")") and not re.search(r"(?i)for|\{", taken)
    return refused.startswith(")") and bool(re.search(r"(?:[,:]|(?<!\.)\.|\w->?|\)-)\s*$", taken[-80:]))


def _in_arguments(taken: str, refused: str, language: str) -> bool:
    """Whether it is between the line's own parentheses, where the grammar is seldom at fault."""
    inside = unmatched(taken, language).openers and unmatched(refused, language).closers
    return bool(inside) and not _VARIED_ARGUMENTS.search(taken + refused[:1])


def may_be_wrongly_refused(line: str, refused: str, language: str, has_far_errors: bool) -> bool:
    """Whether a refusal may be the grammar's fault. `refused` is the line from the refused token on.

    `has_far_errors`: the grammar cannot read other parts of the document either.
    """
    quirks, taken = Quirks.of(language), line.removesuffix(refused)
    if not quirks.words_anywhere and _ends_too_early(taken, refused):
        return False
    if quirks.sure_in_arguments and _in_arguments(taken, refused, language):
        return False
    if quirks.preprocessor:
        code = code_only(line, language)[:400]
        return c_family.uses_macros(code) and (
            quirks.preprocessor == "macros" or code.lstrip().startswith("#")
        )
    # A clause that ends too early is wrong in every dialect.
    if quirks.partial and has_far_errors and not re.search(r"[,=<>(]\s*$", taken):
        return True
    if quirks.sure_errors:
        return not re.match(quirks.sure_errors, refused)
    return bool(quirks.unread_lines and re.match(quirks.unread_lines, line))
