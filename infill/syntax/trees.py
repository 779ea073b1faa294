"""tree-sitter as the judge: which errors are new, and whether more typing could mend them."""

from tree_sitter import Node

from infill.syntax.lexing import CLOSING_LINE, unmatched
from infill.syntax.parsers import Parsed, Parsers
from infill.syntax.verdict import INCOMPLETE, VALID, Verdict


class TreeCheck:
    def __init__(self, parsers: Parsers, prefix: str, suffix: str, language: str, *, whole: bool) -> None:
        self._language = language
        self._whole = whole
        self._line = prefix.rpartition("\n")[2]
        self._prefix = prefix.encode()
        # Some grammars want the last line ended.
        self._suffix = suffix + "\n"
        self._before = parsers.parse(language, self._prefix + self._suffix.encode())

    def check(self, text: str, covers: int) -> Verdict:
        inserted = text.encode()
        start, end = len(self._prefix), len(self._prefix) + len(inserted)
        after = self._before.revised(self._prefix + inserted + self._suffix[covers:].encode())
        if self._only_old_errors(after, start, end):
            return VALID
        refused = self._before.refused_token(after.source, start, end)
        if refused is not None:
            return Verdict("invalid", len(inserted[: refused - start].decode(errors="ignore")))
        if (
            not self._before.tree.root_node.has_error
            and (extra := self._extra_closer(text, covers)) is not None
        ):
            return Verdict("invalid", extra)
        return INCOMPLETE

    def _only_old_errors(self, after: Parsed, start: int, end: int) -> bool:
        grown = len(after.source) - len(self._before.source)
        known = {(node.start_byte, node.end_byte) for node in self._before.errors()}
        for node in after.errors():
            if node.end_byte < start:
                if (node.start_byte, node.end_byte) not in known:
                    return False
            elif node.start_byte <= end or (node.start_byte - grown, node.end_byte - grown) not in known:
                return False
            elif self._whole and _unbalances(node, after.source, start):
                return False
        return True

    def _extra_closer(self, text: str, covers: int) -> int | None:
        """Where the text closes a bracket that the document closes again later."""
        rest = self._suffix.partition("\n")[0]
        before = unmatched(self._line + rest, self._language)
        after = unmatched(self._line + text + rest[covers:], self._language)
        if len(after.closers) - len(after.openers) <= len(before.closers) - len(before.openers):
            return None
        own = unmatched(text, self._language)
        return own.closers[-1] if own.closers else None


def _unbalances(error: Node, source: bytes, cursor: int) -> bool:
    """Whether an error further down may come of an opener or a closer that is wanted at the cursor."""
    if error.is_missing:
        return error.parent is not None and error.parent.start_byte < cursor
    return bool(CLOSING_LINE.match(source[error.start_byte : error.start_byte + 12].decode(errors="ignore")))
