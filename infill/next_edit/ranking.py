"""How likely each place is to be changed next, as log-odds, before the model is asked."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import resources

from engine.steps import Steps
from infill.next_edit.changes import changes
from infill.next_edit.circumstances import Circumstances, Moment
from infill.next_edit.code import Code
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD

WEIGHTS: dict[str, float] = json.loads(resources.files(__package__).joinpath("weights.json").read_text())
"""Fitted by benchmarks/next_edit_weights.py."""
_SURE = 1.5
"""The least log-odds of a place that the last edit plainly left undone, such as a use of a renamed name."""
_ABOUT_AS_LIKELY = 2.0
_LEADS = 2
_JOINS = -0.5
"""Log-odds from which a change is made together with a likelier one on its line."""


def log_odds(evidence: Mapping[str, float]) -> float:
    fitted = sum(WEIGHTS.get(name, 0.0) * value for name, value in evidence.items())
    # A commit often changes more on such a line, so the fit undervalues an offer that is still of use.
    return max(fitted, _SURE * (1 - 2 * evidence.get("age", 0))) if evidence.get("sure") else fitted


def chance(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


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
        if rule.applies_to(code):
            yield
            found = [
                each.narrowed() for each in rule.places(code, near) if "unconfirmed" not in each.evidence
            ]
            for place in _in_context(rule, found, code, moment):
                by_line[place.line].append(place)
    return [place for same_line in by_line.values() for place in _joined(same_line)]


def _in_context(rule: Rule, places: list[Place], code: Code, moment: Moment) -> Iterator[Place]:
    if not places:
        return
    circumstances = Circumstances(rule, code, moment)
    strengths = [(place.line, log_odds({**place.evidence, "sure": 0})) for place in places]
    for place, (line, strength) in zip(places, strengths, strict=True):
        peers = {other for other, its in strengths if its > strength - 0.5 and other != line}
        yield replace(place, evidence={**place.evidence, **circumstances.of(place, peers)})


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
        yield replace(
            best, evidence={**best.evidence, "agreed": agreed, "rival": len(outcomes) > 1, "sure": sure}
        )


def _together(lead: Place, pieces: list[Place]) -> Place:
    chosen, taught = [lead], [change.identity for change in changes(lead.rule.edits[-1])]
    wanted = len(set(taught))
    for place in pieces:
        apart = not any(place.touches(other) for other in chosen)
        if any(place.rule is other.rule for other in chosen):
            as_likely = log_odds(place.evidence) > log_odds(lead.evidence) - 1
            as_taught = max(len(chosen), wanted) < len(taught)  # the edit too made one change twice
            fits = place.start < place.end and (as_likely or as_taught)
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
    evidence = {
        **lead.evidence,
        "partly": len(chosen) < wanted and lead.rule.reason != "rename",
        "all_changes": len(chosen) >= wanted > 1,
        "joined": len(chosen) > 1,
    }
    return replace(lead, start=chosen[0].start, end=at, text=text, evidence=evidence, pieces=tuple(chosen))
