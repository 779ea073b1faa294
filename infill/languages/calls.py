"""Calls with their arguments, and signatures with their parameters."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from infill.languages.captures import Capture
from infill.languages.document import ParsedFile
from infill.languages.symbols import Occurrence, Offsets


@dataclass(frozen=True)
class Argument:
    start: int
    end: int
    keyword: str = ""
    spread: bool = False
    """It stands for any number of arguments, as `*rest` does."""


@dataclass(frozen=True)
class Parameter:
    start: int
    end: int
    name: str
    """Empty for a pattern, or a type with no name."""
    optional: bool = False
    variadic: bool = False
    keyword_only: bool = False
    is_receiver: bool = False
    """It is `self`, which a call puts before the dot."""


@dataclass(frozen=True)
class Call:
    callee: Occurrence
    start: int
    """Inside the brackets, as is the end."""
    end: int
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Signature:
    name: Occurrence
    start: int
    """Inside the brackets, as is the end."""
    end: int
    parameters: tuple[Parameter, ...]
    decorated: bool = False
    """A decorator may change what it accepts."""

    def accepts(self, call: Call) -> bool:
        """By the number of arguments and their keywords. Types are not checked."""
        if any(argument.spread for argument in call.arguments):
            return True
        own = [each for each in self.parameters if not each.is_receiver and not each.variadic]
        takes_more = {each.keyword_only for each in self.parameters if each.variadic}
        keywords = {argument.keyword for argument in call.arguments if argument.keyword}
        count = sum(not argument.keyword for argument in call.arguments)
        by_position = [each for each in own if not each.keyword_only][:count]
        left = [each for each in own if each not in by_position]
        return (
            (len(by_position) == count or False in takes_more)
            and keywords.isdisjoint(each.name for each in by_position)
            and (keywords <= {each.name for each in left} or True in takes_more)
            and all(each.optional or each.name in keywords for each in left)
        )


def call_of(document: ParsedFile, callee: Occurrence) -> Call | None:
    capture = document.captures_of(callee).get("call")
    if capture is None:
        return None
    listed = capture.match["list"][0]
    nodes = [listed] if "sole" in capture.settings else _items(document, listed)
    arguments = []
    for node in nodes:
        first = document.at(node.start_byte)
        keyword = first.name if first and first.role == "keyword" and first.start == node.start_byte else ""
        arguments.append(Argument(*node.byte_range, keyword, "spread" in document.captured(node)))
    return Call(callee, *_inside(document, listed), tuple(arguments))


def signature_of(document: ParsedFile, name: Occurrence) -> Signature | None:
    captures = document.captures_of(name)
    if "signature" not in captures:
        return None
    listed = captures["signature"].match["list"][0]
    nodes = [listed] if "sole" in captures["signature"].settings else _items(document, listed)
    parameters = _parameters(document, nodes, is_method=name.role == "member" and "static" not in captures)
    return Signature(name, *_inside(document, listed), tuple(parameters), "decorated" in captures)


def _parameters(document: ParsedFile, nodes: list[Node], *, is_method: bool) -> Iterator[Parameter]:
    keywords_only = False
    for index, node in enumerate(nodes):
        captures = document.captured(node)
        for start, end, name in () if "separator" in captures else _declared(document, node):
            yield Parameter(
                start,
                end,
                name,
                optional="optional" in captures,
                variadic="variadic" in captures,
                keyword_only="named" in captures or (keywords_only and "variadic" not in captures),
                is_receiver="self" in captures or (is_method and not index and "first" in captures),
            )
        keywords_only |= any("keywords-follow" in each.settings for each in captures.values())


def _declared(document: ParsedFile, node: Node) -> list[tuple[int, int, str]]:
    """A pattern is one parameter with no name, and Go's `a, b int` is two."""
    captures, scopes = document.captured(node), document.scope_at(node.start_byte).chain
    names = [word for word in document.occurrences(*node.byte_range) if word.defines and word.scope in scopes]
    if "several" in captures and names:
        return [(word.start, node.end_byte if word == names[-1] else word.end, word.name) for word in names]
    return [(*node.byte_range, names[0].name if len(names) == 1 and "destructured" not in captures else "")]


def _items(document: ParsedFile, listed: Node) -> list[Node]:
    def is_item(captures: dict[str, Capture]) -> bool:
        return "comment" not in captures and "ignored" not in captures

    return [node for node in listed.named_children if is_item(document.captured(node))]


def _inside(document: ParsedFile, listed: Node) -> Offsets:
    start, end = listed.byte_range
    bracketed = document.text[start : start + 1] == "(" and document.text[end - 1 : end] == ")"
    return start + bracketed, end - bracketed
