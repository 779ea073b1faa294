"""A name was changed: its other uses in its scope, and its other spellings."""

import re
from collections.abc import Iterator, Mapping, Sequence

from infill.next_edit.brackets import name_before, opener
from infill.next_edit.changes import changes
from infill.next_edit.code import MAX_LINE, Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.scopes import Use
from infill.next_edit.spelling import parts, respell
from infill.next_edit.tokens import WORD, likeness, tokens


def learn(edits: Sequence[Edit], documents: Mapping[str, Code]) -> list["Rename"]:
    found: dict[tuple[str, str], Rename] = {}
    for edit in edits:
        code = documents[edit.key]
        for change in changes(edit):
            old, new = change.removed[0], change.inserted[0]
            if not change.kept and WORD.fullmatch(old) and WORD.fullmatch(new):
                offset = code.starts[edit.line] + change.new_offset
                near = code.nearest(code.find(new), edit.line, 4)
                if near:  # the line may have changed again
                    rename = found.setdefault((old, new), Rename(old, new))
                    rename.add(edit, code, min(near, key=lambda at: abs(at - offset)))
    return [rename for rename in found.values() if rename.is_meant]


class Rename(Rule):
    reason = "rename"
    is_piece = True

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new, self.edits = old, new, []
        self._made: list[tuple[Code, Use]] = []

    def add(self, edit: Edit, code: Code, offset: int) -> None:
        if edit not in self.edits:
            self.edits.append(edit)
        self._made.append((code, code.scopes.use(offset)))
        shared = not self._homes_of(self._made) or self._parameter_of
        self.words = (self.old,) if shared and (self._defined or len(self.edits) > 1) else ()

    @property
    def is_meant(self) -> bool:
        """Whether the name itself changed. To use one known name in place of another is no rename."""
        if all(use.role == "prose" for _, use in self._made):
            return False
        return any(use.binding for _, use in self._made) or self._is_new()

    def _is_new(self) -> bool:
        code, use = self._made[0]
        first, last = code.scopes.home(use, self._bindings(code)) or (0, len(code.lines))
        others = [at for at in code.find(self.new) if not self.taught_at(code, code.line_at(at))]
        uses = (code.scopes.use(at) for at in others if first <= code.line_at(at) <= last)
        return not any(other.role == use.role for other in uses)

    def places(self, code: Code, near: int) -> Iterator[Place]:
        bindings = code.scopes.bindings((self.old, self.new), near)
        homes = self._homes_of(self._made)
        is_new = self._is_new()
        # An edit that changes more than this name is as likely to have put one thing in another's place.
        plain = is_new and all(each.inserted == (self.new,) for each in changes(self.edits[-1]))
        # A name that only gains a word is being told apart from its kin, and a local one has none.
        spreads = len(parts(self.old)) > 1 and not homes and not set(parts(self.old)) <= set(parts(self.new))
        for start, word, spelled in self._spellings(code, near):
            use, line = code.scopes.use(start), code.line_at(start)
            home = code.scopes.home(use, bindings)
            passed = use.role == "keyword" and name_before(code.text, opener(code.text, start))
            inside = (code.key, home) in homes and use.role != "member"
            if len(homes) == 1 and not inside and passed not in self._parameter_of:
                continue  # a local variable's name means nothing outside its function
            if not homes and home and use.role == "variable":
                continue  # a local variable hides it
            own_name = word == self.old and use.role != "prose"
            # Once the definition is renamed, a use that is left is an error. So is one new use without it.
            bound = inside or (bool(passed) and passed in self._parameter_of) or self._follows(code, use)
            # Another spelling is another thing, which can be renamed only if it is defined here.
            kindred = (
                word != self.old
                and self._defined
                and (spreads or (parts(word) == parts(self.old) and (not homes or len(parts(word)) > 1)))
                and any(each.binding != "import" for each in code.scopes.bindings([word], near))
            )
            evidence = {
                "rename": 1,
                "sure": plain and ((bound and own_name) or (kindred and use.role != "prose")),
                "broken": bound and own_name and is_new,
                "plain": plain,
                "bound": bound and own_name,
                "local": inside,
                "other_function": bool(homes) and not inside,
                "imported": any(made.binding == "import" for _, made in self._made),
                "prose": use.role == "prose",
                "other_role": use.role != "prose" and all(use.role != made.role for _, made in self._made),
                "defined_again": bool(use.binding) and not inside,
                "respelled": word != self.old,
                "part": len(parts(word)) > len(parts(self.old)),
                "long_name": len(parts(self.old)) > 1,
                "alike": max(likeness(code.lines[line], " ".join(edit.old)) for edit in self.edits),
                "old_kept": any(self.old in tokens(" ".join(edit.new)) for edit in self.edits) and not inside,
            }
            yield Place(code, self, start, start + len(word), spelled, evidence)

    def accounts_for(self, edit: Edit) -> bool:
        return super().accounts_for(edit) or respell(edit.core[0], self.old, self.new) == edit.core[1] != ""

    def _spellings(self, code: Code, near: int) -> Iterator[tuple[int, str, str]]:
        words = {self.old}
        if len(longest := max(parts(self.old), key=len, default="")) > 2:
            for spelling in {longest, longest.capitalize(), longest.upper()}:
                offsets = [found.start() for found in re.finditer(re.escape(spelling), code.text)]
                for at in code.nearest(offsets, near, MOST_LINES):
                    words.update(w for w in tokens(code.lines[code.line_at(at)][:MAX_LINE]) if spelling in w)
        coming = "_".join(parts(self.new))
        for word in sorted(words):
            done = word != self.old and len(coming) > len(self.old) and coming in "_".join(parts(word))
            if not done and word != self.new and (spelled := respell(word, self.old, self.new)) != word:
                for start in code.nearest(code.find(word), near, MOST_LINES):
                    if len(code.lines[code.line_at(start)]) <= MAX_LINE:
                        yield start, word, spelled

    def _follows(self, code: Code, use: Use) -> bool:
        """Whether this is the same thing as a definition or an import that was renamed."""
        here = [made for source, made in self._made if source is code and made.binding]
        if any(made.role == use.role for made in here) or (self._defined and use.binding == "import"):
            return not use.binding or use.binding == "import"
        return self._defined and not use.binding and use.role != "keyword"

    def _bindings(self, code: Code) -> list[Use]:
        return code.scopes.bindings((self.old, self.new), self.edits[-1].line)

    def _homes_of(self, made: list[tuple[Code, Use]]) -> set[tuple[str, tuple[int, int]]]:
        """The functions whose local variable was renamed."""
        uses = [(code, use) for code, use in made if use.role == "variable"]
        return {
            (code.key, home) for code, use in uses if (home := code.scopes.home(use, self._bindings(code)))
        }

    @property
    def _defined(self) -> bool:
        return any(use.binding in ("definition", "parameter") for _, use in self._made)

    @property
    def _parameter_of(self) -> set[str]:
        return {use.function_name for _, use in self._made if use.binding == "parameter"} - {""}
