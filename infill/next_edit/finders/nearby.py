"""Places that no rule points to, for the model to write: at the cursor, and where new errors are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.finders.repeats import Repeat
from infill.next_edit.moment import Diagnostic, Moment
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD, imbalance

_ADVISED = re.compile(
    r"""\b(?:did you mean|use|consider[^"'`‘\n]*:|(?:expected|missing)(?= .[^\w\s].(?!\w)))"""
    r""" ["'`‘]([^"'`‘’\n]{1,80})["'`’]""",
    re.IGNORECASE,
)
"""As in: did you mean 'size'; use "await"; consider making this mutable: `mut `; expected ';'."""
_NEEDLESS = re.compile(r"unreachable|unused import|import.*\b(unused|not used|not accessed)", re.IGNORECASE)


class Nearby(Rule):
    """The line that the cursor was moved to, or the rest of the line that is being changed."""

    reason = "nearby"

    def __init__(self, moment: Moment, rules: Sequence[Rule]) -> None:
        self.edits, self._moment = list(moment.edits), moment
        self._repeats = [rule for rule in rules if isinstance(rule, Repeat)]

    def applies_to(self, code: Code) -> bool:
        return code.key == self._moment.key

    def places(self, code: Code, near: int) -> Iterator[Place]:
        if not self._moment.has_moved:
            yield from self._rest_of_line(code, self.edits[-1])
            return
        for line in code.around(near, 0):
            if WORD.search(text := code.lines[line]) and not self.taught_at(code, line):
                yield Place.of_lines(code, self, line, line + 1, [text], {"open": 1})

    def _rest_of_line(self, code: Code, edit: Edit) -> Iterator[Place]:
        line, column = self._moment.line, self._moment.column
        if len(edit.old) != 1 or len(edit.new) != 1 or column is None or not code.holds(edit):
            return
        typed, rest = edit.new[0][:column], edit.new[0][column:]
        is_unbalanced = imbalance(edit.old[0]) != imbalance(edit.new[0])
        if not WORD.search(rest) and not (rest and is_unbalanced):
            return  # At the end of a line, ghost text has the word.
        yield replace(Place.of_lines(code, self, line, line + 1, edit.new, {"open": 1}), opening=typed)
        if edit.old[0].startswith(typed):
            return  # Nothing was typed that could be the start of a repeat.
        for rule in self._repeats:
            draft = edit not in rule.edits and rule.draft(rule.edits[-1], edit.old)
            if draft and draft[0] != edit.new and "\n".join(draft[0]).startswith(typed):
                yield Place.of_lines(code, rule, line, line + 1, draft[0], {"sure": 1})


class NewError(Rule):
    """What the language's own server has reported since the edits began."""

    reason = "error"

    def __init__(self, moment: Moment, diagnostic: Diagnostic) -> None:
        self.edits, self._key, self._diagnostic = list(moment.edits), moment.key, diagnostic

    def applies_to(self, code: Code) -> bool:
        return code.key == self._key

    def places(self, code: Code, near: int) -> Iterator[Place]:
        """With drafts of what the message advises. A needless line goes if most of it is marked."""
        (start, end), message = (code.offset(*at) for at in self._diagnostic[:2]), self._diagnostic.message
        line, hint = code.line_at(start), message.strip().partition("\n")[0]
        places: list[Place] = []
        for text in [text for text in _ADVISED.findall(message) if text != code.text[start:end]][:1]:
            # A word, such as `await`, goes in place of the marked text or before it; a `;` goes after it.
            as_word = [(start, end, text), (start, start, f"{text.strip()} ")]
            fixes = as_word if WORD.search(text) else [(end, end, text)]
            places += [Place(code, self, *fix) for fix in fixes if code.line_at(end) == line]
        places.append(Place.of_lines(code, self, line, line + 1, code.lines[line : line + 1], {}))
        is_marked = line == code.line_at(end) and 2 * (end - start) >= len(code.lines[line].strip())
        if is_marked and _NEEDLESS.search(hint):
            places.append(Place.of_lines(code, self, line, line + 1, [], {}))
        yield from (replace(each, hint=hint, evidence={"error": 1}) for each in places)
