"""Incremental parsing with a bound on the work, and the places where a parse went wrong."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from tree_sitter import LogType, Node, Parser, Tree

from infill.languages.grammars import load_grammar
from infill.text.sequences import shared_ends

RECENT_TREES = 8
CHUNK = 4096
SECONDS = 0.12
"""Sound code needs a fraction of this. Recovering from error upon error can take many seconds."""
SECONDS_FOR_EACH_TEXT = 0.004


class TooHard(Exception):
    """The parser ran out of time or of stack."""


class Listener(Protocol):
    """Reads the parser's log, until it `is_done`."""

    is_done: bool

    def hear(self, kind: LogType, message: str) -> None: ...


class TimeBudget:
    """Time for parsing, in the thread's own processor time, so that a busy machine judges the same."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self.seconds = seconds

    def renew(self) -> None:
        self.seconds = min(SECONDS, self.seconds + SECONDS_FOR_EACH_TEXT)


@dataclass(frozen=True)
class Parsed:
    language: str
    source: bytes
    tree: Tree

    @classmethod
    def of(cls, language: str, source: bytes, budget: TimeBudget) -> "Parsed":
        return cls(language, source, _parse(language, source, None, budget))

    def revised(self, source: bytes, budget: TimeBudget) -> "Parsed":
        """The parse of a similar source. This one stays as it is."""
        if source == self.source:
            return self
        return Parsed(self.language, source, _parse(self.language, source, self._edited(source), budget))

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

    def trace(self, start: int, end: int, budget: TimeBudget, listener: Listener) -> None:
        """Parses it again, afresh from `start` to `end`, for the parser's log alone."""
        source, tree = self.source, self.tree.copy()
        # A subtree that is taken over from the old tree would hide the errors in it.
        first, last = point(source, start), point(source, end)
        tree.edit(start, end, end, first, last, last)
        with suppress(TooHard):
            _parse(self.language, source, tree, budget, listener)
        if budget.seconds < 0:
            raise TooHard

    def _edited(self, source: bytes) -> Tree:
        old = self.source
        start, shared_end = shared_ends(old, source)
        old_end, new_end = len(old) - shared_end, len(source) - shared_end
        tree = self.tree.copy()
        tree.edit(start, old_end, new_end, point(old, start), point(old, old_end), point(source, new_end))
        return tree


class Parsers:
    """Keeps a few recent trees, so that the next line re-parses only what it changed."""

    def __init__(self) -> None:
        self._recent: deque[Parsed] = deque(maxlen=RECENT_TREES)
        self._lock = threading.Lock()

    def parse(self, language: str, source: bytes, seconds: float = SECONDS) -> Parsed:
        with self._lock:
            for earlier in self._recent:
                if earlier.language == language and _alike(earlier.source, source):
                    parsed = earlier.revised(source, TimeBudget(seconds))
                    self._recent.remove(earlier)
                    break
            else:
                parsed = Parsed.of(language, source, TimeBudget(seconds))
            self._recent.appendleft(parsed)
            return parsed


def _parse(
    language: str, source: bytes, old: Tree | None, budget: TimeBudget, listener: Listener | None = None
) -> Tree:
    parser = Parser(load_grammar(language), logger=listener.hear if listener else None)
    until = time.thread_time() + budget.seconds

    def give_up(*_: object) -> bool:
        return time.thread_time() > until or (listener is not None and listener.is_done)

    def read(offset: int, _: object) -> bytes:
        # Never end the input early to stop the parser: it crashes if that cuts a character in two.
        return source[offset : offset + CHUNK]

    try:
        if old is None:
            return parser.parse(read, progress_callback=give_up)
        return parser.parse(read, old, progress_callback=give_up)
    except ValueError as error:
        raise TooHard from error
    finally:
        budget.seconds = until - time.thread_time()


def _alike(one: bytes, other: bytes) -> bool:
    return one[:200] == other[:200] or one[-200:] == other[-200:]


def point(source: bytes, offset: int) -> tuple[int, int]:
    """The row and the column in bytes."""
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
