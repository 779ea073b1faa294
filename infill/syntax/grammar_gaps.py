"""Where the grammars and the real languages part: what they let pass, and what they cannot read."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from infill.syntax import c_family
from infill.syntax.lexing import code_only, unmatched

_STATEMENT_WORDS = "if else for return break continue case switch"
_RESERVED = {
    "c": f"{_STATEMENT_WORDS} while do goto struct union typedef static",
    "cpp": f"{_STATEMENT_WORDS} while do goto struct union typedef static",
    "go": f"{_STATEMENT_WORDS} func var const type import package range struct defer go",
    "java": f"{_STATEMENT_WORDS} while do try catch finally throw public private static",
    "csharp": f"{_STATEMENT_WORDS} while do try catch finally throw public private static",
    "javascript": f"{_STATEMENT_WORDS} while do try catch finally throw const var",
    "typescript": f"{_STATEMENT_WORDS} while do try catch finally throw var",
    "tsx": f"{_STATEMENT_WORDS} while do try catch finally throw var",
    "lua": "end then else elseif until do local return",
    "kotlin": "if else for while do return val var fun class",
    "ruby": "end else elsif when rescue ensure",
    "bash": "fi done esac then else elif do",
}
_SUSPECTS = {
    language: re.compile(rf"(?<![\w.$])(?:{words.replace(' ', '|')})(?![\w$])|,".encode())
    for language, words in _RESERVED.items()
}
# In these a reserved word is a fine name.
_FREE_NAMES = re.compile(r"jsx_|export_specifier|import_specifier|preproc_|attribute|labeled_tuple|setter")
_COMMA_LISTS = ("arguments", "object", "object_pattern", "parameter_list", "argument_list")
_GO_LISTS = ("argument_list", "literal_value", "parameter_list")
_GO_TOP_LEVEL = re.compile(r"comment|package_clause|(?!short_var)\w+_declaration|\W+|ERROR")

_LINE_END = re.compile(rb"[ \t]*(?://[^\n]*)?\n")
_BASH_STRUCTURE = re.compile(r"[;&|)}]|(?:fi|done|esac|then|do|else|elif)\b")


_TEMPLATE = r"\{\{.{0,400}?\}\}|\{%.{0,400}?%\}|\{#.{0,400}?#\}|<%.{0,400}?%>"
_PROSE = r"&|<(?=[ =\d])|(?<=[-=] )>(?= )|(?<= [-=])>"
_MASKED = {
    **dict.fromkeys(("html", "vue"), re.compile(rf"{_TEMPLATE}|<\?.{{0,400}}?\?>|{_PROSE}")),
    "svelte": re.compile(r"&|(?<=\{)@attach"),
    "yaml": re.compile(_TEMPLATE),
    "css": re.compile(r"""(?<=url\()[^)"'\n]+(?=\))"""),
}
"""What is sound, though the grammar has no rule for it. It is read as one word."""
_BEYOND_CSS = re.compile(r"\s*(?:@\w+ .*\S|--[\w-]+:|[\d.]+%)|.*(?:\\|progid:|unicode-range|::?[\w-]+\()")
_VARIED_ARGUMENTS = re.compile(r"(?i)@\w+ |\\|\[|^\s*(?:create|alter) table\b|\(select\b")
"""Dialects differ in an at-rule's conditions, a table's columns, subqueries, and how they quote names."""
_SQL_SLIP = re.compile(r"[,;)]|(?i:from|where)\b")


def readable(lines: str, language: str) -> bytes:
    """Whole lines as the grammar should see them. Offsets stay the same."""
    if language in _MASKED:
        lines = _MASKED[language].sub(lambda found: "_" * len(found[0].encode()), lines)
    return (c_family.without_decorations(lines) if language in ("c", "cpp") else lines).encode()


