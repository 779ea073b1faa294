"""How likely each place is to be changed next, as log-odds."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import resources

from engine.steps import Steps
from infill.next_edit.analogy import spliced
from infill.next_edit.circumstances import Circumstances
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.moment import Moment
from infill.next_edit.place import Place, Rule

WEIGHTS: dict[str, float] = json.loads(resources.files(__package__).joinpath("weights.json").read_text())
"""Fitted by benchmarks/next_edit_weights.py."""
_SURE = 1.5
"""The least log-odds of a place that the last edit plainly left undone, such as a use of a renamed name."""
_ABOUT_AS_LIKELY = 2.0
_JOINS = -0.5
"""Log-odds from which a change is made together with a likelier one on its line."""


def log_odds(evidence: Mapping[str, float]) -> float:
    fitted = sum(WEIGHTS.get(name, 0.0) * value for name, value in evidence.items())
    # A commit often changes more on such a line, so the fit undervalues an offer that is still of use.
    return max(fitted, _SURE * (1 - 2 * evidence.get("age", 0))) if evidence.get("sure") else fitted


def chance(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def in_order(places: Sequence[Place], moment: Moment) -> list[Place]:
    """The line that the cursor was moved to, and then the likeliest.

    Among those about as likely, Tab should lead down the file, and then round.
    """

    def order(place: Place) -> tuple[int, bool, float, float]:
        odds, is_here = log_odds(place.evidence), place.code.key == moment.key
        if is_here and moment.has_moved and moment.line in place.lines:
            return 0, False, -odds, 0
        if odds < max(best - _ABOUT_AS_LIKELY, min(best, 0.3)):
            return 2, False, -odds, 0
        line = moment.line if is_here else 0
        return 1, place.line < line, place.line, -odds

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
    if not places or rule.reason in ("nearby", "error"):
        yield from places  # They repeat no edit, so an edit's circumstances say nothing of them.
        return
    circumstances = Circumstances(rule, code, moment)
    strengths = [(place.line, log_odds({**place.evidence, "sure": 0})) for place in places]
    for place, (line, strength) in zip(places, strengths, strict=True):
        peers = {other for other, its in strengths if its > strength - 0.5 and other != line}
        yield replace(place, evidence={**place.evidence, **circumstances.of(place, peers)})


def _joined(places: list[Place]) -> Iterator[Place]:
    """The places that start on one line. Likely changes are made together, and equal outcomes become one."""
    places.sort(key=lambda place: -log_odds(place.evidence))
    yield from (place for place in places if place.changes_nothing or place.hint)
    drafts = [place for place in places if not place.changes_nothing and not place.hint]
    outcomes: defaultdict[Edit, list[Place]] = defaultdict(list)
    for place in [_together(drafts), *drafts[1:]] if drafts else ():
        outcomes[place.as_edit].append(place)
    for best, *others in outcomes.values():
        sure = any(place.evidence.get("sure") for place in (best, *others))
        evidence = {"agreed": bool(others), "outdone": best.rule is not drafts[0].rule, "sure": sure}
        yield replace(best, evidence={**best.evidence, **evidence})


def _together(places: list[Place]) -> Place:
    lead, *others = places
    chosen = [lead]
    for place in others if lead.cursor is None and len(lead.lines) == 1 else ():
        is_same_rename = place.rule is lead.rule and lead.rule.reason == "rename"
        is_other_change = all(place.rule is not each.rule and place.text != each.text for each in chosen)
        is_wanted = is_same_rename or (is_other_change and log_odds(place.evidence) > _JOINS)
        if (
            is_wanted
            and place.lines == lead.lines
            and place.cursor is None
            and not any(map(place.touches, chosen))
        ):
            chosen.append(place)
    start, end = min(each.start for each in chosen), max(each.end for each in chosen)
    text = spliced(
        lead.code.text[start:end], [(each.start - start, each.end - start, each.text) for each in chosen]
    )
    evidence = {**lead.evidence, "joined": len(chosen) > 1}
    return replace(lead, start=start, end=end, text=text, evidence=evidence, pieces=tuple(chosen))
