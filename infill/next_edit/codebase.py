"""The files that next edits read, and the definition that a name in one of them stands for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import PurePath

from infill.languages import Binding, Occurrence, Signature
from infill.languages.modules import Modules, Read
from infill.next_edit.code import Code
from infill.next_edit.tokens import WORD, last_word
from infill.text.sequences import shared_ends

Search = Callable[[Sequence[str], Code], Iterable[str]]
"""The keys of the files in one's language that may hold all of some words."""
_MOST_STEPS = 8
"""Through imports and base types, which can go round in circles."""
_MAY_DEFINE = re.compile(r"(\t| {0,4})(\w[^=.]*)?")


@dataclass(frozen=True)
class Definition:
    code: Code
    words: tuple[Occurrence, ...] = field(hash=False)
    """Each place in that file that defines it."""

    @property
    def first(self) -> Occurrence:
        return self.words[0]

    @property
    def is_local(self) -> bool:
        return self.first.role != "member" and self.first.scope.kind in ("function", "block")


class Missing(Enum):
    MISSING = "missing"


MISSING = Missing.MISSING
Found = Definition | Missing | None
"""`MISSING` if the code shows that there is no definition, and None if it cannot tell."""


class Codebase:
    def __init__(self, read: Read, search: Search, documents: Iterable[Code] = ()) -> None:
        self._read, self._search = read, search
        self.documents = {code.key: code for code in documents}
        """Those that have been read so far."""
        self._base: Codebase | None = None
        self._texts: dict[str, str | None] = {}
        self._searches: dict[tuple[object, ...], list[str]] = {}
        self._reaches: dict[tuple[str, str, str], str | None] = {}
        self._exports: dict[tuple[str, str, str], Found] = {}

    def read(self, key: str) -> Code | None:
        if key not in self.documents:
            if self._base and (code := self._base.read(key)):
                self.documents[key] = code
            elif text := self._text(key):
                self.documents[key] = Code(key, text)
        return self.documents.get(key)

    def holding(self, words: Sequence[str], near: Code) -> list[Code]:
        """The files in `near`'s language that hold all the words."""
        if (query := (near.language, *words)) not in self._searches:
            self._searches[query] = [near.key, *self._search(words, near)]
        changed = [key for key, code in self.documents.items() if code.language == near.language]
        files = map(self.read, dict.fromkeys([*self._searches[query], *changed]))
        return [code for code in files if code and all(map(code.find, words))]

    def with_documents(self, others: Mapping[str, Code]) -> "Codebase":
        """As it would be if some files read otherwise."""
        other = Codebase(self._read, self._search, {**self.documents, **others}.values())
        other._base, other._texts = self, self._texts
        other._searches, other._reaches = self._searches, self._reaches
        return other

    def resolve(self, code: Code, word: Occurrence, steps: int = _MOST_STEPS) -> Found:
        """An import leads on to what it imports, if that is in the project and keeps its name."""
        analysis = code.analysis
        if not analysis.has_scopes or steps <= 0:
            return None
        if word.role == "keyword":
            return self._parameter(code, word, steps - 1)
        if word.role == "imported":
            return self.exported(code, word.source, word.name, steps - 1)
        if word.role not in ("name", "member", "key"):
            return None
        if binding := analysis.binding(word):
            return self._imported(code, binding, steps - 1) or Definition(code, binding.definitions)
        if word.role == "name":
            return self._free(code, word, steps - 1)
        for source in self._modules(code, word):
            if (found := self.exported(code, source, word.name, steps - 1)) is not None:
                return found
        return self.member(code, analysis.owner(word), word, steps - 1)

    def exported(self, importer: Code, source: str, name: str, steps: int = _MOST_STEPS) -> Found:
        """What a module has under a name."""
        if (query := (importer.key, source, name)) not in self._exports:
            self._exports[query] = None  # Modules may import each other.
            self._exports[query] = self._exported(importer, source, name, steps)
        return self._exports[query]

    def member(self, code: Code, owner: str | None, word: Occurrence, steps: int = _MOST_STEPS) -> Found:
        """What a word means as a member of the type that is called `owner` there, or of one of its bases."""
        home = self.type_named(code, owner, word.start, steps) if owner else None
        if not home:
            return None
        name = home.first.name
        others = self.holding([name, word.name], home.code) if Modules.of(code.language).open_types else []
        for each in [home.code, *others]:
            for own in each.named(word.name):
                is_alike = own.defines and own.role != "name" and word.namespace in (own.namespace, "any")
                binding = is_alike and each.analysis.owner(own) == name and each.analysis.binding(own)
                if binding and self.type_named(each, name, own.start, steps) == home:
                    return Definition(each, binding.definitions)
        return self.inherited(home, word, steps)

    def inherited(self, home: Definition, word: Occurrence, steps: int = _MOST_STEPS) -> Found:
        there, bases = replace(word, start=home.first.start), home.code.analysis.bases(home.first.name)
        return _best(self.member(home.code, base, there, steps - 1) for base in bases) if steps > 0 else None

    def type_named(self, code: Code, name: str, offset: int, steps: int = _MOST_STEPS) -> Definition | None:
        """The name may have a module's before it."""
        mentions = [word for word in code.named(last_word(name) or " ") if word.role in ("name", "member")]
        if not mentions or steps <= 0:
            return None
        nearest = min(mentions, key=lambda word: (word.start > offset, abs(word.start - offset)))
        found = self.resolve(code, nearest, steps - 1)
        return found if isinstance(found, Definition) and found.first.defines == "type" else None

    def _text(self, key: str) -> str | None:
        if key not in self._texts:
            self._texts[key] = self._read(key)
        return self._texts[key]

    def _imported(self, code: Code, binding: Binding, steps: int) -> Found:
        word = binding.definitions[0]
        names_a_part = word.defines == "import" and word.source and keeps_name(code, word)
        if not names_a_part or len(binding.definitions) > 1:
            return None
        return self.exported(code, word.source, word.name, steps)

    def _exported(self, importer: Code, source: str, name: str, steps: int) -> Found:
        modules = Modules.of(importer.language)
        holding = self.holding([name], importer)
        known = [code for code in self.documents.values() if Modules.of(code.language) == modules]
        for code in known:
            if (query := (source, importer.key, code.key)) not in self._reaches:
                self._reaches[query] = modules.reach(*query, self._text)
        reaches = {code: self._reaches[source, importer.key, code.key] for code in known}
        if same := [code for code, reach in reaches.items() if reach == "is" and code is not importer]:
            return self._in_module(
                max(same, key=lambda code: shared_ends(code.key, importer.key)[0]), name, steps
            )
        if "holds" not in reaches.values():
            return None
        return _only(_top_level([code for code in holding if reaches.get(code)], name))

    def _in_module(self, module: Code, name: str, steps: int) -> Found:
        words = [word for word in module.named(name) if word.scope.kind == "file"]
        own = [word for word in words if word.defines or word.source]
        if Modules.of(module.language).shared:  # Java imports a class's static members too.
            own += [word for word in module.named(name) if word.defines and word.role == "member"]
        if own:
            return self.resolve(module, own[0], steps)
        # A word that defines nothing may be a key in a list of exports.
        is_key = any(word.role in ("key", "imported", "other") or word.shorthand for word in words)
        return (
            None if is_key or self._has_submodule(module, name) else _best(self._starred(module, name, steps))
        )

    def _has_submodule(self, module: Code, name: str) -> bool:
        file = PurePath(module.key)
        paths = (file.with_stem(name), file.parent / name / file.name)
        return any(self._text(str(path)) is not None for path in paths)

    def _starred(self, code: Code, name: str, steps: int) -> Iterator[Found]:
        """What each of its wildcard imports gives."""
        for source in code.analysis.wildcards:
            found = self.exported(code, source, name, steps - 1) if steps else None
            yield found or (MISSING if Modules.of(code.language).is_relative(source) else None)

    def _free(self, code: Code, word: Occurrence, steps: int) -> Found:
        """A name that its own file does not define."""
        modules, analysis = Modules.of(code.language), code.analysis
        if analysis.is_built_in(word.name):
            return None
        found = list(self._starred(code, word.name, steps))
        around = next((scope for scope in word.scope.chain if scope.kind == "class"), None)
        bases = analysis.bases(around.name) if around and analysis.language.bare_members == "always" else []
        if around and bases and word.namespace != "type" and word.name not in bases:
            found.append(self.member(code, around.name, word, steps))
        if modules.shared:
            others = _top_level(
                [each for each in self.holding([word.name], code) if each is not code], word.name
            )
            others = [each for each in others if each.first.namespace == word.namespace]
            near = [each for each in others if PurePath(each.code.key).parent == PurePath(code.key).parent]
            if modules.shared == "folder":
                found.append(_only(near))
            else:
                # A script's variable of the same name is mostly its own.
                only = _only(near or others)
                found.append(
                    None if isinstance(only, Definition) and only.first.defines == "variable" else only
                )
        return _best(found)

    def _modules(self, code: Code, word: Occurrence) -> Iterator[str]:
        """The modules that a member's receiver may be."""
        path = code.text[slice(*word.receiver)] if word.receiver and word.role == "member" else ""
        if not (head := WORD.match(path)) or "(" in path:
            return
        binding = code.analysis.lookup(head[0], word.start)
        if not binding and Modules.of(code.language).own_module and path != head[0]:
            yield path
        elif binding and binding.kind == "import":
            imported, rest = binding.definitions[0], path[head.end() :]
            if imported.shorthand:
                yield imported.source + "." * (not imported.source.endswith(".")) + path
            else:
                yield (
                    path
                    if f"{path}.".startswith(f"{imported.source}.") or not imported.source
                    else imported.source + rest
                )

    def _parameter(self, code: Code, keyword: Occurrence, steps: int) -> Found:
        callee = keyword.receiver and code.analysis.at(keyword.receiver[1] - 1)
        called = self.resolve(code, callee, steps) if callee else None
        if not isinstance(called, Definition):
            return None
        analysis, inside = called.code.analysis, called.first.start
        signatures = signatures_of(called)
        if not signatures and called.first.defines == "type":
            return self.member(called.code, called.first.name, replace(keyword, start=inside), steps)
        for parameter in (each for signature in signatures for each in signature.parameters):
            words = [
                word for word in analysis.named(keyword.name) if parameter.start <= word.start < parameter.end
            ]
            if words and parameter.name == keyword.name:
                return self.resolve(called.code, words[0], steps)
        takes_more = any(each.variadic for signature in signatures for each in signature.parameters)
        return MISSING if signatures and not takes_more and not signatures[0].decorated else None


