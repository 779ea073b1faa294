"""How likely each place is to be changed next, as log-odds, before the model is asked."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources

from engine.steps import Steps
from infill.next_edit.changes import changes
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD, tokens

WEIGHTS: dict[str, float] = json.loads(resources.files(__package__).joinpath("weights.json").read_text())
"""Fitted by benchmarks/next_edit_weights.py."""
_SURE = 1.5
"""The least log-odds of a place that the last edit plainly left undone, such as a use of a renamed name."""
_ABOUT_AS_LIKELY = 2.0
_HOPELESS = -2.0
_VARIABLE = re.compile(r"""(?<![\w."'])[^\W\d]\w*+(?!\s*(?:=[^=]|:|["']))""")
_LEADS = 2
_JOINS = -0.5
"""Log-odds from which a change is made together with a likelier one on its line."""


@dataclass(frozen=True)
class Moment:
    """The edits so far, the oldest first, and the cursor if there is one."""

    edits: Sequence[Edit]
    key: str | None = None
    line: int = 0

    def age(self, rule: Rule) -> int:
        """How many edits came after the last that has to do with it."""
        return next((at for at, edit in enumerate(reversed(self.edits)) if rule.accounts_for(edit)), 0)


def log_odds(evidence: Mapping[str, float]) -> float:
    fitted = sum(WEIGHTS.get(name, 0.0) * value for name, value in evidence.items())
    # A commit often changes more on such a line, so the fit undervalues an offer that is still of use.
    return max(fitted, _SURE * (1 - 2 * evidence.get("age", 0))) if evidence.get("sure") else fitted


def in_order(places: Sequence[Place], moment: Moment) -> list[Place]:
    """The likeliest first. Among those about as likely, Tab should lead down the file, and then round."""

    def order(place: Place) -> tuple[bool, bool, float, float]:
        odds = log_odds(place.evidence)
        if odds < max(best - _ABOUT_AS_LIKELY, min(best, 0.3)):
            return True, False, -odds, 0
        line = moment.line if place.code.key == moment.key else 0
        return False, place.line < line, place.line, -odds

    best = max((log_odds(place.evidence) for place in places), default=0)
    return sorted(places, key=order)


def ranked(rules: Sequence[Rule], code: Code, moment: Moment) -> Steps[list[Place]]:
    """The places in one file, each with all the changes that its line needs."""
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
    undoing = {(edit.line, "\n".join(edit.old) + "\n") for edit in moment.edits if edit.key == code.key}
    places = [place for place in places if (place.line, place.outcome) not in undoing]
    yield
    return [
        replace(place, evidence={**place.evidence, "out_of_scope": 1, "sure": 0})
        if log_odds(place.evidence) > _HOPELESS and _brings_a_stranger(place)
        else place
        for place in places
    ]


def _in_context(rule: Rule, places: list[Place], code: Code, moment: Moment) -> Iterator[Place]:
    """Adds the evidence that does not depend on the kind of rule."""
    last, age = rule.edits[-1], moment.age(rule)
    own = [edit.line for edit in rule.edits if edit.key == code.key]
    first, upwards = min(own, default=moment.line), len(own) > 1 and own[-1] < own[-2]
    edited = {line for edit in moment.edits if edit.key == code.key for line in range(edit.line, edit.end)}
    went, came = last.core
    contested = bool(went) and any(edit.core[0] == went and edit.core[1] != came for edit in moment.edits)
    strengths = [(place.line, log_odds({**place.evidence, "sure": 0})) for place in places]
    for place, (line, strength) in zip(places, strengths, strict=True):
        peers = {other for other, its in strengths if its > strength - 0.5 and other != line}
        evidence = {
            "repeated": len(rule.edits) > 1,
            "repeats": math.log(min(len(rule.edits), 6)),
            "crowd": math.log1p(len(peers)),
            "other_changes": math.log(max(1, len(changes(last)))),
            "tall_edit": len(last.old) > 1,
            "new_words": math.log1p(len(set(WORD.findall(place.text)) - set(tokens(code.lines[line])))),
            "new_lines": math.log1p(max(0, place.text.count("\n") - code.line_at(place.end) + line)),
            "contested": contested,
            "other_file": not own,
            "just_edited": line in edited and rule.reason != "rename",
            "age": math.log1p(age) if moment.key else 0,
        }
        if line in edited and rule.reason not in ("rename", "removal"):
            evidence["sure"] = False  # it has been seen to
        elif not moment.key and place.evidence.get("broken"):
            evidence["sure"] = True  # nobody is about to mend it in another way
        if moment.key == code.key:
            evidence |= {
                "distance": math.log1p(abs(line - moment.line) / 10),
                "above": line < moment.line and not upwards,
                "left_above": math.log1p(sum(other < first for other in peers)) * (line >= moment.line),
                "passed_over": math.log1p(sum(first < other < moment.line for other in peers)),
            }
        yield replace(place, evidence={**place.evidence, **evidence})


def _brings_a_stranger(place: Place) -> bool:
    """Whether the new text uses a variable that only other functions have."""
    code, scopes = place.code, place.code.scopes
    line = code.lines[place.line]
    around = scopes.use(code.starts[place.line] + len(line) - len(line.lstrip())).functions
    brought = {word for word in _VARIABLE.findall(place.text) if word not in tokens(line)}
    for word in sorted(brought)[:4] if place.rule.reason != "rename" else ():
        owners = [use.functions[:1] for use in scopes.bindings([word], place.line) if use.role == "variable"]
        if owners and all(owner and owner[0] not in around for owner in owners):
            return True
    return False


def _joined(places: list[Place]) -> Iterator[Place]:
    """The places that start on one line. Changes of a few tokens become one, and so do equal outcomes."""
    places.sort(key=lambda place: -log_odds(place.evidence))
    pieces = [place for place in places if place.rule.is_piece]
    wholes = [place for place in places if not place.rule.is_piece]
    wholes += [_together(lead, pieces) for lead in pieces[:_LEADS]]
    outcomes: defaultdict[str, list[Place]] = defaultdict(list)
    for place in sorted(wholes, key=lambda place: -log_odds(place.evidence)):
        outcomes[place.outcome].append(place)
    for best, *others in outcomes.values():
        agreed = any(type(other.rule) is not type(best.rule) for other in others)
        sure = any(place.evidence.get("sure") for place in (best, *others))
        yield replace(best, evidence={**best.evidence, "agreed": agreed, "sure": sure})


def _together(lead: Place, pieces: list[Place]) -> Place:
    chosen = [lead]
    for place in pieces:
        apart = not any(place.touches(other) for other in chosen)
        if any(place.rule is other.rule for other in chosen):
            fits = place.start < place.end and log_odds(place.evidence) > log_odds(lead.evidence) - 1
        else:
            same_edit = place.rule.edits[-1] == lead.rule.edits[-1]
            brought = set(WORD.findall(place.text))
            again = any(brought and brought == set(WORD.findall(other.text)) for other in chosen)
            fits = not again and (same_edit or log_odds(place.evidence) > _JOINS)
        if apart and fits:
            chosen.append(place)
    chosen.sort(key=lambda place: place.start)
    text, at = "", chosen[0].start
    for place in chosen:
        text, at = text + lead.code.text[at : place.start] + place.text, place.end
    wanted = len({change.identity for change in changes(lead.rule.edits[-1])})
    evidence = {
        **lead.evidence,
        "partly": len(chosen) < wanted and lead.rule.reason != "rename",
        "all_changes": len(chosen) >= wanted > 1,
        "joined": len(chosen) > 1,
    }
    return replace(lead, start=chosen[0].start, end=at, text=text, evidence=evidence)
