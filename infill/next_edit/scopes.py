"""What a name is at one spot, and which function it belongs to. The grammars name their nodes alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from tree_sitter import Node

from infill.syntax.parsers import Parsers, TooHard

if TYPE_CHECKING:
    from infill.next_edit.code import Code

Role = Literal["variable", "member", "keyword", "prose"]
Binding = Literal["parameter", "definition", "import"]

PARSERS = Parsers()
"""Shared by all requests, so that each parses only what changed since the last."""
_MOST_USES = 80

_FUNCTION = re.compile(
    r"(local_|generator_|anonymous_|arrow_)?function(_definition|_declaration|_item|_expression|_statement)?"
    r"|(singleton_)?method(_definition|_declaration)?|constructor_declaration|lambda(_expression)?"
    r"|func_literal|closure_expression"
)
_DECLARES = re.compile(r"declarat|definition|_item$|_spec$|^method|^class|^for|^enhanced_for|^let_|signature")
_ASSIGNS = re.compile(r"short_var|^for|range_clause")
_ASSIGNING_DECLARES = ("python", "ruby", "php", "bash")
_PASSES_ON = re.compile(r"pattern|(expression|variable|assignment)_list|declarator$|^variable_name$")
_NOT_A_NAME = ("type", "value", "right", "default_value", "return_type", "body", "size")
_IN_A_PATH = re.compile(rb"[.:/]|\s+import\b")
_IMPORT = re.compile(r"import|^use_|^using_")


@dataclass(frozen=True)
class Use:
    role: Role
    binding: Binding | None = None
    functions: tuple[tuple[int, int], ...] = ()
    """The first and last lines of the functions around it, the innermost first."""
    function_name: str = ""
    """Of the innermost."""


class Scopes:
    """Without a grammar, every word is a variable of the whole file."""

    def __init__(self, code: "Code") -> None:
        self._code = code
        self._uses: dict[int, Use] = {}

    def use(self, offset: int) -> Use:
        if offset not in self._uses:
            self._uses[offset] = self._read(offset)
        return self._uses[offset]

    def bindings(self, names: Sequence[str], near: int) -> list[Use]:
        offsets = [at for name in names for at in self._code.nearest(self._code.find(name), near, _MOST_USES)]
        return [use for use in map(self.use, offsets) if use.binding]

    def home(self, use: Use, bindings: Sequence[Use]) -> tuple[int, int] | None:
        """The function whose local variable this is, if any."""
        if use.role in ("member", "keyword"):
            return None
        owners = {each.functions[0] for each in bindings if each.functions and each.role == "variable"}
        return next((function for function in use.functions if function in owners), None)

    @cached_property
    def _root(self) -> Node | None:
        if not self._code.language:
            return None
        try:
            return PARSERS.parse(self._code.language, self._code.text.encode(errors="replace")).tree.root_node
        except TooHard:
            return None

    def _read(self, offset: int) -> Use:
        line, index = self._code.point(offset)
        left = self._code.lines[line][:index]
        dotted = left.endswith((".", "->")) and not left.endswith("..")
        column = len(left.encode(errors="replace"))
        node = self._root and self._root.descendant_for_point_range((line, column), (line, column + 1))
        if not node:
            return Use("member" if dotted else "variable")
        above = list(_ancestors(node))
        functions = [each for each in above if _FUNCTION.fullmatch(each.type)]
        if functions and _name(functions[0]) == node:
            del functions[0]  # a function's name belongs to the code around it
        role: Role = "variable"
        if re.search("comment|string|heredoc|jsx_text", node.type) and node.is_named:
            role = "prose"
        elif dotted or node.type in ("property_identifier", "field_identifier"):
            role = "member"
        elif above and above[0].type == "keyword_argument" and _field(node, above[0]) == "name":
            role = "keyword"
        binding = None if role in ("prose", "keyword") else self._binding(node, above)
        name = _name(functions[0]) if functions else None
        spans = tuple((each.start_point[0], each.end_point[0]) for each in functions)
        return Use(role, binding, spans, (name.text or b"").decode(errors="replace") if name else "")

    def _binding(self, node: Node, above: list[Node]) -> Binding | None:
        if any(_IMPORT.search(each.type) for each in above[:4]):
            rest = self._code.lines[node.end_point[0]].encode(errors="replace")[node.end_point[1] :]
            return "import" if node.is_named and not _IN_A_PATH.match(rest) else None
        assigns = self._code.language in _ASSIGNING_DECLARES
        for parent in above:
            field, kind = _field(node, parent), parent.type
            if field in _NOT_A_NAME or (node.type == "type_identifier" and field != "name"):
                return None
            if "parameter" in kind or field == "parameter":
                return "parameter"
            named = field in ("name", "declarator", "pattern") and _DECLARES.search(kind)
            assigned = field in ("left", "name") and (
                _ASSIGNS.search(kind) or (assigns and kind in ("assignment", "variable_assignment"))
            )
            if named or assigned or kind in ("as_pattern_target", "variable_list"):
                in_list = any("parameter" in each.type for each in above[:3])
                return "parameter" if in_list else "definition"
            own_attribute = field == "attribute" and (parent.text or b"").startswith(b"self.")
            if not (own_attribute or _PASSES_ON.search(kind)):
                return None
            node = parent
        return None


def _ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield parent
        node = parent


def _field(node: Node, parent: Node) -> str | None:
    if parent.child_count > 64:
        return None
    return next(
        (parent.field_name_for_child(at) for at, each in enumerate(parent.children) if each == node), None
    )


def _name(function: Node) -> Node | None:
    name = function.child_by_field_name("name")
    declarator = function.child_by_field_name("declarator")  # C nests it
    while declarator:
        name, declarator = declarator, declarator.child_by_field_name("declarator")
    return name
