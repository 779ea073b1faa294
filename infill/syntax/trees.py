"""tree-sitter as the judge: which errors are new, and whether more typing could mend them."""

import re
from functools import cached_property

from tree_sitter import Node

from infill.languages import language_named
from infill.languages.parsers import Parsed, TimeBudget
from infill.syntax import quirks
from infill.syntax.balance import Balance
from infill.syntax.lexing import CLOSING_LINE, code_only, has_code, unmatched
from infill.syntax.pruning import Pruned
from infill.syntax.refusals import Refusal, first_refusal
from infill.syntax.validity import INCOMPLETE, SEEMS_VALID, UNCHECKED, VALID, Validity

LOOKAHEAD = 2000
"""How far past the text a refused token may be blamed on it."""

_NEXT_TOKEN = re.compile(rb"(?:\s+|//[^\n]*|/\*.*?\*/|#[^\n]*)*+(?:\w+|\S)?", re.DOTALL)


class TreeCheck:
    def __init__(self, around: Pruned, line: str, rest: str, budget: TimeBudget) -> None:
        """The cursor stands between `line` and `rest`."""
        self._around, self._line, self._rest, self._budget = around, line, rest, budget
        self._language = around.parsed.language
        self._block_comment = language_named(self._language).block_comment
        self._prefix, self._suffix = around.above + line, rest + around.below
        self._head = self._prefix.encode()
        self._before = around.parsed.revised(self._source("", 0), budget)
        self._was_sound = not self._before.tree.root_node.has_error

    def check(self, text: str, covers: int) -> Validity:
        validity = self._check(text, covers)
        if validity.status == "valid" and not self._suits_its_block(text, covers):
            validity = INCOMPLETE
        unknown_dialect = quirks.Quirks.of(self._language).partial and self._around.has_far_errors
        return UNCHECKED if unknown_dialect and validity == INCOMPLETE else validity

    def _check(self, text: str, covers: int) -> Validity:
        if self._leaves_comment_open(text, covers):
            closed = self.check(f"{text} {self._block_comment[1]}", covers)
            return closed if closed.status == "invalid" and (closed.error_at or 0) < len(text) else INCOMPLETE
        after, start, end = self._with(text, covers)
        if self._is_comment(text, after, start, end):
            return SEEMS_VALID if "/*" in text else VALID
        root = after.tree.root_node
        fault = quirks.wrongly_accepted(root, after.source, start, end, self._language)
        runs_on = quirks.runs_into_next_line(root, after.source, end, self._language)
        if fault is None and self._only_old_errors(after, start, end):
            return INCOMPLETE if runs_on else VALID
        # Text that follows on the line has to be taken too.
        rest = self._rest[covers:] if has_code(self._rest[covers:], self._language) else ""
        refusal = self._refusal(after, end + len(rest.rstrip().encode()))
        if refusal.at is not None and not self._was_refused_before(refusal.at, after.source, end):
            fault = refusal.at if fault is None else min(fault, refusal.at)
        if fault is not None:
            return self._refused(text, covers, len(after.source[start:fault].decode(errors="ignore")))
        if (extra := self._extra_closer(text, covers)) is not None:
            return Validity("invalid", extra)
        # Where all else is sound, the error that is left belongs to this line.
        sound = self._was_sound or not (refusal.lost or self._around.parsed.tree.root_node.has_error)
        if sound or runs_on or not self._joins_up(text, covers, after, end):
            return INCOMPLETE
        return UNCHECKED if refusal.lost else SEEMS_VALID

    def _with(self, text: str, covers: int) -> tuple[Parsed, int, int]:
        start = len(self._head)
        return (
            self._before.revised(self._source(text, covers), self._budget),
            start,
            start + len(text.encode()),
        )

    def _source(self, text: str, covers: int) -> bytes:
        line = quirks.preprocessed(self._line + text + self._rest[covers:], self._language)
        return self._around.source_with(line)

    def _refusal(self, parsed: Parsed, end: int) -> Refusal:
        # An operator that is half typed, such as the `..` of `...`, is the text's to finish.
        begun = len(self._line) - len(self._line.rstrip(".=/!&|")) if self._rest.strip() else 0
        return first_refusal(parsed, len(self._head) - begun, end, self._budget)

    def _was_refused_before(self, at: int, source: bytes, end: int) -> bool:
        """Whether it is an error of the user's own, in a later phrase of the line."""
        old = at - len(source) + len(self._before.source)
        between = unmatched(source[end:at].decode(errors="ignore"), self._language)
        later = between.closers or (b";" in source[end:at] and "(" not in self._line)
        return bool(later) and self._refusal(self._before, old + 1).at == old

    def _is_comment(self, text: str, after: Parsed, start: int, end: int) -> bool:
        """Whether the text lies in one comment, and takes no good code into it."""
        first, last = start + len(text) - len(text.lstrip()), end - len(text) + len(text.rstrip())
        node = after.tree.root_node.descendant_for_byte_range(first, last)
        if not node or node.type != "comment" or first >= last or self._was_sound:
            return False
        # A comment of one line may stand where a block's end is missing.
        return b"\n" in after.source[node.start_byte : node.end_byte]

    def _leaves_comment_open(self, text: str, covers: int) -> bool:
        """Whether a block comment runs on from here that nothing closes, or that would swallow good code."""
        written = self._prefix + text
        if language_named(self._language).is_markup:
            opened = written.rfind("<!--")
            return opened >= 0 and "-->" not in written[opened:] and "-->" not in self._suffix[covers:]
        opened = written.rfind("/*")
        if not self._block_comment or opened < 0 or "*/" in written[opened + 2 :]:
            return False
        line_start = written.rfind("\n", 0, opened) + 1
        marked = written[line_start:opened] + "/**/."
        if not code_only(marked, self._language).endswith("    .") or written[opened - 1 : opened] == "/":
            return False
        return "*/" not in self._suffix[covers:] or (self._was_sound and opened >= len(self._prefix) - 1)

    def _only_old_errors(self, after: Parsed, start: int, end: int) -> bool:
        grown = len(after.source) - len(self._before.source)
        for node in after.errors():
            if node.end_byte < start:
                known = node.byte_range in self._old_errors
            else:
                moved = (node.start_byte - grown, node.end_byte - grown)
                known = node.start_byte > end and moved in self._old_errors
                known = known and not _may_want_the_cursor(node, after.source, start, end)
            if not known or _is_near(node, after.source, start, end):
                return False
        return True

    @cached_property
    def _old_errors(self) -> set[tuple[int, int]]:
        return {node.byte_range for node in self._before.errors()}

    def _refused(self, text: str, covers: int, at: int) -> Validity:
        written = text + self._rest[covers:]
        line = (self._line + written[:at]).rpartition("\n")[2]
        rest = written[at:].partition("\n")[0]
        if not quirks.may_be_wrongly_refused(line + rest, rest, self._language, self._around.has_far_errors):
            return Validity("invalid", min(at, len(text)))
        return UNCHECKED if self._balance(text, covers).settles(self._old_balance) else INCOMPLETE

    def _extra_closer(self, text: str, covers: int) -> int | None:
        """Where the text closes a bracket that the document closes again later."""
        own = unmatched(text, self._language).closers
        if not own:
            return None
        rest = self._rest
        before = unmatched(self._line + rest, self._language)
        after = unmatched(self._line + text + rest[covers:], self._language)
        if len(after.closers) - len(after.openers) <= len(before.closers) - len(before.openers):
            return None
        if self._was_sound:
            return own[-1]
        without, _, _ = self._with(text[: own[-1]] + text[own[-1] + 1 :], covers)
        return None if without.tree.root_node.has_error else own[-1]

    def _joins_up(self, text: str, covers: int, after: Parsed, end: int) -> bool:
        """In a document with other errors: whether the parser goes on from the text into what follows."""
        source, balance = after.source, self._balance(text, covers)
        following = _next_token_end(source, end)
        finished = code_only(text, self._language).rstrip()[-1:] in ";{}" or text.lstrip().startswith("#")
        if finished and balance.even and not self._old_balance.even:
            return True
        if not source[end:].strip() or not balance.settles(self._old_balance):
            return False
        reach = max(following, end + min(LOOKAHEAD, balance.block_end - len(self._prefix + text)))
        refused = self._refusal(after, reach).at
        if refused is None:
            return reach < len(source) or balance.block_end < len(self._prefix + text + self._suffix[covers:])
        # An error that stood there before is not the text's, if the text ends what it began.
        grown = len(source) - len(self._before.source)
        old = self._refusal(self._before, reach - grown).at
        left_open = unmatched(self._line + text + self._rest[covers:], self._language).openers
        return old == refused - grown and (finished or (refused >= following and not left_open))

    def _suits_its_block(self, text: str, covers: int) -> bool:
        """Whether a block that the text opens can start and end as it does: `if (a) {` takes no `catch`."""
        if not code_only(text, self._language).rstrip().endswith("{"):
            return True
        balance, (after, _, end) = self._balance(text, covers), self._with(text, covers)
        if not balance.pair or balance.pair[0] < len(self._prefix):
            return True
        document, root = self._prefix + text + self._suffix[covers:], after.tree.root_node
        closer, line_end = (len(document[:at].encode()) for at in (balance.pair[1], balance.block_end))
        if quirks.wrongly_accepted(root, after.source, closer, line_end, self._language) is not None:
            return False
        places = ((end, _next_token_end(after.source, end)), (closer + 1, line_end))
        return all(first_refusal(after, *each, self._budget).at is None for each in places)

    def _balance(self, text: str, covers: int) -> Balance:
        written = self._prefix + text
        return Balance(written + self._suffix[covers:], len(written), self._language)

    @cached_property
    def _old_balance(self) -> Balance:
        return self._balance("", 0)


def _next_token_end(source: bytes, start: int) -> int:
    token = _NEXT_TOKEN.match(source, start)
    assert token
    return token.end()


def _is_near(error: Node, source: bytes, start: int, end: int) -> bool:
    """Whether an error is in the statement that the text is in, where it may be the text's to mend."""
    between = source[error.end_byte : start] if error.end_byte < start else source[end : error.start_byte]
    return between.count(b"\n") <= 3 and not re.search(rb"[;{}]|:\n", between)


def _may_want_the_cursor(error: Node, source: bytes, start: int, end: int) -> bool:
    """Whether an error further down may come of something that is missing at the cursor."""
    if source.count(b"{") != source.count(b"}"):
        return True
    if error.is_missing:
        return error.parent is not None and error.parent.start_byte < start
    first = source[error.start_byte : error.start_byte + 12].decode(errors="ignore")
    return bool(CLOSING_LINE.match(first)) or not source[end : error.start_byte].strip()
