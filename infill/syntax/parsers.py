"""Incremental parsing with a bound on the work, and the places where a parse went wrong."""

import re
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tree_sitter import LogType, Node, Parser, Tree

from infill.syntax.grammars import load_grammar

RECENT_TREES = 8
# tree-sitter reports every 100 steps. Counting those, not seconds, keeps verdicts repeatable.
MAX_REPORTS = 6000
CHUNK = 4096

_STEP = re.compile(r"process version:\d+, version_count:\d+, state:(\d+), row:(\d+), col:(\d+)")
_BLANK = re.compile(rb"\s*")


class TooHard(Exception):
    """The parser ran out of steps."""


@dataclass(frozen=True)
class Parsed:
    language: str
    source: bytes
    tree: Tree

    def revised(self, source: bytes) -> "Parsed":
        """The parse of a similar source. This one stays as it is."""
        if source == self.source:
            return self
        return Parsed(self.language, source, _parse(self.language, source, self._edited(source)))

    def errors(self) -> Iterator[Node]:
        """The outermost nodes that are in error or missing, in order."""
        pending = [self.tree.root_node] if self.tree.root_node.has_error else []
        while pending:
            node = pending.pop()
            faulty = [] if node.is_error else [child for child in node.children if child.has_error]
            if faulty:
                pending += reversed(faulty)
            else:
                # Also a node whose missing token is a hidden one, such as a line end.
                yield node

    def refused_token(self, source: bytes, start: int, end: int) -> int | None:
        """The offset of the first token of `source[start:end]` that the parser cannot take.

        None if it takes them all, or is still recovering from an earlier error when it reaches them. A tree
        cannot tell this, because recovery puts its error nodes where they cost least. The parser's log can.
        """
        log: list[str] = []
        keep = ("process", "detect_error", "resume")

        def note(_: LogType, message: str) -> None:
            if message.startswith(keep):
                log.append(message)

        try:
            _parse(self.language, source, self._edited(source), note, stop_after=end)
        except TooHard:
            pass
        return _first_refusal(log, source, start, end)

    def _edited(self, source: bytes) -> Tree:
        old = self.source
        start = _shared_length(old, source)
        shared_end = _shared_length(old[start:][::-1], source[start:][::-1])
        old_end, new_end = len(old) - shared_end, len(source) - shared_end
        tree = self.tree.copy()
        tree.edit(start, old_end, new_end, _point(old, start), _point(old, old_end), _point(source, new_end))
        return tree


class Parsers:
    """Keeps a few recent trees, so that the next keystroke re-parses only what it changed."""

    def __init__(self) -> None:
        self._recent: deque[Parsed] = deque(maxlen=RECENT_TREES)
        self._lock = threading.Lock()

    def parse(self, language: str, source: bytes) -> Parsed:
        with self._lock:
            for earlier in self._recent:
                if earlier.language == language and _alike(earlier.source, source):
                    parsed = earlier.revised(source)
                    self._recent.remove(earlier)
                    break
            else:
                parsed = Parsed(language, source, _parse(language, source, None))
            self._recent.appendleft(parsed)
            return parsed


def _parse(
    language: str,
    source: bytes,
    old: Tree | None,
    logger: Callable[[LogType, str], None] | None = None,
    stop_after: int | None = None,
) -> Tree:
    reports = 0

    def give_up(offset: int, _: bool) -> bool:
        nonlocal reports
        reports += 1
        return reports > MAX_REPORTS or (stop_after is not None and offset > stop_after)

    parser = Parser(load_grammar(language))
    if logger:
        parser.logger = logger
    reuse = {"old_tree": old} if old else {}
    try:
        return parser.parse(lambda at, _: source[at : at + CHUNK], progress_callback=give_up, **reuse)  # type: ignore[arg-type]
    except ValueError as error:
        raise TooHard from error


def _first_refusal(log: list[str], source: bytes, start: int, end: int) -> int | None:
    row, column = _point(source, start)
    line_starts = [start - column, *(start + found.end() for found in re.finditer(b"\n", source[start:end]))]

    def next_token(step: str) -> int:
        found = _STEP.match(step)
        line = int(found[2]) - row if found else -1
        if not found or not 0 <= line < len(line_starts):
            return end if line > 0 else -1
        return _skip_blanks(source, line_starts[line] + int(found[3]))

    # A step's position is the end of the token before, which may be some lines up.
    last_token_end = _point(source, len(source[:start].rstrip()))
    step = ""
    furthest = (-1, -1)
    failed = ""
    for message in log:
        if message.startswith("process"):
            step = message
        elif message.startswith("detect_error") and (found := _STEP.match(step)):
            # The parser follows several readings at once, and only resumes when the last has failed.
            point = (int(found[2]), int(found[3]))
            if point > furthest:
                furthest, failed = point, step
        elif message.startswith("resume") and failed:
            if furthest >= last_token_end:
                at = max(next_token(failed), _skip_blanks(source, start))
                return at if at < end else None
            if furthest[0] >= last_token_end[0] - 1:
                return None
            furthest, failed = (-1, -1), ""
    return None


def _skip_blanks(source: bytes, offset: int) -> int:
    found = _BLANK.match(source, offset)
    return found.end() if found else offset


def _alike(one: bytes, other: bytes) -> bool:
    return one[:200] == other[:200] or one[-200:] == other[-200:]


def _shared_length(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
