"""What the language's own server said at a place, for as long as it holds while the user types on."""

import re
from dataclasses import dataclass, replace

from lsp_server.documents import Document
from lsp_server.extensions import HintsParams

MAX_NAMES = 5000
"""A longer list is dropped whole: part of one would rule out names that exist."""
MAX_SIGNATURE_CHARACTERS = 1000

_WORD = re.compile(r"[\w$]*")
_LAST_WORD = re.compile(r"[\w$]*\Z")


@dataclass(frozen=True)
class EditorHints:
    """Of one document. Each is kept with its place, as a line's number and that line's text up to there."""

    _names: tuple[int, str, tuple[str, ...]] = (-1, "", ())
    _signature: tuple[int, str, str] = (-1, "", "")

    def updated(self, document: Document, params: HintsParams) -> "EditorHints":
        at = document.point(params.position)
        place, hints = (at.line, document.before(at)), self
        if isinstance(params.names, list) and all(isinstance(name, str) for name in params.names):
            names = tuple(dict.fromkeys(filter(None, params.names)))
            hints = replace(hints, _names=(*place, names if len(names) <= MAX_NAMES else ()))
        if params.signature is not None:
            hints = replace(hints, _signature=(*place, params.signature[:MAX_SIGNATURE_CHARACTERS]))
        return hints

    def names(self, line: int, head: str) -> tuple[str, ...]:
        """None once the word can become none of them: the user is making a new name."""
        its_line, its_head, names = self._names
        if line != its_line or not head.startswith(its_head) or not _WORD.fullmatch(head, len(its_head)):
            return ()
        word = _LAST_WORD.findall(head[-100:])[0]
        return names if any(name.startswith(word) for name in names) else ()

    def signature(self, line: int, head: str) -> str:
        its_line, its_head, signature = self._signature
        is_open = head.count(")", len(its_head)) <= head.count("(", len(its_head))
        return signature if line == its_line and head.startswith(its_head) and is_open else ""
