"""The snippets for one line of a document. All that typing on the line cannot change is found once."""

import copy
import itertools
import re
from collections.abc import Callable, Iterator
from functools import cache

from infill.project import definitions, search
from infill.project.near_lines import NearLines
from infill.project.quoting import Quotation, Quoter
from infill.project.search import Searcher
from infill.project.secrets import SecretParameters
from infill.project.segment import IndexedText
from infill.request import Snippet

SHORT_SNIPPETS, SHORT_LINES_AFTER = 2, 2
FURTHER_SNIPPETS, TYPED_SNIPPETS, LINES_AFTER = 4, 14, 6
DEFINITIONS, MAX_DEFINITION_CHARACTERS = 3, 500
MAX_NAMESAKES = 3
"""A name with more definitions, such as `get`, says nothing of which is meant."""
_LINES_OF_A_TYPE = 150
MAX_NAMES = 20
_BEGUN_WORD = re.compile(r"\b[A-Za-z_]\w+\Z")


class Retrieval:
    def __init__(
        self,
        searcher: Searcher,
        near: NearLines,
        key: str,
        family: str,
        name_of: Callable[[IndexedText], str | None],
        known: SecretParameters,
    ) -> None:
        """`name_of` is as for `Quoter`. `known` are the credential parameters of the project's functions."""
        self._known = known
        self._searcher, self._key, self._family = searcher, key, family
        self._name_of = name_of = cache(name_of)
        self._quotations: dict[int, Quotation] = {}
        self._totals = search.tally(searcher.vote(search.query_around(near, family)))
        best = search.best_lines(self._totals)
        self._quoter = Quoter(name_of)
        short = (Quotation(searcher.place(line), 1, SHORT_LINES_AFTER, known) for line in best)
        self._short = self._quoter.quote(short, SHORT_SNIPPETS, "similar")
        self._further = copy.copy(self._quoter).quote(map(self._quotation, best), FURTHER_SNIPPETS, "similar")
        self._definitions = list(itertools.islice(self._defining(near), DEFINITIONS))

    def snippets(self, typed: str) -> tuple[Snippet, ...]:
        totals = search.tally(self._totals, self._searcher.vote(search.query_typed(typed, self._family)))
        quotations = map(self._quotation, search.best_lines(totals))
        with_typed = copy.copy(self._quoter).quote(quotations, TYPED_SNIPPETS, "typed")
        return (*self._short, *with_typed, *self._names(typed), *self._further, *self._definitions)

    def _names(self, typed: str) -> list[Snippet]:
        """The project's names that the word at the cursor may become, one on each line."""
        names: dict[str, None] = {}
        if word := _BEGUN_WORD.search(typed):
            for name, document in self._searcher.names_from(word[0], self._family):
                if len(names) < MAX_NAMES and name not in names and self._name_of(document) is not None:
                    names[name] = None
        return [Snippet("", "".join(f"{name}\n" for name in names), "typed")] if names else []

    def _quotation(self, line: int) -> Quotation:
        if line not in self._quotations:
            self._quotations[line] = Quotation(self._searcher.place(line), 1, LINES_AFTER, self._known)
        return self._quotations[line]

    def _defining(self, near: NearLines) -> Iterator[Snippet]:
        """The definitions of the names above the cursor, the nearest name first."""
        seen = set()
        uses = definitions.names_used(near.above, self._family)
        hashes = definitions.name_hashes((use.name.encode() for use in uses), self._family)
        for use, places in zip(uses, self._searcher.places_with(hashes, MAX_NAMESAKES), strict=True):
            if not places:
                continue
            # Of namesakes, the one in this file or its folder is the likeliest to be meant.
            place = max(places, key=lambda each: each.text.nearness_to(self._key))
            head = place.segment.quote(place.document, place.line, place.line + 1)
            if head not in seen and use.can_mean(head, in_this_file=place.text.key == self._key):
                seen.add(head)
                after = _LINES_OF_A_TYPE if definitions.is_type(head) else definitions.MAX_SIGNATURE_LINES
                whole = Quotation(place, 0, after, self._known).text
                if whole.startswith(head) and (name := self._name_of(place.text)) is not None:
                    text = "\n".join([*definitions.in_brief(whole), ""])
                    if text := text[: text.rfind("\n", 0, MAX_DEFINITION_CHARACTERS) + 1]:
                        yield Snippet(name, text, "definition")
