"""Lexical scoping: which definitions of a name are one variable, and which can be seen from a place."""

from collections import defaultdict
from dataclasses import replace

from infill.languages.document import ParsedFile
from infill.languages.symbols import Occurrence, Scope


class Definitions:
    """Those of one name, grouped into bindings, by scope."""

    def __init__(self, document: ParsedFile, name: str) -> None:
        words = document.named(name)
        self._members = document.language.bare_members
        self._text = document.text
        self._declared = {word.scope: word.rule for word in words if word.rule in ("global", "nonlocal")}
        self._groups: dict[Scope, list[list[Occurrence]]] = defaultdict(list)
        self.group_of: dict[int, list[Occurrence]] = {}
        """By the start of each definition."""
        definitions = [word for word in words if word.defines and _is_lexical(word)]
        # Those that may only assign to another come last, when that one is known.
        for word in sorted(definitions, key=lambda w: w.rule == "assigns" or w.scope in self._declared):
            self._add(word, document)

    def _add(self, word: Occurrence, document: ParsedFile) -> None:
        group = None
        if word.rule == "assigns" or word.scope in self._declared:
            group = self.find(document.scope_at(word.start), word.start, word.namespace)
        if group is None or group[0].role == "member":
            if self._declared.get(word.scope) == "global":
                word = replace(word, scope=document.file)
            groups = self._groups[word.scope]
            group = next((each for each in reversed(groups) if each[0].namespace == word.namespace), None)
            if group is None or (word.rule == "shadows" and word.visible != group[0].visible):
                groups.append(group := [])
        group.append(word)
        self.group_of[word.start] = group

    def find(self, inner: Scope, offset: int, namespace: str | None) -> list[Occurrence] | None:
        hidden: set[str] = set()
        chain = inner.chain
        for scope in chain:
            declared = self._declared.get(scope) if scope.parent else None
            if declared == "global":
                return self.find(chain[-1], offset, namespace)
            if declared:
                continue
            for group in reversed(self._groups.get(scope, ())):
                first = group[0]
                if namespace not in (None, first.namespace) and first.namespace != "any":
                    continue
                if first.namespace in hidden and first.defines in ("variable", "parameter"):
                    continue
                if self._can_see(first, inner, offset):
                    return group
            if scope.hides is not None:
                hidden.add(scope.hides)
        return None

    def _can_see(self, definition: Occurrence, inner: Scope, offset: int) -> bool:
        if definition.scope.kind != "class" or definition.defines == "parameter":
            return definition.visible[0] <= offset < definition.visible[1]
        if self._members == "body":  # It runs from the top down, and its functions do not see it.
            return inner == definition.scope and self._text.find("\n", definition.end, offset) >= 0
        return self._members == "always" or definition.role != "member"


def _is_lexical(definition: Occurrence) -> bool:
    """`self.name = 1` defines nothing in the scope where it stands."""
    return definition.role != "member" or (definition.scope.kind == "class" and not definition.receiver)
