"""From the history to an offer: rules, their places, the likeliest of those, and what the model writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.errors import Stopped
from engine.steps import Steps, Stop
from infill.models.interface import Model
from infill.next_edit import finders
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.finders import imports
from infill.next_edit.history import MAX_DOCUMENT_CHARACTERS, Recent
from infill.next_edit.moment import Diagnostic, Moment
from infill.next_edit.offer import NextEdit
from infill.next_edit.place import Place, Rule
from infill.next_edit.ranking import chance, in_order, log_odds, ranked
from infill.next_edit.safety import is_safe
from infill.next_edit.writing import written
from infill.project import Project

NEEDED, NEEDED_AT_THE_CURSOR = 0.3, -1.5
"""The log-odds from which a place is offered. An offer on the cursor's own line distracts less."""
_NEEDED_IF_WRITTEN = -0.7
"""Those of the model's own version of a line, which is harder to check than a repeat."""
_MOST_QUESTIONS = 2
_MOST_CHECKED = 12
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
    line: int = 0
    column: int | None = None
    diagnostics: Sequence[Diagnostic] = ()
    """Those that the recent edits caused."""


def predict(
    model: Model | None,
    recent: Recent,
    buffer: Buffer,
    project: Project,
    stop: Stop = bool,
    *,
    all_of_a_kind: bool = False,
    can_confirm: bool = False,
    patient: bool = False,
) -> Steps[list[NextEdit]]:
    """The next edit, if one follows; or that one and then every other that its rule leads to.

    A caller that `can_confirm` a member by its receiver's type may get unconfirmed edits instead. A `patient`
    one waits for the model's verifier to load.
    """
    if len(buffer.text) > MAX_DOCUMENT_CHARACTERS or project.exclusions.reason(
        buffer.key, buffer.text, buffer.language
    ):
        return []
    here = Code(buffer.key, buffer.text, buffer.language)
    most = _ALL_OTHER_FILES if all_of_a_kind else _OTHER_FILES

    def search(words: Sequence[str], near: Code) -> list[str]:
        return [key for key, _ in project.files_with(words, near.key, near.language, most)]

    codebase = Codebase(project.text_of, search, [here])
    sources = {edit.key for edit in recent.edits}
    quotable = {
        key for key in sources if project.may_quote(key, here.key, buffer.language) and codebase.read(key)
    }
    if not (edits := [edit for edit in recent.edits if edit.key in quotable]):
        return []
    column = buffer.column and buffer.column - (here.bom and not buffer.line)
    moment = Moment(edits, here.key, buffer.line, column)
    try:
        rules = yield from finders.learn(edits, codebase)
        rules += finders.for_an_editor(moment, buffer.diagnostics, rules, codebase)
        rules += imports.learn(edits, project)
        choice = Choice(model, codebase, rules, moment, recent, stop, patient)
        reaching = sorted((rule for rule in rules if rule.words), key=moment.age)[:_LATEST_RULES]
        best = (yield from choice.best(rules, [here])) or (
            yield from choice.best(reaching, _other_files(reaching, here, codebase))
        )
        if not best:
            return _unconfirmed(rules, here, moment, codebase, recent) if can_confirm else []
        place, offer = best
        if not all_of_a_kind:
            return [offer]
        files = [here, *_other_files([place.rule], here, codebase)]
        return [offer, *(yield from choice.all_like(place, files))]
    except Stopped:
        return []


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


def _other_files(rules: Sequence[Rule], here: Code, codebase: Codebase) -> list[Code]:
    files = (code for rule in rules if rule.words for code in codebase.holding(rule.words, here))
    return [code for code in dict.fromkeys(files) if code is not here]


@dataclass
class Choice:
    """Among the places of one request."""

    model: Model | None
    codebase: Codebase
    rules: Sequence[Rule]
    moment: Moment
    recent: Recent
    stop: Stop = bool
    patient: bool = False
    _questions: int = field(default=0, init=False)

    def best(self, rules: Sequence[Rule], files: list[Code]) -> Steps[tuple[Place, NextEdit] | None]:
        places = yield from self.candidates(rules, files, self.moment, NEEDED_AT_THE_CURSOR)
        for lines in [*dict.fromkeys((each.code, each.lines) for each in places)][:_MOST_CHECKED]:
            yield
            found = yield from self.versions([each for each in places if (each.code, each.lines) == lines])
            if place := next(filter(_is_ready, found), None):
                likely = (each for each in places if each.rule is place.rule and _is_ready(each))
                others = {(each.code, each.lines) for each in likely} - {lines}
                return place, replace(place.offer(chance(log_odds(place.evidence))), remaining=len(others))
        return None

    def all_like(self, first: Place, files: list[Code]) -> Steps[list[NextEdit]]:
        """The other places of its rule. No two overlap."""
        found = [first]
        for place in (yield from self.candidates([first.rule], files, Moment(self.moment.edits), NEEDED)):
            yield
            is_free = len(found) < _MOST_OF_A_KIND and not any(map(place.touches, found))
            if is_free and _is_ready(place) and self.is_safe(place):
                found.append(place)
        return [place.offer(chance(log_odds(place.evidence))) for place in found[1:]]

    def candidates(
        self, rules: Sequence[Rule], files: list[Code], moment: Moment, least: float
    ) -> Steps[list[Place]]:
        places: list[Place] = []
        for code in files:
            places += yield from ranked(rules, code, moment)
            if self.stop():
                raise Stopped
        likely = in_order([each for each in places if log_odds(each.evidence) >= least], moment)
        return [each for each in likely if not self.recent.is_dismissed(each.offer(0))]

    def is_safe(self, place: Place) -> bool:
        return is_safe(place, self.rules, self.moment.edits, self.codebase)

    def versions(self, places: list[Place]) -> Steps[list[Place]]:
        """What some lines may safely become, the best first.

        The model is not asked about a likely draft: on real commits its score says nothing more about one.
        """
        ready = [each for each in places if _is_ready(each) and self.is_safe(each)]
        if ready:
            unwritten = [each for each in ready[:1] if each.opening]
        else:
            unwritten = [each for each in places if each.rule.reason in ("nearby", "error")]
        if not self.model or not unwritten or self._questions >= _MOST_QUESTIONS:
            return ready
        self._questions += 1
        found = yield from written(self.model, unwritten, self.stop, patient=self.patient)
        return [*filter(self.is_safe, found), *ready]


def _is_ready(place: Place) -> bool:
    needed = NEEDED_AT_THE_CURSOR if place.evidence.get("at_cursor") else NEEDED
    needed = _NEEDED_IF_WRITTEN if place.is_written else needed
    return not place.changes_nothing and log_odds(place.evidence) >= needed
