"""C and C++ are parsed before the preprocessor has run, and with no knowledge of which names are types."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_MACRO = r"\b(?!NULL\b)(?:[A-Z][A-Z0-9_]+|_[_A-Z]\w+|[a-z]+_[A-Z_]+)\b"
_TYPE_WORD = r"(?:const|unsigned|signed|struct|enum|void|char|short|int|long|float|double|bool|\w+_t)\b"
_DECORATIONS = re.compile(
    "|".join(
        (
            # Before a declaration's type.
            rf"{_MACRO}(?= +(?:void|char|int|long|float|double|bool|unsigned|struct|class|static|inline)\b)",
            rf"(?:^|(?<=static )|(?<=extern )|(?<=inline )|(?<=  )){_MACRO}"
            r"(?= +(?:const +)?+[\w:<>]+(?:[ *&]+(?!const\b)[\w:]+ *[(;=\[]|[ *&]*$(?<=_t)))",
            # Between a type and its name, or after that name.
            rf"(?:(?<=class )|(?<=struct )){_MACRO}(?= \w+ *(?:[{{:]|$))",
            r"\b_(?:Nonnull|Nullable|Null_unspecified)\b",
            rf"(?<=\] ){_MACRO}(?= *[,);])",
            # A whole line at the top level, alone or as the header of a block.
            r"^[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:\((?:[^()\"\n]|\"[^\"\n]*\"|\([^()\n]*\))*\))?(?= *\{? *$)",
            # A unit, as in `64 KB`.
            r"(?<=\d )[KMG]i?B\b",
        )
    ),
    re.MULTILINE,
)
_MACRO_USES = re.compile(
    "|".join(
        (
            # As the header of a block.
            rf"^\s*(?:{_MACRO}|\w*for_?each\w*)\s*\((?:[^()]|\([^()]*\))*\)\s*\{{?\s*$",
            # With a type as an argument.
            rf"(?:{_MACRO}|\bva_arg|\bcast\w*)\s*\((?:[^()]*,)?\s*(?:{_TYPE_WORD}[\w *]*|\w+ ?\*+)[,)]",
            # Among the words of a declaration.
            rf"{_MACRO}[ *]+(?:{_TYPE_WORD}|(?:\w+[ *]+){{1,4}}\w+ ?\()|^\S.*{_MACRO}[ *]+\w+ ?\(",
            rf"\b(?!const){_TYPE_WORD}[ *]+{_MACRO}[ *]+\w",
            rf"\w +{_MACRO} ?\(\(|\)(?: const)? +{_MACRO}\s*[;{{(=]|\w[ *]+\w+ +{_MACRO} *[,);]",
            # A condition may stand between any two tokens, and a definition's body may be any tokens.
            r"^\s*#\s*(?:(?:if|ifn?def|elif)\b *[\w(!]|else\b|endif\b)|\\$",
        )
    )
)
_NO_DECLARATION = re.compile(r"^\s*(?:return|goto)\b[^(\\]*$")
_WORD = re.compile(rb"[A-Za-z_]\w*")
_NEAR = 6000


def without_decorations(code: str) -> str:
    """Blanks the macros that only decorate a declaration, such as `API int f();`. Lengths stay the same."""

    def blank(found: re.Match[str]) -> str:
        line = code[code.rfind("\n", 0, found.start()) + 1 : found.start()]
        return found[0] if line.lstrip().startswith("#") else " " * len(found[0].encode())

    return _DECORATIONS.sub(blank, code)


def uses_macros(code: str) -> bool:
    """Whether a line may be sound although the grammar cannot read it."""
    return bool(_MACRO_USES.search(code)) and not _NO_DECLARATION.search(code)


def misread_names(root: Node, source: bytes, start: int, end: int, *, doubt_types: bool) -> Iterator[int]:
    """Where the grammar got through only by taking a variable for a type, or for a macro that is a string."""
    for found in _WORD.finditer(source, start, end):
        node = root.descendant_for_byte_range(*found.span())
        parent = node and node.parent
        if not node or not parent or node.byte_range != found.span():
            continue
        if parent.type == "concatenated_string" and not (
            found[0].isupper() or found[0][:3] in (b"PRI", b"SCN")
        ):
            yield found.start()
        if parent.type == "macro_type_specifier" and found[0].islower() and b"typeof" not in found[0]:
            outer = parent.parent and parent.parent.parent
            following = _WORD.search(source, parent.end_byte, end)
            if following and outer and outer.type == "compound_statement":
                yield following.start()
        if parent.type != "declaration" or not parent.parent or parent.parent.type != "compound_statement":
            continue
        if node.type == "primitive_type" and parent.child_by_field_name("type") != node:
            yield found.start()
        if node.type == "type_identifier" and doubt_types:
            nearby = source[max(0, start - _NEAR) : start] + source[end : end + _NEAR]
            following = _WORD.search(source, found.end())
            if (following and following[0] == found[0]) or _is_variable(found[0], nearby):
                yield following.start() if following and following.end() <= end else found.start()


def _is_variable(name: bytes, code: bytes) -> bool:
    as_value = re.search(rb"(?<![\w.>])%b *(?:=[^=]|->|\[|\+\+|\((?!\*))" % name, code)
    as_type = re.search(
        rb"(?m)(?:^\s*|[(,;] *|const )%b[ *]+\w|typedef[^;]*\b%b\b|\} *%b;" % ((name,) * 3), code
    )
    return bool(as_value) and not as_type