def overlooked(root: Node, source: bytes, start: int, end: int, language: str) -> int | None:
    """The first byte from `start` to `end` that the grammar took, though the language does not."""
    faults = [*_misplaced_tokens(root, source, start, end, language)]
    if language == "go":
        faults += _go_statements_at_top_level(root, source, start, end)
    if language in ("c", "cpp"):
        faults += c_family.misread_names(root, source, start, end, language)
    return min(faults, default=None)


def _misplaced_tokens(root: Node, source: bytes, start: int, end: int, language: str) -> Iterator[int]:
    for found in _SUSPECTS[language].finditer(source, start, end) if language in _SUSPECTS else ():
        node = root.descendant_for_byte_range(*found.span())
        if node is None or node.byte_range != found.span():
            continue
        if node.type == "," and _is_comma_after_nothing(node):
            yield found.start()
        if node.type != "," and node.is_named and _is_keyword_as_name(node, language):
            yield found.start()


def _is_comma_after_nothing(comma: Node) -> bool:
    previous, parent = comma.prev_sibling, comma.parent
    return bool(previous and parent and previous.type in ("(", "{", ",") and parent.type in _COMMA_LISTS)


def _is_keyword_as_name(word: Node, language: str) -> bool:
    """The lexer reads a keyword as a name wherever the keyword would not fit."""
    parent = word.parent
    if parent is None or _FREE_NAMES.match(parent.type) or parent.has_error:
        return False
    if language == "bash":
        return parent.type == "command_name"
    if language == "ruby":
        return word.type == "identifier" and parent.type not in (
            "call",
            "method",
            "singleton_method",
            "keyword_parameter",
        )
    return word.type in ("identifier", "type_identifier")


def _go_statements_at_top_level(root: Node, source: bytes, start: int, end: int) -> Iterator[int]:
    # A snippet with no package clause may well be bare statements.
    if root.has_error or not re.search(rb"(?m)^package \w", source):
        return
    node = root.first_child_for_byte(start)
    while node and node.start_byte < end:
        if not _GO_TOP_LEVEL.fullmatch(node.type) and node.start_byte >= start:
            yield node.start_byte
        node = node.next_sibling


def runs_into_next_line(root: Node, source: bytes, end: int, language: str) -> bool:
    """Whether the text before `end` parses only because the grammar reads on past the end of its line."""
    last = len(source[:end].rstrip())
    if language not in ("go", "c", "cpp") or not last or not _LINE_END.match(source, last):
        return False
    node = root.descendant_for_byte_range(last - 1, last)
    while node and node.end_byte == last and (parent := node.parent) and node.type != "comment":
        if language == "go" and parent.type in _GO_LISTS and node.is_named:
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
    """Whether it is between the line's own parentheses, where a gap in the grammar is no likely excuse."""
    inside = unmatched(taken, language).openers and unmatched(refused, language).closers
    return bool(inside) and not _VARIED_ARGUMENTS.search(taken + refused[:1])


def beyond_grammar(line: str, refused: str, language: str, has_gaps: bool) -> bool:
    """Whether a refusal may be the grammar's fault. `refused` is the line from the refused token on.

    `has_gaps`: the grammar cannot read other parts of the document either.
    """
    taken = line.removesuffix(refused)
    if language != "bash" and _ends_too_early(taken, refused):
        return False
    if language in ("sql", "css") and _in_arguments(taken, refused, language):
        return False
    if language == "sql":
        # It knows a part of each dialect. A clause that ends too early is wrong in all of them.
        return not _SQL_SLIP.match(refused) or (has_gaps and not re.search(r"[,=<>(]\s*$", taken))
    if language == "css":
        return bool(_BEYOND_CSS.match(line))
    if language in ("c", "cpp", "csharp"):
        code = code_only(line, language)[:400]
        return c_family.uses_macros(code) and (language != "csharp" or code.lstrip().startswith("#"))
    # Nearly any word is allowed anywhere in a shell, and the grammar knows only the usual ones.
    return language == "bash" and not _BASH_STRUCTURE.match(refused)
