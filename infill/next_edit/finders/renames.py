"""A name was changed: the other uses of the same binding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from infill.languages import Occurrence
from infill.languages.modules import Modules
from infill.next_edit.changes import Swap, swaps
from infill.next_edit.code import Code, is_prose
from infill.next_edit.codebase import MISSING, Codebase, Definition, Found, keeps_name
from infill.next_edit.edit import Edit
from infill.next_edit.finders import block_renames
from infill.next_edit.place import Place, Renaming
from infill.next_edit.restoring import Restored, Spot
from infill.next_edit.spelling import parts, respell
from infill.next_edit.tokens import ASSIGNS, WORD, likeness
from infill.syntax.lexing import depth


def learn(edits: Sequence[Edit], codebase: Codebase) -> Iterator[Renaming]:
    by_names: defaultdict[tuple[str, str], list[Swap]] = defaultdict(list)
    for swap in (swap for edit in edits for swap in swaps(edit)):
        by_names[swap.old, swap.new].append(swap)
    for made in by_names.values():
        if _may_rename(made, codebase):
            yield from _renames(Restored(made, edits, codebase))


def _may_rename(made: Sequence[Swap], codebase: Codebase) -> bool:
    """A quick look that spares most swaps a second parse: a definition changed, or two uses lack one."""
    undefined = 0
    for swap in made:
        code = codebase.documents[swap.edit.key]
        word = code.analysis.at(code.offset(swap.line, swap.column))
        if not word or word.defines or not code.analysis.has_scopes or not code.holds(swap.edit):
            return True
        undefined += len(made) > 1 and not is_prose(word) and not code.analysis.binding(word)
    return undefined > 1


def _renames(restored: Restored) -> Iterator[Renaming]:
    by_definition: defaultdict[Definition | None, list[Spot]] = defaultdict(list)
    by_import: defaultdict[Definition, list[Spot]] = defaultdict(list)
    for spot in restored.spots:
        code = restored.codebase.documents[spot.swap.edit.key]
        if not code.analysis.has_scopes:
            yield from block_renames.learn(spot.swap, restored.actual.documents[code.key], spot.start)
        elif word := code.analysis.at(spot.restored):
            found = restored.codebase.resolve(code, word)
            by_definition[found if isinstance(found, Definition) else None].append(spot)
            if (binding := code.analysis.binding(word)) and binding.kind == "import":
                by_import[Definition(code, binding.definitions)].append(spot)
    explained: list[Spot] = []
    # If what was imported keeps its name, another is imported in its place, and only that file is concerned.
    for definition, spots in [*by_definition.items(), *by_import.items()]:
        if (
            definition
            and spots[0] not in explained
            and (rename := Rename(restored, definition, spots)).is_meant
        ):
            explained += spots
            yield rename


class Rename(Renaming):
    def __init__(self, restored: Restored, definition: Definition, spots: Sequence[Spot]) -> None:
        self.old, self.new = restored.old, restored.new
        self._restored, self._definition, self._spots = restored, definition, spots
        self._key = definition.code.key
        self.edits = [edit for edit in restored.edits if any(spot.swap.edit == edit for spot in spots)]
        self._kept = [word for word in definition.words if not restored.is_changed(self._key, word)]
        """The definitions that still have the old name."""
        kind = definition.first.defines
        reaches_out = kind == "parameter" or not (
            definition.is_local or kind == "import" or self._keeps_its_key
        )
        self.words = (self.old,) if reaches_out else ()

    @cached_property
    def is_meant(self) -> bool:
        """Whether the old name is left without its definition, or the user goes on with the new one."""
        definition, goes_on = self._definition, len(self._spots) > 1
        if any(self._restored.is_newly_written(definition.code, word) for word in self._kept):
            return False
        first, renamed = definition.first, len(definition.words) - len(self._kept)
        if not renamed:
            meant = goes_on and not any(isinstance(found, Definition) for found in self._meanings_of_new())
        elif first in self._kept or any(_is_twin(word, first) for word in self._kept):
            # Overloads and overrides are renamed one after another, and a copy gets a name of its own.
            meant = renamed > 1 and first.defines == "function"
        elif first.role == "member" or not self._kept:
            meant = True
        else:
            meant = goes_on or bool(self._orphans)
        return meant and not self._is_taken(definition.code)

    def places(self, code: Code, near: int) -> Iterator[Place]:
        restored = self._restored
        was = restored.codebase.documents.setdefault(code.key, code)
        for word in was.analysis.named(self.old):
            if restored.is_changed(code.key, word):
                continue
            now = restored.now(code.key, word)
            if is_prose(word):
                text, evidence = self.new, self._in_prose(code, now)
            elif self._is_use(was, word):
                text, evidence = self._text(was, word), self._at_use(code, now)
            else:
                text, evidence = self._related(was, word)
            if text and evidence:
                yield self._place(code, now, text, evidence)
        yield from self._accessors(code)

    def _place(self, code: Code, word: Occurrence, text: str, evidence: dict[str, float]) -> Place:
        line = code.lines[code.line_at(word.start)]
        usual = {
            "rename": 1,
            "plain": self._is_plain,
            "local": self._definition.is_local,
            "imported": self._definition.first.defines == "import",
            "long_name": len(parts(self.old)) > 1,
            "alike": max(likeness(line, " ".join(edit.old)) for edit in self.edits[-3:]),
        }
        return Place(code, self, word.start, word.end, text, usual | evidence)

    def _is_use(self, code: Code, word: Occurrence) -> bool:
        definition = self._definition
        if definition.first.defines == "import" or (definition.is_local and word.role != "keyword"):
            binding = code is definition.code and code.analysis.binding(word)
            return bool(binding and definition.first in binding.definitions)
        return self._restored.codebase.resolve(code, word) == definition

    def _text(self, code: Code, word: Occurrence) -> str:
        """Empty if the new name cannot stand there."""
        if code.text[word.end : word.end + 1] in ('"', "'") and word.defines == "import":
            return ""  # It is the end of a module's path.
        if code is self._definition.code:
            is_export = word.scope.kind == "file" and self._is_changed_elsewhere
            return self.new if is_export else word.renamed(self.new)
        if word.source:
            there = self._restored.actual.exported(code, word.source, self.new)
            if isinstance(there, Definition) and there.code.key != self._key:
                return ""
        if word.role != "name":
            return self.new
        if self._is_taken(code):
            return word.rekeyed(self.new) if word.source and word.shorthand else ""
        return self.new if word.source else word.renamed(self.new)

    def _at_use(self, code: Code, word: Occurrence) -> dict[str, float]:
        definition, goes_on = self._definition, len(self._spots) > 1
        is_new_code = self._restored.is_newly_written(code, word)
        if self._kept:
            is_cut_off = word.role == "member" and self._restored.actual.resolve(code, word) is MISSING
            found: Found = MISSING if is_cut_off or self._is_half_renamed else None
        else:
            found = self._meaning_now(code, word, is_new_code=is_new_code)
            if found is not MISSING and (is_new_code or code.key != self._key):
                return {"bound": 1} if found is None and not is_new_code else {}
        # To import another name is to use another thing, which may have to be used in another way.
        is_other = definition.first.defines == "import" and keeps_name(definition.code, definition.first)
        is_akin = not is_other or bool(set(parts(self.old)) & set(parts(self.new)))
        is_shown = goes_on or (self._is_plain and not is_other)
        return {
            "bound": 1,
            "plain": self._is_plain and is_akin,
            "sure": goes_on or (self._is_plain and is_akin),
            "broken": found is MISSING,
            "proven": found is MISSING and is_shown and self._parses(code),
        }

    def _meaning_now(self, code: Code, word: Occurrence, *, is_new_code: bool) -> Found:
        """Of the old name, at a place where it meant the definition."""
        definition = self._definition
        if definition.is_local and word.role == "name":
            # A name of a wider scope may be what is meant now. A built-in hardly is, but in new code.
            is_known = code.analysis.binding(word) or (is_new_code and code.analysis.is_built_in(self.old))
            return None if is_known else MISSING
        found = self._restored.actual.resolve(code, word)
        # A library's base type may have the old name too, but then the user would have changed no use.
        is_ours = Modules.of(code.language).traits or len(self._spots) > len(definition.words)
        return MISSING if found is None and definition.first.role == "member" and is_ours else found

    def _parses(self, code: Code) -> bool:
        """Around a syntax error, scopes are guesses."""
        home, scope = self._definition.code, self._definition.first.scope
        if self._definition.is_local and code.key == self._key:
            return not home.analysis.has_errors(scope.start, scope.end)
        return not home.analysis.has_errors() and not code.analysis.has_errors()

    def _at_unknown_receiver(self, code: Code, word: Occurrence) -> dict[str, float]:
        """It is followed where the user has changed it on that very receiver. Else the code cannot tell."""
        if self._kept or word.role != "member" or word.defines or not word.receiver:
            return {}
        if self._restored.codebase.resolve(code, word) is not None:
            return {}
        if _receiver(code, word) in self._receivers:
            return {"bound": 1, "sure": 1, "broken": 1, "proven": not code.analysis.has_errors()}
        return {"unconfirmed": 1, "suspect": len(parts(self.old)) > 1 and self._is_defined_nowhere}

    @cached_property
    def _receivers(self) -> set[object]:
        documents = self._restored.codebase.documents
        made = ((documents[spot.swap.edit.key], spot.restored) for spot in self._restored.spots)
        return {
            _receiver(code, word) for code, at in made if (word := code.analysis.at(at)) and word.receiver
        }

    @cached_property
    def _is_defined_nowhere(self) -> bool:
        actual = self._restored.actual
        files = actual.holding([self.old], actual.documents[self._key])
        return not any(
            word.defines and word.role == "member" for code in files for word in code.named(self.old)
        )

    def _related(self, code: Code, word: Occurrence) -> tuple[str, dict[str, float]]:
        """A word that is no use of the member, yet has to follow it: a shorthand's key, or an override."""
        codebase, definition = self._restored.codebase, self._definition
        if definition.first.role != "member":
            return "", {}
        if not (owner := code.analysis.owner(word)):
            return self.new, self._at_unknown_receiver(code, word)
        if word.shorthand and codebase.member(code, owner, word) == definition:
            now = self._restored.now(code.key, word)
            is_gone = (
                self._restored.actual.member(self._restored.actual.documents[code.key], owner, now) is MISSING
            )
            return word.rekeyed(self.new), {"bound": 1, "sure": 1, "broken": is_gone, "proven": is_gone}
        home = codebase.type_named(code, owner, word.start) if word.defines else None
        overrides = home and codebase.inherited(home, word) == definition
        if overrides and not isinstance(
            codebase.member(code, owner, replace(word, name=self.new)), Definition
        ):
            return self.new, {"bound": 1, "sure": self._is_plain}
        return "", {}

    def _in_prose(self, code: Code, word: Occurrence) -> dict[str, float]:
        """A comment may speak of it. A string is data, and an everyday word is only a word."""
        scope, is_quoted = self._definition.first.scope, code.text[word.start - 1 : word.start] == "`"
        is_inside = code.key == self._key and scope.start <= word.start <= scope.end
        is_about_it = word.role == "comment" and (is_quoted or len(parts(self.old)) > 1)
        return {"prose": 1} if is_about_it and (is_inside or not self._definition.is_local) else {}

    def _accessors(self, code: Code) -> Iterator[Place]:
        """The definition of `getUserId`, once the field `userId` has another name."""
        field = self._definition.first
        if code.key != self._key or field.defines != "field" or self._kept or len(parts(self.old)) < 2:
            return
        owner = self._definition.code.analysis.owner(field)
        for name in sorted(set(WORD.findall(code.text)) - {self.old, self.new}):
            spelled = (
                respell(name, self.old, self.new) if len(parts(name)) == len(parts(self.old)) + 1 else name
            )
            if spelled != name and parts(name)[1:] == parts(self.old) and not code.find(spelled):
                for word in code.named(name):
                    if word.defines == "function" and code.analysis.owner(word) == owner:
                        yield self._place(code, word, spelled, {"respelled": 1, "sure": self._is_plain})

    def _is_taken(self, code: Code) -> bool:
        """Whether, with every use in a file renamed, some name there would be bound otherwise than it was."""
        definition, analysis = self._definition, code.analysis
        if code is definition.code and definition.first.role == "member":
            owner = analysis.owner(definition.first)
            other = self._restored.codebase.member(code, owner, replace(definition.first, name=self.new))
            if isinstance(other, Definition) and other.code is code:
                return True
        others = [word for word in code.named(self.new) if word.role == "name"]
        uses = [
            word
            for word in code.named(self.old)
            if others and word.role == "name" and self._is_use(code, word)
        ]
        if not uses:
            return False
        renamed = code.with_changes((word.start, word.end, self.new) for word in uses)
        words = sorted(uses + others, key=lambda word: word.start)
        after = [renamed.analysis.binding(word) for word in renamed.named(self.new) if word.role == "name"]
        if len(after) != len(words):
            return True
        ours = {binding for word, binding in zip(words, after, strict=True) if word.name == self.old}
        captured = [
            word for word, binding in zip(words, after, strict=True) if word in others and binding in ours
        ]
        # New code may use the new name already.
        is_known = analysis.is_built_in(self.new) or any(map(analysis.binding, captured))
        return len(ours) > len(set(map(analysis.binding, uses))) or (bool(captured) and is_known)

    def _meanings_of_new(self) -> list[object]:
        """What the new name stands for where the user wrote it."""
        actual, found = self._restored.actual, []
        for spot in self._spots:
            code = actual.documents[spot.swap.edit.key]
            word = code.analysis.at(spot.start)
            is_built_in = word and word.role == "name" and code.analysis.is_built_in(self.new)
            found.append(self._definition if is_built_in or not word else actual.resolve(code, word))
        return list(found)

    @cached_property
    def _is_plain(self) -> bool:
        """An edit that changes more than definitions' names may have put one thing in another's place."""

        def only_renames(own: Swap) -> bool:
            code = self._restored.actual.documents[own.edit.key]
            beside = [swap for swap in swaps(own.edit) if swap.line == own.line and swap.old != own.old]
            words = (code.analysis.at(code.offset(swap.line, swap.column)) for swap in beside)
            return own.is_plain and all(word and word.defines for word in words)

        return any(only_renames(spot.swap) for spot in self._spots)

    @cached_property
    def _is_changed_elsewhere(self) -> bool:
        return any(spot.swap.edit.key != self._key for spot in self._spots)

    @cached_property
    def _keeps_its_key(self) -> bool:
        """Whether it is exported by a shorthand, whose key stays, so that other files need no change."""
        code = self._definition.code
        exports = [word for word in code.named(self.old) if word.shorthand and word.scope.kind == "file"]
        kept = [word for word in exports if not word.source and not self._restored.is_changed(code.key, word)]
        return bool(kept) and not self._is_changed_elsewhere

    @cached_property
    def _orphans(self) -> list[Occurrence]:
        """The uses of a variable that may be reached before any assignment that still has the old name."""
        code = self._definition.code
        uses = [word for word in code.named(self.old) if not word.defines and self._is_use(code, word)]
        left = [word for word in uses if not self._restored.is_changed(self._key, word)]
        return [use for use in left if not any(_always_precedes(code, word, use) for word in self._kept)]

    @cached_property
    def _is_half_renamed(self) -> bool:
        """Whether the code is broken although the old name is still defined."""
        definition, code = self._definition, self._definition.code
        if definition.first in self._kept:
            # The new name has no definition, unless that is somewhere out of sight.
            is_closed = Modules.of(code.language).closed and not code.analysis.wildcards
            is_missing = all(found is MISSING for found in self._meanings_of_new())
            return is_missing and ((is_closed and definition.first.role != "member") or self._is_novel())
        if definition.first.defines == "field":
            return len(self._spots) > 1 and all(word.scope != definition.first.scope for word in self._kept)
        first_kept = code.line_at(self._kept[0].start)
        is_first = any(code.line_at(use.start) <= first_kept for use in self._orphans)
        return definition.first.defines in ("variable", "parameter") and (
            is_first or (bool(self._orphans) and len(self._spots) > 1)
        )

    def _is_novel(self) -> bool:
        """Whether only the edits have the new name, and it is too long to be a library's by chance."""
        edits, actual = self._restored.edits, self._restored.actual
        return len(parts(self.new)) > 1 and all(
            any(edit.key == code.key and edit.line <= code.line_at(at) < edit.end for edit in edits)
            for code in actual.holding([self.new], actual.documents[self._key])
            for at in code.find(self.new)
        )


def _receiver(code: Code, member: Occurrence) -> object:
    """Equal for the same expression of the same variable."""
    span = member.receiver or (0, 0)
    head = code.analysis.at(span[0])
    return code.key, code.analysis.text_of(span), head and code.analysis.binding(head)


def _is_twin(word: Occurrence, first: Occurrence) -> bool:
    """Whether it is a whole second definition, and not an assignment or an override."""
    return word.defines not in ("variable", "field") and (
        word.scope == first.scope or first.defines == "field"
    )


def _always_precedes(code: Code, assignment: Occurrence, use: Occurrence) -> bool:
    first, last = code.line_at(assignment.start), code.line_at(use.start)
    if first >= last:
        return first == last and assignment.start < use.start and not ASSIGNS.match(code.text, assignment.end)
    between = (line for line in code.lines[first + 1 : last + 1] if line.strip())
    return all(depth(line) >= depth(code.lines[first]) for line in between)
