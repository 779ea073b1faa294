"""The expressions in a Vue or Svelte template. The template's grammar takes them for plain text."""

import re
from collections.abc import Iterator

from infill.languages.parsers import Parsed, TimeBudget
from infill.syntax.embedding import Embedding
from infill.syntax.pairs import PairSyntax, pairs_in
from infill.syntax.refusals import first_refusal
from infill.syntax.vicinity import Vicinity

_SVELTE_TAG = re.compile(r"\s*(?:(?:#if|:else if|#key|@html|@render|@attach)\s|\.\.\.)")
_OWN_SYNTAX = re.compile(r"\s*[#:/@]")
"""Svelte's other tags, such as `#each`."""
_ATTRIBUTE = re.compile(r"(?:(?P<handler>@|v-on:|on)|(?P<pattern>v-for|v-slot|#)|[^\s=])[^\s=]*=$")


def fault(near: Vicinity, text: str, covers: int, budget: TimeBudget) -> int | None:
    """Where the text spoils an expression that begins and ends on its line."""
    line, start = near.before + text + near.after[covers:], len(near.before)
    for first, stop, opener, closer in _expressions(near, line):
        if first < start + len(text) and start <= stop and line[first:stop].strip():
            source = f"{opener}{line[first:stop]}{closer}".encode()
            parsed = Parsed.of(Embedding.of(near.language).expressions, source, budget)
            if not parsed.tree.root_node.has_error:
                continue
            refused = first_refusal(parsed, 0, len(source), budget).at
            at = first + len(source[:refused].decode(errors="ignore")) - len(opener)
            # An error further left is the user's own, unless the text goes on with that very token.
            if at >= start or not re.search(r"\w\W|\W\w|\s", line[at:start]):
                return max(0, min(at - start, len(text)))
    return None


def _expressions(near: Vicinity, line: str) -> Iterator[tuple[int, int, str, str]]:
    """Where each starts and stops, and what makes a program of it."""
    for stop, _, pair in pairs_in(near, line).closings:
        if not (pair and pair.embedded and pair.at >= 0):
            continue
        first = pair.at + len(pair.closer)
        attribute = (
            _ATTRIBUTE.search(line, 0, pair.at) if PairSyntax.of(near.language).code_attributes else None
        )
        if tag := _SVELTE_TAG.match(line, first, stop):
            yield tag.end(), stop, "(", ")"
        elif attribute and attribute["handler"]:
            yield first, stop, "() => {", "}"
        elif not (attribute and attribute["pattern"]) and not _OWN_SYNTAX.match(line, first, stop):
            yield first, stop, "(", ")"
