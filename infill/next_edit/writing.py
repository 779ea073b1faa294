"""The model's part: it writes the lines that a finder points to but has no draft for."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.steps import Steps, Stop
from infill.models.interface import Model
from infill.models.passage import Passage, Version
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place
from infill.next_edit.tokens import likeness
from infill.suggesting.rewriting import rewrite

_ABOVE, _BELOW = 12, 8
_MOST_DRAFTS = 4
_LEAST, _LEAST_IF_DUE = 0.2, 0.03
"""The probability below which the search gives up. It is lower where the lines surely have to change."""
_FIX_SHARE = 1 / 3
"""A line with an error has to change, so a fix only needs this share among the versions that differ."""
_STRONG_DOUBT = 20.0
"""In nats. The model finds many right drafts far less likely than the old lines, so only so much counts."""


def written(model: Model, places: Sequence[Place], stop: Stop, *, patient: bool) -> Steps[list[Place]]:
    """The model's versions of the lines that the places share, the best first."""
    passage, lead = _passage(places), places[0]
    is_new_line = not passage.old
    least = _LEAST_IF_DUE if is_new_line or passage.hint else _LEAST
    if not (found := (yield from rewrite(model, passage, stop, least=least, patient=patient))):
        return []

    def placed(version: Version, is_sure: bool) -> Place:
        place = Place.of_lines(lead.code, lead.rule, lead.lines.start, lead.lines.stop, version.lines, {})
        evidence = {
            "written": 1,
            "written_log_probability": version.log_probability,
            "written_echo": _echoes(place.as_edit, lead.rule.edits),
            "sure": is_sure,
        }
        return replace(place, evidence=evidence, hint=passage.hint)

    if not passage.hint:
        # A new line is one that is due, such as a parameter's description, and any wording will do.
        return [placed(each, is_new_line) for each in found.versions]
    # The model finds even a right fix unlikely, so it only chooses among those that the message advises.
    advised = sorted(found.drafts, key=lambda each: -each.log_probability)[:1]
    needed = _FIX_SHARE * (1 - found.stays.probability)
    # Deleting a line ends any error in it, but seldom mends that.
    own = [each for each in found.versions if each.lines and each.probability >= needed]
    return [placed(each, True) for each in advised + own]


def doubts(model: Model, place: Place) -> Steps[bool]:
    found = yield from rewrite(model, _passage([place]), versions=0, patient=True)
    if not found or not found.drafts:
        return False
    # A draft that is too long to score has no probability at all.
    return _STRONG_DOUBT < found.stays.log_probability - found.drafts[0].log_probability < math.inf


def _passage(places: Sequence[Place]) -> Passage:
    lines, first, stop = places[0].code.lines, places[0].lines.start, places[0].lines.stop
    drafts = [each.as_edit.new for each in places if not each.changes_nothing and each.cursor is None]
    return Passage(
        tuple(lines[max(0, first - _ABOVE) : first]),
        tuple(lines[first:stop]),
        tuple(lines[stop : stop + _BELOW]),
        edits=tuple((edit.old, edit.new) for edit in _examples(places[0])),
        start=next((each.opening for each in places if each.opening), ""),
        hint=next((each.hint for each in places if each.hint), ""),
        drafts=tuple(drafts[:_MOST_DRAFTS]),
    )


def _examples(place: Place) -> list[Edit]:
    """The rule's last edit, and the one most like the place. Reading them is much of an offer's time."""
    *earlier, last = place.rule.edits
    there = " ".join(place.as_edit.old or place.as_edit.new)
    alike = max(
        reversed(earlier), key=lambda edit: likeness(" ".join(edit.old or edit.new), there), default=None
    )
    return [edit for edit in (alike, last) if edit and not edit.holds_secret]


def _echoes(change: Edit, edits: Sequence[Edit]) -> bool:
    """Whether it brings or removes a word that one of the user's edits did."""
    return any(change.came & edit.came or change.gone & edit.gone for edit in edits)
