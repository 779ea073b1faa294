"""From the history to an offer: rules, their places, the likeliest of those, and the model's word on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.errors import Stopped
from engine.steps import Steps, Stop
from infill.next_edit import finders, judging
from infill.next_edit.circumstances import Moment
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.history import MAX_DOCUMENT_CHARACTERS, Recent
from infill.next_edit.offer import NextEdit
from infill.next_edit.place import Place, Rule
from infill.next_edit.ranking import chance, in_order, log_odds, ranked
from infill.next_edit.safety import is_safe
from infill.project import Project
from infill.suggesting.pipeline import Pipeline

AFTER_ONE_EDIT, AFTER_SEVERAL = 0.7, 0.2
"""The log-odds that a place needs. It takes more to interrupt someone who has repeated nothing yet."""
_MOST_CHECKED, _MOST_JUDGED = 12, 3
"""For one offer."""
_MOST_OF_A_KIND = 200
_OTHER_FILES, _ALL_OTHER_FILES = 12, 100
_LATEST_RULES = 3
"""Of those that reach into other files."""


@dataclass(frozen=True)
class Buffer:
    """The document that holds the cursor, as the editor has it."""

    key: str
    text: str
    language: str | None = None


def predict(
    pipeline: Pipeline | None,
    recent: Recent,
    buffer: Buffer,
    line: int,
    project: Project,
    stop: Stop = bool,
    *,
    all_of_a_kind: bool = False,
    can_confirm: bool = False,
) -> Steps[list[NextEdit]]:
    """The next edit, if one follows; or that one and then every other that its rule leads to.

    A caller that `can_confirm` a member by its receiver's type may get unconfirmed edits instead.
    """
    sources = {edit.key for edit in recent.edits}
    quotable = {key for key in sources if project.may_quote(key, buffer.key, buffer.language)}
    edits = [edit for edit in recent.edits if edit.key in quotable]
    if not edits or len(buffer.text) > MAX_DOCUMENT_CHARACTERS:
        return []
    if project.exclusions.reason(buffer.key, buffer.text, buffer.language):
        return []
    here, most = (
        Code(buffer.key, buffer.text, buffer.language),
        _ALL_OTHER_FILES if all_of_a_kind else _OTHER_FILES,
    )

    def search(words: Sequence[str], near: Code) -> list[str]:
        return [key for key, _ in project.files_with(words, near.key, near.language, most)]

    codebase = Codebase(project.text_of, search, [here])
    moment = Moment([edit for edit in edits if codebase.read(edit.key)], here.key, line)
    try:
        rules = yield from finders.learn(moment.edits, codebase)
        choice = _Choice(pipeline, codebase, rules, recent, stop)
        found = yield from choice.best(rules, [here], moment, most=1)
        if not found:
            reaching = sorted((rule for rule in rules if rule.words), key=moment.age)[:_LATEST_RULES]
            found = yield from choice.best(reaching, _other_files(reaching, here, codebase), moment, most=1)
        if not found and can_confirm:
            return _unconfirmed(rules, here, moment, codebase, recent)
        if found and all_of_a_kind:
            rule = found[0][0].rule
            files = [here, *_other_files([rule], here, codebase)]
            found = yield from choice.best([rule], files, Moment(moment.edits), _MOST_OF_A_KIND, found)
    except Stopped:
        return []
    return [offer for _, offer in found]


def _unconfirmed(
    rules: Sequence[Rule], here: Code, moment: Moment, codebase: Codebase, recent: Recent
) -> list[NextEdit]:
    """Only right after an edit of the rename, so that later keys cause no questions."""
    latest = [rule for rule in rules if rule.reason == "rename" and rule.words and not moment.age(rule)]
    files = [here, *_other_files(latest, here, codebase)]
    places = (place for code in files for rule in latest for place in rule.places(code, moment.line))
    offers = (
        replace(place.offer(0.5), is_unconfirmed=True) for place in places if "unconfirmed" in place.evidence
    )
    return [offer for offer in offers if not recent.is_dismissed(offer)]


def _needed(place: Place) -> float:
    return AFTER_SEVERAL if len(place.rule.edits) > 1 else AFTER_ONE_EDIT


def _other_files(rules: Sequence[Rule], here: Code, codebase: Codebase) -> list[Code]:
    files = (code for rule in rules if rule.words for code in codebase.holding(rule.words, here))
    return [code for code in dict.fromkeys(files) if code is not here]


_Found = list[tuple[Place, NextEdit]]


@dataclass(frozen=True)
class _Choice:
    pipeline: Pipeline | None
    codebase: Codebase
    all_rules: Sequence[Rule]
    recent: Recent
    stop: Stop

    def best(
        self, rules: Sequence[Rule], files: list[Code], moment: Moment, most: int, found: _Found | None = None
    ) -> Steps[_Found]:
        """The likeliest places that pass, after those `found` already. No two overlap."""
        places: list[Place] = []
        for code in files:
            places += yield from ranked(rules, code, moment)
            if self.stop():
                raise Stopped
        likely = [
            each for each in places if log_odds(each.evidence) >= _needed(each) and not each.changes_nothing
        ]
        places = [each for each in in_order(likely, moment) if not self.recent.is_dismissed(each.offer(0))]
        found, judged = list(found or ()), 0
        for place in places[: most * _MOST_CHECKED]:
            if len(found) >= most or judged >= most * _MOST_JUDGED:
                break
            yield
            is_free = not any(place.touches(other) for other, _ in found)
            if is_free and is_safe(place, self.all_rules, moment.edits, self.codebase):
                peers = [each for each in places if each.rule is place.rule and each is not place]
                judged += 1
                doubt = yield from judging.doubt(self.pipeline, place, peers, self.stop)
                if (odds := log_odds(place.evidence) - doubt) >= _needed(place):
                    others = {(each.code.key, each.line) for each in peers} - {(place.code.key, place.line)}
                    found.append((place, replace(place.offer(chance(odds)), remaining=len(others))))
        return found
