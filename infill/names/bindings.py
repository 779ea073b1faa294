"""What the rest of a document says about a name. Only the places where that name stands are visited."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, islice, pairwise

from tree_sitter import Node

from infill.syntax.excerpt import Excerpt

_MOST_MENTIONS = 40
_FUNCTION = re.compile(
    r"(?:generator_)?function(?:_definition|_declaration|_expression|_item|_signature_item)?|arrow_function"
    r"|(?:method|constructor)_(?:definition|declaration|signature)|func_literal|lambda(?:_expression)?"
    r"|closure_expression|class_definition|\w+_comprehension|generator_expression"
)
_PATTERN = re.compile(r"\w*pattern\w*|expression_list|(?!variable|init)\w+_declarator")
_BINDS_CHILDREN = re.compile(
    r"\w*parameters|typed_parameter|as_pattern\w*|case_pattern|(?:global|nonlocal)_\w+"
)
_BINDS_LEFT = re.compile(r"assignment|(?:enhanced_)?for_\w+|short_var_\w+|range_clause|receive_statement")
_ONLY_NAMES_IT = re.compile(
    r"method_invocation|scoped_\w+|jsx_\w+|qualified_\w+|struct_expression|generic_type"
)
_NO_VARIABLE = re.compile(r"keyword_argument|keyed_element|field_initializer")
_DECLARES_ALL = re.compile(r"import\w*|use_declaration|preproc_(?:def|function_def)")


class Standing(Enum):
    """From the strongest claim to be defined at the cursor to the weakest."""

    VISIBLE = auto()
    ASSUMED = auto()
    """Nothing binds it, but other functions, or the lines above, use it."""
    LATER = auto()
    """It stands only further down in the cursor's function."""
    FOREIGN = auto()
    """It is a local of other functions."""
    ABSENT = auto()


@lru_cache(maxsize=256)
def standing(excerpt: Excerpt, name: str) -> Standing:
    if excerpt.parsed is None:
        return Standing.VISIBLE
    root, source, place = excerpt.parsed.tree.root_node, excerpt.parsed.source, excerpt.place
    around = [node for node in ancestry(excerpt) if _FUNCTION.fullmatch(node.type)]
    start = around[-1].start_byte if around else 0
    word = re.compile(rb"%b(?![\w$])" % re.escape(name.encode()))
    mentions = chain(word.finditer(source, start), word.finditer(source, 0, start))
    bound: set[int] = set()
    used: list[tuple[Node | None, int]] = []
    for count, found in enumerate(islice(filter(_is_free, mentions), _MOST_MENTIONS + 1)):
        node = root.descendant_for_byte_range(*found.span())
        path = _path(node)
        if count == _MOST_MENTIONS or any(_DECLARES_ALL.fullmatch(each.type) for each in path):
            return Standing.VISIBLE
        if not node or node.byte_range != found.span() or not _is_variable(path):
            continue
        binder = _binder(path)
        # A function's own name belongs to the scope around it.
        scopes = [each for each in path if _FUNCTION.fullmatch(each.type) and each != binder]
        if binder is None:
            used.append((scopes[-1] if scopes else None, found.start()))
        elif not scopes or _reaches(scopes[0], around, later=found.start() > place):
            return Standing.VISIBLE
        else:
            bound.update(each.id for each in scopes)
    own = around[-1] if around else None
    free = [(scope, at) for scope, at in used if not scope or scope.id not in bound]
    if any(scope != own or at < place for scope, at in free):
        return Standing.ASSUMED
    if free or (own and own.id in bound and any(scope == own and at > place for scope, at in used)):
        return Standing.LATER
    return Standing.FOREIGN if bound else Standing.ABSENT


@lru_cache(maxsize=4)
def ancestry(excerpt: Excerpt) -> list[Node]:
    """The nodes around the cursor's line, the innermost first."""
    if excerpt.parsed is None:
        return []
    return _path(excerpt.parsed.tree.root_node.descendant_for_byte_range(excerpt.place, excerpt.place))


def _path(node: Node | None) -> list[Node]:
    path: list[Node] = []
    while node and len(path) < 200:
        path.append(node)
        node = node.parent
    return path


def _is_free(found: re.Match[bytes]) -> bool:
    """A whole word, and no member. Java imports a class by its dotted name."""
    before = found.string[max(0, found.start() - 200) : found.start()].rpartition(b"\n")[2]
    if re.fullmatch(rb"import [\w. ]+\.", before):
        return True
    return not re.search(rb"(?:[\w$]|(?<!\.)\.|\S->)\Z", before[-3:])


def _is_variable(path: list[Node]) -> bool:
    node, parent = path[0], path[min(1, len(path) - 1)]
    if "identifier" not in node.type or node.type == "property_identifier":
        return False
    return not (_NO_VARIABLE.fullmatch(parent.type) and parent.named_children[0] == node)


def _binder(path: list[Node]) -> Node | None:
    """The node that binds the name at the start of the path; None if that is only used."""
    for node, parent in pairwise(path):
        if parent.is_error or _BINDS_CHILDREN.fullmatch(parent.type):
            return parent
        if _PATTERN.fullmatch(parent.type):
            if node in (parent.child_by_field_name("right"), parent.child_by_field_name("size")):
                return None
            continue
        fields = ["pattern", "declarator", "parameter", "alias"]
        fields += ["name"] * (not _ONLY_NAMES_IT.fullmatch(parent.type))
        fields += ["left"] * bool(_BINDS_LEFT.fullmatch(parent.type))
        field = next((each for each in fields if node in parent.children_by_field_name(each)), None)
        if field is None:
            return None
        return node if field == "parameter" else parent
    return None


def _reaches(scope: Node, around: list[Node], *, later: bool) -> bool:
    """Whether what is bound in a scope can be used at the cursor."""
    if scope not in around:
        return False
    if scope.type == "class_definition":
        return scope == around[0]
    return (
        not later
        or scope != around[0]
        or "comprehension" in scope.type
        or scope.type == "generator_expression"
    )
