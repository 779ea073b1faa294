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
class _Anchor:
    line: int
    head: str
    """The line's text up to the place."""

    def typed_since(self, line: int, head: str) -> str | None:
        return head[len(self.head) :] if line == self.line and head.startswith(self.head) else None


@dataclass(frozen=True)
class EditorHints:
    """Of one document. A cursor is given as its line's number, and that line's text before it."""

    _names: tuple[_Anchor, tuple[str, ...]] | None = None
    _signature: tuple[_Anchor, str] | None = None

    def updated(self, document: Document, params: HintsParams) -> "EditorHints":
        at = document.point(params.position)
        anchor, hints = _Anchor(at.line, document.lines[at.line][: at.index]), self
        if isinstance(params.names, list) and all(isinstance(name, str) for name in params.names):
            names = tuple(dict.fromkeys(filter(None, params.names)))
            hints = replace(hints, _names=(anchor, names if len(names) <= MAX_NAMES else ()))
        if params.signature is not None:
            hints = replace(hints, _signature=(anchor, params.signature[:MAX_SIGNATURE_CHARACTERS]))
        return hints

    def names(self, line: int, head: str) -> tuple[str, ...]:
        """None once the word can become none of them: the user is making a new name."""
        if not self._names:
            return ()
        anchor, names = self._names
        typed = anchor.typed_since(line, head)
        if typed is None or not _WORD.fullmatch(typed):
            return ()
        word = _LAST_WORD.findall(head[-100:])[0]
        return names if any(name.startswith(word) for name in names) else ()

    def signature(self, line: int, head: str) -> str:
        if not self._signature or (typed := self._signature[0].typed_since(line, head)) is None:
            return ""
        return self._signature[1] if typed.count(")") <= typed.count("(") else ""
