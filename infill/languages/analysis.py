"""The questions that can be asked about a document. Each is worked out when asked, for that name alone."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from infill.languages import lexer
from infill.languages.calls import Call, Signature, call_of, signature_of
from infill.languages.document import Document
from infill.languages.grammars import built_in
from infill.languages.language import Language, language_named
from infill.languages.parsers import Parsed, Parsers, TooHard
from infill.languages.scoping import Definitions
from infill.languages.symbols import Binding, Occurrence, Scope, Span

SECONDS = 0.3
"""For parsing, by default. That is enough for some tens of thousands of lines."""
_MOST_STEPS = 6
"""From a receiver to its type, or from a type to its bases. Code can go round in circles."""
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


class _Type(NamedTuple):
    name: str
    home: Scope | None
    """Where this file binds that name. Two functions may each have a class of one name."""


class Analysis(Document):
    def __init__(self, text: str, language: Language, parsed: Parsed | None) -> None:
        super().__init__(text, language, parsed)
        self._by_name: dict[str, Definitions] = {}
        self._members: dict[str, dict[_Type, list[Occurrence]]] = {}
        self._bases: dict[_Type, list[_Type]] = {}

    def binding(self, word: Occurrence) -> Binding | None:
        """None if this file does not define it, or if it is a member of an unknown type."""
        return self._binding(word, _MOST_STEPS)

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
        found = self._owner(word, _MOST_STEPS)
        return found.name if found else None

    def type_of(self, word: Occurrence) -> str | None:
        """The type that a variable or a field is declared with, or always constructed as."""
        found = self._type_of((word.start, word.end), _MOST_STEPS)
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

    def pair(self, offset: int) -> lexer.Pair | None:
        """The innermost closed brackets around an offset. This needs no grammar."""
        return self._brackets.around(offset)

    @cached_property
    def _brackets(self) -> lexer.Brackets:
        return lexer.Brackets(self.text, self.language)

    def _heads(self, capture: str, offset: int) -> list[Occurrence]:
        """The names before the lists that hold an offset, the innermost first."""
        found = self.page(offset).all[capture] if self.has_scopes else []
        lists = [(span, each.node) for each in found if (span := each.span("list"))]
        around = sorted(((span, node.start_byte) for span, node in lists if span[0] <= offset <= span[1]))
        return [word for _, start in reversed(around) if (word := self.at(start))]

    def _definitions(self, name: str) -> Definitions:
        if name not in self._by_name:
            self._by_name[name] = Definitions(self, name)
        return self._by_name[name]

    def _binding(self, word: Occurrence, steps: int) -> Binding | None:
        if not self.has_scopes or steps < 0:
            return None
        if word.role in ("member", "key"):
            owner = self._owner(word, steps)
            if owner:
                return self._member(owner, word.name, word.namespace)
        if word.role == "keyword":
            return self._parameter(word, steps)
        if word.defines and (group := self._definitions(word.name).group_of.get(word.start)):
            return self._as_binding(group)
        return (
            self._lookup(word.name, word.scope, word.start, word.namespace) if word.role == "name" else None
        )

    def _lookup(self, name: str, scope: Scope, offset: int, namespace: str | None) -> Binding | None:
        group = self._definitions(name).find(scope, offset, namespace)
        if self.language.bare_members == "always":
            # It may be inherited, or declared in another part of its class.
            inner = scope.chain[: scope.chain.index(group[0].scope)] if group else scope.chain
            for owner in filter(None, map(self._class, inner)):
                if member := self._member(owner, name, namespace):
                    return member
        return self._as_binding(group) if group else None

    def _as_binding(self, group: list[Occurrence]) -> Binding | None:
        first = group[0]
        if (first.role == "member" or first.defines == "parameter") and (owner := self._owner(first, 0)):
            return self._member(owner, first.name, first.namespace)
        return Binding(tuple(group))

    def _parameter(self, keyword: Occurrence, steps: int) -> Binding | None:
        callee = self.at(keyword.receiver[1]) if keyword.receiver else None
        target = self._binding(callee, steps - 1) if callee else None
        if target and target.kind == "type":
            owner = _Type(target.name, target.scope)
            constructors = (self._member(owner, name, None) for name in self.language.constructors)
            target = next(filter(None, constructors), None)
            if target is None:  # A data class takes its fields.
                return self._member(owner, keyword.name, None)
        signatures = (
            [each for word in target.definitions if (each := signature_of(self, word))] if target else []
        )
        if len(signatures) > 1 and callee:  # The receiver's own overrides the others.
            own = self.owner(callee) or callee.name
            signatures = [each for each in signatures if each.name.scope.name == own]
        for parameter in signatures[0].parameters if len(signatures) == 1 else ():
            if parameter.name == keyword.name and not parameter.variadic:
                words = self.occurrences(parameter.start, parameter.end)
                return next((self._binding(word, steps - 1) for word in words if word.defines), None)
        return None

    def _member(self, owner: _Type, name: str, namespace: str | None) -> Binding | None:
        """A member is one binding with what it overrides, and with what overrides it."""
        if name not in self._members:
            by_owner = self._members[name] = defaultdict(list)
            for word in self.named(name):
                if word.defines and (found := self._owner(word, 1)):
                    by_owner[found].append(word)
        owned = {
            each: words
            for each, all_words in self._members[name].items()
            if (words := [word for word in all_words if namespace in (None, word.namespace)])
        }
        defining = {each for each in self._lineage(owner) if each in owned}
        roots = {base for each in defining for base in self._lineage(each) if base in owned}
        words = [word for each in owned if roots.intersection(self._lineage(each)) for word in owned[each]]
        return Binding(tuple(sorted(words, key=lambda word: word.start))) if words else None

    def _lineage(self, start: _Type) -> list[_Type]:
        """It, its bases, and theirs."""
        found = [start]
        for each in found:
            if each not in self._bases:
                own = (word for word in self.named(each.name) if self._bases_at(word))
                own = (word for word in own if self._type(each.name, word.start) == each)
                bases = (self._type(base, word.start) for word in own for base in self._bases_at(word))
                self._bases[each] = [*filter(None, bases)]
            found += [base for base in self._bases[each] if base not in found]
        return found

    def _bases_at(self, word: Occurrence) -> list[str]:
        if "subtype" not in self.captures_of(word):
            return []
        captures = self.page(word.start).around("subtype", word.start, word.end)
        return [name for each in captures if (name := self.type_name(self.text_of(each.span("base"))))]

    def _owner(self, word: Occurrence, steps: int) -> _Type | None:
        if word.receiver and word.role != "keyword":
            return self._type_of(word.receiver, steps)
        if "own" in self.captures_of(word):
            return self._self(word.scope)
        return self._class(word.scope) if word.defines and word.defines != "parameter" else None

    def _class(self, scope: Scope) -> _Type | None:
        return self._type(scope.name, scope.start) if scope.kind == "class" else None

    def _type(self, name: str, offset: int) -> _Type | None:
        if name in self.language.self_words:
            return self._self(self.scope_at(offset))
        if not name or name in self.language.wrapper_types:
            return None
        group = self._definitions(name).find(self.scope_at(offset), offset, None)
        first = group[0] if group else None
        if first and first.defines == "parameter" and name[0].isupper() and not first.type:
            return None  # A type parameter may stand for any type.
        if first and (first.defines == "type" or "singleton" in self.captures_of(first)):
            return _Type(name, first.scope)
        homes = {word.scope for word in self.named(name) if word.defines == "type"}
        return _Type(name, homes.pop() if len(homes) == 1 else None)

    def _self(self, inner: Scope) -> _Type | None:
        scope = next((each for each in inner.chain if each.kind == "class" or each.rebinds_self), self.file)
        if scope.name in self.language.self_words:
            return None
        return self._class(scope)

    def _type_of(self, span: Span, steps: int) -> _Type | None:
        """Of an expression. A type's own name counts as an object of it."""
        if steps < 0 or not self.has_scopes:
            return None
        written = self.text_of(span)
        if written in self.language.self_words:
            parameter = self._definitions(written).find(self.scope_at(span[0]), span[0], None)
            return self._self(parameter[0].scope if parameter else self.scope_at(span[0]))
        if written in self.language.base_words:
            own = self._self(self.scope_at(span[0]))
            return next(iter(self._lineage(own)[1:]), None) if own else None
        captures = self.page(span[0]).at[span]
        if "typed" in captures:
            return self._type(self.type_name(self.text_of(captures["typed"].span("type"))), span[0])
        callee = captures["result"].span("value") if "result" in captures else None
        start, end = callee or span
        word = self.at(end)
        if (
            not word
            or word.end != end
            or self.text[start : (word.receiver or (word.start,))[0]].strip("$@&*")
        ):
            return None
        return self._type_of_word(word, steps - 1, called=callee is not None)

    def _type_of_word(self, word: Occurrence, steps: int, *, called: bool) -> _Type | None:
        binding = self._binding(word, steps)
        if binding is None or binding.kind in ("type", "import"):
            if word.role == "member":
                made = called and word.name in self.language.factories
                return self._owner(word, steps) if made else None
            is_type = (binding and binding.kind == "type") or re.match(r"[A-Z]\w*[a-z]", word.name)
            return self._type(word.name, word.start) if is_type and word.role == "name" else None
        if "singleton" in self.captures_of(binding.definitions[0]):
            return _Type(word.name, binding.scope)
        if called != (binding.kind == "function"):
            return None
        declared = {self._type(each.type, each.start) for each in binding.definitions if each.type}
        values = (each.value for each in binding.definitions)
        types = declared or {
            self._type_of(value, steps) if value and not called else None for value in values
        }
        return types.pop() if len(types) == 1 else None
