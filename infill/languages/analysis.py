"""The questions that can be asked about a document. Each is worked out when asked, for that name alone."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache

from infill.languages import lexer
from infill.languages.calls import Call, Signature, call_of, signature_of
from infill.languages.grammars import built_in
from infill.languages.language import language_named
from infill.languages.parsers import Parsers, TooHard
from infill.languages.resolver import MOST_STEPS, Resolver
from infill.languages.symbols import Binding, Occurrence

SECONDS = 0.3
"""For parsing, by default. That is enough for some tens of thousands of lines."""
_PARSERS = Parsers()
_NOT_ASCII = re.compile(r"[^\x01-\x7f]")


@lru_cache(maxsize=16)
def analyse(text: str, language: str | None, seconds: float = SECONDS) -> "Analysis":
    """For a text whose lines end in line feeds. If parsing takes more than `seconds`, it has no scopes."""
    known, parsed = language_named(language), None
    if known.grammar:
        with suppress(TooHard):
            parsed = _PARSERS.parse(known.name, _NOT_ASCII.sub(_stand_in, text).encode(), seconds)
    return Analysis(text, known, parsed)


def _stand_in(found: re.Match[str]) -> str:
    """One byte that parses alike, so that the tree's offsets count characters."""
    return " " if found[0].isspace() or found[0] == "\ufeff" else "X" if found[0].isupper() else "x"


class Analysis(Resolver):
    def binding(self, word: Occurrence) -> Binding | None:
        """None if this file does not define it, or if it is a member of an unknown type."""
        return self._binding(word, MOST_STEPS)

    def uses(self, binding: Binding) -> list[Occurrence]:
        """With its definitions."""
        return [word for word in self.named(binding.name) if self.binding(word) == binding]

    def lookup(self, name: str, offset: int, namespace: str | None = None) -> Binding | None:
        """What a name would mean if it were written at an offset. By default, in any namespace."""
        return self._lookup(name, self.scope_at(offset), offset, namespace)

    def visible(self, offset: int) -> list[Binding]:
        """From the innermost scope out. It reads the whole file."""
        names = dict.fromkeys(word.name for word in self.occurrences() if word.defines)
        found = filter(None, (self.lookup(name, offset) for name in names))
        return sorted(found, key=lambda binding: -len(binding.scope.chain))

    def is_built_in(self, name: str) -> bool:
        return name in built_in(self.language.name)

    def owner(self, word: Occurrence) -> str | None:
        """The type that a member or a key is known to belong to, as this file spells it."""
        if word.role == "name" and not word.shorthand and (binding := self.binding(word)):
            word = binding.definitions[0]
        found = self._owner(word, MOST_STEPS)
        return found.name if found else None

    def bases(self, name: str) -> list[str]:
        """What a type extends or implements."""
        return [*dict.fromkeys(base for word in self.named(name) for base in self._bases_at(word))]

    @cached_property
    def wildcards(self) -> list[str]:
        """The modules whose every name is imported."""
        places = re.finditer(r"\*|\b(?:using|import)\b", self.text) if self.has_scopes else ()
        found = (each for at in places for each in self.page(at.start()).around("wildcard", *at.span()))
        return [*dict.fromkeys(self.source(each.span("source"), each.start) for each in found)]

    def calls(self, name: str) -> list[Call]:
        return [call for word in self.named(name) if (call := call_of(self, word))]

    def signatures(self, name: str) -> list[Signature]:
        """For the name of a type, those of its constructors."""
        words = [*self.named(name)]
        if any(word.defines == "type" for word in words):
            constructors = (word for each in self.language.constructors for word in self.named(each))
            words += (word for word in constructors if word.defines and word.scope.name == name)
        return [signature for word in words if (signature := signature_of(self, word))]

    def call_at(self, offset: int) -> Call | None:
        """The innermost whose brackets hold an offset."""
        calls = (call_of(self, word) for word in self._heads("call", offset))
        return next((call for call in calls if call and call.start <= offset <= call.end), None)

    def signature_at(self, offset: int) -> Signature | None:
        found = (signature_of(self, word) for word in self._heads("signature", offset))
        return next((each for each in found if each and each.start <= offset <= each.end), None)

    def pair(self, offset: int) -> lexer.Bracketed | None:
        """The innermost closed brackets around an offset. This needs no grammar."""
        return self._brackets.around(offset)

    @cached_property
    def _brackets(self) -> lexer.Brackets:
        return lexer.Brackets(self.text, self.language.name)

    def _heads(self, capture: str, offset: int) -> list[Occurrence]:
        """The names before the lists that hold an offset, the innermost first."""
        found = self.page(offset).all[capture] if self.has_scopes else []
        lists = [(span, each.node) for each in found if (span := each.span("list"))]
        around = sorted(((span, node.start_byte) for span, node in lists if span[0] <= offset <= span[1]))
        return [word for _, start in reversed(around) if (word := self.at(start))]
