"""From a word to its binding. A name goes by the scopes around it, and a member by its receiver's type.

cache = Cache()
cache.get(key)      `get` → its receiver `cache` → that one's value → the type `Cache` → its `get`
"""

import re
from collections import defaultdict
from typing import NamedTuple

from infill.languages.calls import signature_of
from infill.languages.document import ParsedFile
from infill.languages.language import Language
from infill.languages.parsers import Parsed
from infill.languages.scoping import Definitions
from infill.languages.symbols import Binding, Occurrence, Offsets, Scope

MOST_STEPS = 6
"""Along such a path. Code can go round in circles."""
_MOST_BASES = 24
_TYPE_NAME = re.compile(r"[A-Z]\w*[a-z]")
"""What a name from another file is taken for a type by."""


class _Type(NamedTuple):
    name: str
    home: Scope | None
    """Where this file defines it. Two functions may each have a class of one name."""


class _Members(NamedTuple):
    """Those of one name."""

    definitions: dict[_Type, list[Occurrence]]
    bindings: dict[tuple[_Type, str | None], Binding | None]
    """As far as they were asked for, by owner and namespace."""


class Resolver(ParsedFile):
    def __init__(self, text: str, language: Language, parsed: Parsed | None) -> None:
        super().__init__(text, language, parsed)
        self._by_name: dict[str, Definitions] = {}
        self._members: dict[str, _Members] = {}
        self._bases: dict[_Type, list[_Type]] = {}
        self._lexical: dict[int, Binding] = {}

    def _definitions(self, name: str) -> Definitions:
        if name not in self._by_name:
            self._by_name[name] = Definitions(self, name)
        return self._by_name[name]

    def _binding(self, word: Occurrence, steps: int) -> Binding | None:
        if not self.has_scopes or steps < 0:
            return None
        if word.role == "member" and (bodies := self._modules(word, steps)):
            return self._in_module(word.name, bodies)
        if word.role in ("member", "key") and (owner := self._owner(word, steps)):
            return self._member(owner, word.name, word.namespace)
        if word.role == "keyword":
            return self._parameter(word, steps)
        if word.defines and (group := self._definitions(word.name).group_of.get(word.start)):
            return self._as_binding(group)
        if word.role == "name":
            return self._lookup(word.name, word.scope, word.start, word.namespace)
        return None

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
        if first.start not in self._lexical:
            self._lexical[first.start] = Binding(tuple(group))
        return self._lexical[first.start]

    def _modules(self, word: Occurrence, steps: int) -> list[Offsets]:
        """For `m::word`, the parts of this file that are the body of `m`."""
        if relative := self.captures_of(word).get("relative"):
            around = self.page(word.start).around("body", word.start, word.end)
            bodies = [*sorted(((each.start, each.end) for each in around), reverse=True), (0, len(self.text))]
            return bodies[int(relative.suffix) :][:1]
        receiver = self.at(word.receiver[1]) if word.receiver else None
        module = self._binding(receiver, steps - 1) if receiver and receiver.role == "name" else None
        captures = (self.captures_of(each).get("module") for each in module.definitions) if module else ()
        return [body for each in captures if each and (body := each.span("list"))]

    def _in_module(self, name: str, bodies: list[Offsets]) -> Binding | None:
        for start, end in bodies:
            binding = self._lookup(name, self.scope_at(end - 1) if start else self.file, end - 1, None)
            if binding and any(start <= word.start < end for word in binding.definitions):
                return binding
        return None

    def _parameter(self, keyword: Occurrence, steps: int) -> Binding | None:
        """The one that a keyword argument is for."""
        callee = self.at(keyword.receiver[1]) if keyword.receiver else None
        target = self._binding(callee, steps - 1) if callee else None
        if target and target.kind == "type":
            owner = _Type(target.name, target.scope)
            constructors = (self._member(owner, name, None) for name in self.language.constructors)
            target = next(filter(None, constructors), None)
            if target is None:  # A data class takes its fields.
                return self._member(owner, keyword.name, None)
        definitions = target.definitions if target else ()
        signatures = [each for word in definitions if (each := signature_of(self, word))]
        if len(signatures) > 1 and callee:  # The receiver's own overrides the others.
            own = found.name if (found := self._owner(callee, steps - 1)) else callee.name
            signatures = [each for each in signatures if each.name.scope.name == own]
        for parameter in signatures[0].parameters if len(signatures) == 1 else ():
            if parameter.name == keyword.name and not parameter.variadic:
                words = self.occurrences(parameter.start, parameter.end)
                return next((self._binding(word, steps - 1) for word in words if word.defines), None)
        return None

    def _member(self, owner: _Type, name: str, namespace: str | None) -> Binding | None:
        """A member is one binding with what it overrides, and with what overrides it."""
        if name not in self._members:
            self._members[name] = _Members({}, {})  # For a definition whose receiver has this name too.
            definitions = defaultdict(list)
            for word in self.named(name):
                if word.defines and (found := self._owner(word, 1)):
                    definitions[found].append(word)
            self._members[name] = _Members(definitions, {})
        members = self._members[name]
        if (owner, namespace) not in members.bindings:
            members.bindings[owner, namespace] = self._with_overrides(owner, members, namespace)
        return members.bindings[owner, namespace]

    def _with_overrides(self, owner: _Type, members: _Members, namespace: str | None) -> Binding | None:
        own = {
            each: [word for word in words if namespace in (None, word.namespace) or word.namespace == "any"]
            for each, words in members.definitions.items()
        }
        defining = {each for each in self._lineage(owner) if own.get(each)}
        related = (each for each in own if defining and not defining.isdisjoint(self._lineage(each)))
        words = sorted((word for each in related for word in own[each]), key=lambda word: word.start)
        return Binding(tuple(words)) if words else None

    def _lineage(self, start: _Type) -> list[_Type]:
        """It, its bases, and theirs."""
        found = [start]
        for each in found:
            if each not in self._bases:
                own = (word for word in self.named(each.name) if self._bases_at(word))
                own = (word for word in own if self._type(each.name, word.start) == each)
                bases = (self._type(base, word.start) for word in own for base in self._bases_at(word))
                self._bases[each] = [*filter(None, bases)]
            found += [base for base in self._bases[each] if base not in found][: _MOST_BASES - len(found)]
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
        """The one that a name means at an offset."""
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
        """The type of `this` in a scope."""
        scope = next((each for each in inner.chain if each.kind == "class" or each.rebinds_self), self.file)
        if scope.name in self.language.self_words:
            return None
        return self._class(scope)

    def _type_of(self, span: Offsets, steps: int) -> _Type | None:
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
        if not word or word.end != end:
            return None
        if self.text[start : word.receiver[0] if word.receiver else word.start].strip("$@&*"):
            return None  # It only ends with that word, as `a + b` does.
        return self._type_of_word(word, steps - 1, called=callee is not None)

    def _type_of_word(self, word: Occurrence, steps: int, *, called: bool) -> _Type | None:
        binding = self._binding(word, steps)
        if binding is None or binding.kind in ("type", "import"):
            if word.role == "member":
                made = called and word.name in self.language.factories
                return self._owner(word, steps) if made else None
            is_type = (binding and binding.kind == "type") or _TYPE_NAME.match(word.name)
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
