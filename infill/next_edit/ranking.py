"""How likely each place is to be changed next, as log-odds, before the model is asked."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources

from engine.steps import Steps
from infill.next_edit.changes import changes
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule

WEIGHTS: dict[str, float] = json.loads(resources.files(__package__).joinpath("weights.json").read_text())
"""Fitted by benchmarks/next_edit_weights.py."""
_JOINS = -1.0
"""Log-odds from which a change is made together with a likelier one on its line."""


@dataclass(frozen=True)
class Moment:
    """The edits so far, the oldest first, and the cursor if there is one."""

    edits: Sequence[Edit]
    key: str | None = None
    line: int = 0

    def age(self, rule: Rule) -> int:
        """How many edits came after the last that taught it."""
        return next(
            (at for at, edit in enumerate(reversed(self.edits)) if _contains(edit, rule.edits[-1])), 0
        )


def log_odds(evidence: Mapping[str, float]) -> float:
    return sum(WEIGHTS.get(name, 0.0) * value for name, value in evidence.items())


def ranked(rules: Sequence[Rule], code: Code, moment: Moment) -> Steps[list[Place]]:
    """The places in one file, the likeliest first, each with all the changes that its line needs."""
    near = moment.line if code.key == moment.key else 0
    by_line: defaultdict[int, list[Place]] = defaultdict(list)
    for rule in rules:
        own = any(edit.key == code.key for edit in rule.edits)
        if own or (rule.words and all(map(code.find, rule.words))):
            yield
            for place in _in_context(
                rule, [each.narrowed() for each in rule.places(code, near)], code, moment
            ):
                by_line[place.line].append(place)
    places = [place for same_line in by_line.values() for place in _joined(same_line)]
    return sorted(places, key=lambda place: -log_odds(place.evidence))


def _in_context(rule: Rule, places: list[Place], code: Code, moment: Moment) -> Iterator[Place]:
    """Adds the evidence that does not depend on the kind of rule."""
    last, has_cursor = rule.edits[-1], moment.key == code.key
    own = [edit.line for edit in rule.edits if edit.key == code.key]
    strengths = [(place.line, log_odds(place.evidence)) for place in places]
    for place, (line, strength) in zip(places, strengths, strict=True):
        peers = {other for other, its in strengths if its > strength - 0.5 and other != line}
        evidence = {
            "repeated": len(rule.edits) > 1,
            "repeats": math.log(min(len(rule.edits), 6)),
            "crowd": math.log1p(len(peers)),
            "other_changes": math.log(max(1, len(changes(last)))),
            "tall_edit": len(last.old) > 1,
            "other_file": not own,
        }
        if has_cursor:
            first = min(own, default=moment.line)
            evidence |= {
                "age": math.log1p(moment.age(rule)),
                "distance": math.log1p(abs(line - moment.line) / 10),
                "nearer": math.log1p(sum(0 <= other - moment.line < line - moment.line for other in peers)),
                "passed_over": math.log1p(sum(first < other < moment.line for other in peers)),
                "above": line < moment.line
                and not place.evidence.get("bound")
                and "broken" not in place.evidence,
                "just_edited": any(e.key == code.key and e.line <= line < e.end for e in moment.edits)
                and rule.reason != "rename",
            }
        yield replace(place, evidence={**place.evidence, **evidence})


def _contains(whole: Edit, part: Edit) -> bool:
    return whole.key == part.key and whole.line <= part.line <= max(whole.line, whole.end - 1)


def _joined(places: list[Place]) -> Iterator[Place]:
    """The places that start on one line. Changes within the line become one."""
    places.sort(key=lambda place: -log_odds(place.evidence))
    small = [p for p in places if p.mask is None and "\n" not in p.text + p.code.text[p.start : p.end]]
    yield from (place for place in places if not any(place is each for each in small))
    if not small:
        return
    best, chosen = small[0], small[:1]
    for place in small[1:]:
        apart = all(place.end < other.start or other.end < place.start for other in chosen)
        same_edit = place.rule.edits[-1] == best.rule.edits[-1] and all(
            place.rule is not p.rule for p in chosen
        )
        again = any(place.rule is p.rule for p in chosen) and place.start == place.end
        twice = any(place.text == p.text and place.rule is not p.rule for p in chosen)
        if apart and not again and not twice and (same_edit or log_odds(place.evidence) > _JOINS):
            chosen.append(place)
    chosen.sort(key=lambda place: place.start)
    text, at = "", chosen[0].start
    for place in chosen:
        text, at = text + best.code.text[at : place.start] + place.text, place.end
    wanted = len({change.identity for change in changes(best.rule.edits[-1])})
    evidence = {**best.evidence, "partly": len(chosen) < wanted, "joined": len(chosen) > 1}
    yield replace(best, start=chosen[0].start, end=at, text=text, evidence=evidence)
