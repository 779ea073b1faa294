"""Where the language's own server is worth asking, and what to take from its answers."""

import re
from typing import Any

from lsprotocol.types import CompletionItemKind

WORD = re.compile(r"[\w$#]*")
_NAME = re.compile(r"[\w$#]+")
_IMPORT = re.compile(r"\s*(from|import|use)\s")
_NOT_NAMES = (CompletionItemKind.Text, CompletionItemKind.Keyword, CompletionItemKind.Snippet)
_ROUND = 50
"""Several servers call every list incomplete, but those that are cut short end at a multiple of this."""


def name_start(before: str) -> int | None:
    """Where a member or an imported name starts, if one is being typed at the end of `before`."""
    head = before[: len(before) - len(WORD.findall(before[:-200:-1])[0])]
    in_import = _IMPORT.match(head) and head[-1] in " \t,{(" and head.split()[-1] != "as"
    return len(head) if in_import or head.endswith((".", "::", "->")) else None


def call_start(before: str) -> int | None:
    """The place after the innermost parenthesis that is open."""
    depth = 0
    for found in reversed(list(re.finditer(r"[()]", before))):
        depth += 1 if found[0] == ")" else -1
        if depth < 0:
            return found.end()
    return None


def names_in(results: list[Any]) -> list[str]:
    """From completion lists, with entries such as `.size` or `size(int)`. Empty if a list was cut short."""
    names = []
    for result in results:
        is_list = isinstance(result, dict)
        items = _objects(result.get("items") if is_list else result)
        if is_list and result.get("isIncomplete") and items and len(items) % _ROUND == 0:
            return []
        for item in items:
            name = _NAME.search(str(item.get("filterText") or item.get("label") or ""))
            if name and item.get("kind") not in _NOT_NAMES:
                names.append(name[0])
    return list(dict.fromkeys(names))


def signature_in(results: list[Any]) -> str | None:
    """The label of the first active signature."""
    for result in _objects(results):
        if signatures := _objects(result.get("signatures")):
            active = result.get("activeSignature")
            index = active if isinstance(active, int) and 0 <= active < len(signatures) else 0
            label = signatures[index].get("label")
            return label if isinstance(label, str) else None
    return None


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
