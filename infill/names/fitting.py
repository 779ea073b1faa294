"""Checks a fill against the names that exist: completes one that stops short, and refuses a wrong one."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from infill.names.undefined import NameCheck, sole
from infill.request import Snippet
from infill.syntax import Checker
from infill.syntax.imports import ImportSyntax, repeated_import

_IMPORT_REACH = 32_000
_MODULE_PATH = re.compile(
    r"""(?:^\s*(?:from|import|use) +|\bfrom *["']|\brequire\(["']|^\s*")([\w./:@-]*[./:])\w*\Z"""
)
_ASSIGNED = re.compile(r" *(?::[^=\n]+)?=(?!=)")


class Misnomer(NamedTuple):
    reason: str
    at: int
    """In the fill."""


class Names:
    """For one cursor. `listed`, if not empty, is all that the word at the cursor can become."""

    def __init__(self, checker: Checker, related: Sequence[Snippet], listed: Sequence[str]) -> None:
        self.scope = NameCheck(checker, related)
        self._region, self._near, self._related = checker.region, checker.near, related
        self._starts_import = re.compile(ImportSyntax.of(checker.near.language).start).match
        self._typed = re.split(r"[^\w$]", checker.near.before[-200:])[-1]
        words = (re.split(r"[^\w$]", name, maxsplit=1)[0] for name in listed if name.startswith(self._typed))
        # If none starts as the user has, they are writing a new name.
        self._listed = frozenset(filter(None, words))
        self._completions: dict[str, tuple[int, str]] = {}

    def expected(self) -> tuple[str, ...]:
        """The project's modules that the word at the cursor can become, once some of it is typed."""
        return tuple(sorted(name for name in self._modules if self._typed and name.startswith(self._typed)))

    def completion(self, fill: str) -> tuple[int, str]:
        """Where a name in the fill stops short of a real one, and the letters that it lacks, if any."""
        if fill not in self._completions:
            self._completions[fill] = self._completion(fill)
        return self._completions[fill]

    def _completion(self, fill: str) -> tuple[int, str]:
        word, end = self._first_word(fill)
        if re.match(r"\w", self._near.after) or not fill.strip():
            return 0, ""
        if end and (known := self._listed or self._modules):
            if word in known or _ASSIGNED.match(fill, end):
                return 0, ""
            return end, (sole(name for name in known if name.startswith(word)) or word)[len(word) :]
        for name, start, _ in self.scope.undefined(fill):
            end = start + len(name)
            at_an_end = start < 0 or not re.search(r"\w", fill[end:])
            if at_an_end and len(name) > 2 and (real := self.scope.completed(name)):
                return end, real[len(name) :]
        return 0, ""

    def misnomer(self, fill: str) -> Misnomer | None:
        """A name that is surely wrong there."""
        word, end = self._first_word(fill)
        unlisted = end and self._listed and word not in self._listed and not re.match(r"\w", self._near.after)
        if unlisted and not _ASSIGNED.match(fill, end):
            return Misnomer("it has a name that the language's server does not list", 0)
        lines = (self._near.before + fill).split("\n")
        if self._in_import or any(self._starts_import(line.lstrip()) for line in lines):
            prefix, suffix = self._region.prefix[-_IMPORT_REACH:], self._region.suffix[: _IMPORT_REACH // 8]
            if (at := repeated_import(prefix, fill, suffix, self._near.language)) is not None:
                return Misnomer("it repeats an import", at)
        return None

    def _first_word(self, fill: str) -> tuple[str, int]:
        """The word at the cursor, and how much of it the fill writes."""
        rest = re.split(r"[^\w$]", fill, maxsplit=1)[0]
        return self._typed + rest, len(rest)

    @cached_property
    def _in_import(self) -> bool:
        """Whether the line may be part of an import of several lines."""
        first = next((line for line in reversed(self._near.above) if not line[0].isspace()), "")
        return self._near.before[:1].isspace() and bool(self._starts_import(first))

    @cached_property
    def _modules(self) -> frozenset[str]:
        """The project's modules, as far as they are known, if the cursor is in a path among them."""
        path = _MODULE_PATH.search(self._near.before[-200:])
        if not path or (self._near.before.lstrip().startswith('"') and not self._in_import):
            return frozenset()
        parts = {part for snippet in self._related for part in re.findall(r"\w+", snippet.path)}
        parent = re.findall(r"\w+", path[1])[-1:]
        if not (path[1].startswith((".", "crate", "super")) or parts.intersection(parent)):
            return frozenset()
        lines = [line for each in self._related for line in each.text.split("\n")] + [*self._near.above]
        named = (line for line in lines if self._starts_import(line) or line.isidentifier())
        return frozenset(parts.union(*(re.findall(r"\w+", line) for line in named)))