def signatures_of(definition: Definition) -> list[Signature]:
    """A function's own, or a type's constructors'."""
    analysis, first = definition.code.analysis, definition.first
    return [
        signature
        for signature in analysis.signatures(first.name)
        if signature.name in definition.words
        or (first.defines == "type" and signature.name.scope.name == first.name)
    ]


def keeps_name(code: Code, imported: Occurrence) -> bool:
    """Whether an import takes one name out of a module, and is not the module or an alias."""
    return bool(imported.shorthand) or code.text[imported.start - 1] in ".\\"


def _top_level(files: Iterable[Code], name: str) -> list[Definition]:
    found = []
    for code in files:
        # Parsing is slow, and a top-level definition is hardly ever indented twice.
        if not any(
            _MAY_DEFINE.fullmatch(code.text, code.starts[code.line_at(at)], at) for at in code.find(name)
        ):
            continue
        own = (word for word in code.named(name) if word.role == "name" and word.scope.kind == "file")
        if words := tuple(word for word in own if word.defines not in (None, "import")):
            found.append(Definition(code, words))
    return found


def _only(found: Sequence[Definition]) -> Found:
    return None if len(found) > 1 else found[0] if found else MISSING


def _best(found: Iterable[Found]) -> Found:
    """Of several places to look. It is missing only if it is missing from all."""
    found = list(found)
    return next((each for each in found if isinstance(each, Definition)), None if None in found else MISSING)
