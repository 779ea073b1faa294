"""Evidence for a place, whatever the kind of rule: the history, the cursor and the other places."""

import math

from infill.next_edit.changes import changes
from infill.next_edit.code import Code
from infill.next_edit.moment import Moment
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD, tokens
from infill.syntax.lexing import depth

_AROUND = 150
"""Lines on each side that tell how long this file's lines get."""


class Circumstances:
    """Of one rule in one file."""

    def __init__(self, rule: Rule, code: Code, moment: Moment) -> None:
        self._rule, self._code, self._moment = rule, code, moment
        edits, last = moment.edits, rule.edits[-1]
        self._own = [edit.line for edit in rule.edits if edit.key == code.key]
        self._edited = {line for edit in edits if edit.key == code.key for line in range(edit.line, edit.end)}
        (went, came), age = last.core, moment.age(rule) if moment.key else 0
        self._shared: dict[str, float] = {
            "repeated": len(rule.edits) > 1,
            "repeats": math.log(min(len(rule.edits), 6)),
            "other_changes": math.log(max(1, len(changes(last)))),
            "tall_edit": len(last.old) > 1,
            "contested": bool(went) and any(edit.core[0] == went and edit.core[1] != came for edit in edits),
            "other_file": not self._own,
            "leaves_the_file": moment.key not in (None, code.key),
            "age": math.log1p(age),
            "aged": age > 0,
            "first_edit": len(edits) == 1,
            "edits": math.log(len(edits)) if moment.key else 0,
            "one_for_one": sum(len(edit.old) == len(edit.new) for edit in edits) / len(edits),
        }

    def of(self, place: Place, peers: set[int]) -> dict[str, float]:
        """`peers` are the other lines where the rule is about as likely."""
        rule, line, last = self._rule, place.line, self._rule.edits[-1]
        evidence = {
            **self._shared,
            **self._of_text(place),
            "crowd": math.log1p(len(peers)),
            "alone": not peers,
            "same_depth": depth(self._code.lines[line]) == depth((last.old or last.new)[0]),
            "just_edited": line in self._edited and rule.reason not in ("rename", "signature"),
        }
        if place.evidence.get("closely_alike") and len(rule.edits) > 1 and not peers:
            evidence["sure"] = True  # the last place of its kind, after two
        if line in self._edited and rule.reason not in ("rename", "removal", "signature"):
            evidence["sure"] = False  # it has been seen to
        if self._moment.key != self._code.key:
            return evidence
        if self._moment.has_moved and self._moment.line in place.lines:
            return {**evidence, "at_cursor": 1, "crowd": 0, "alone": 0}
        return evidence | self._of_cursor(line, peers)

    def _of_text(self, place: Place) -> dict[str, float]:
        code, line, words = self._code, place.line, set(WORD.findall(place.text))
        outcome = place.as_edit.new
        width = max(map(len, outcome), default=0)
        around = slice(max(0, line - _AROUND), line + _AROUND)
        return {
            "new_words": math.log1p(len(words - set(tokens(code.lines[line])))),
            "new_lines": math.log1p(max(0, place.text.count("\n") - code.line_at(place.end) + line)),
            "overlong": width > 79 and width > max(map(len, code.lines[around])),
            "keeps_replaced": not self._moment.replaced.isdisjoint(tokens(" ".join(outcome))),
            "purges": any(map(self._is_purged, place.as_edit.gone & self._moment.replaced)),
        }

    def _is_purged(self, word: str) -> bool:
        """Whether no use of it is left above the cursor."""
        return all(self._code.line_at(at) >= self._moment.line for at in self._code.find(word)[:1])

    def _of_cursor(self, line: int, peers: set[int]) -> dict[str, float]:
        own, cursor = self._own, self._moment.line
        first, upwards = min(own, default=cursor), len(own) > 1 and own[-1] < own[-2]
        left = sum(other < first for other in peers) * (line >= cursor)
        passed = sum(first < other < cursor for other in peers)
        return {
            "distance": math.log1p(abs(line - cursor) / 10),
            "above": line < cursor and not upwards,
            "left_above": math.log1p(left),
            "any_left_above": left > 0,
            "passed_over": math.log1p(passed),
            "any_passed_over": passed > 0,
        }
