"""From the history to an offer: rules, their places, the likeliest of those, and the model's word on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.errors import Stopped
from engine.steps import Steps
from infill.next_edit import finders, judging
from infill.next_edit.circumstances import Moment
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.history import MAX_DOCUMENT_CHARACTERS, Recent
from infill.next_edit.offer import NextEdit
from infill.next_edit.place import Place, Rule
from infill.next_edit.ranking import in_order, log_odds, ranked
from infill.project import Project
from infill.suggesting.pipeline import Pipeline, Stop

WORTH_OFFERING = 0.25
"""The log-odds that a place needs once the model has judged it."""
UNJUDGED = 0.5
"""What it needs if no model judges."""
_LEANING = 0.2
"""The most that the model's liking adds. On real commits it says little that the other evidence has not."""
_USUAL_DOUBT = 20.0
"""The model likes code as it stands: it finds many right edits less likely, some by so many nats."""
_MOST_JUDGED = 3
_MOST_OF_A_KIND = 200
_OTHER_FILES, _ALL_OTHER_FILES = 6, 100
_LATEST_RULES = 3
"""Of those that reach into other files."""


@dataclass(frozen=True)
class Buffer:
    """The document that holds the cursor, as the editor has it."""

    key: str
    text: str
    language: str | None = None


def predict(
    pipeline: Pipeline,
    recent: Recent,
    buffer: Buffer,
    line: int,
    project: Project,
    stop: Stop = bool,
    *,
    all_of_a_kind: bool = False,
) -> Steps[list[NextEdit]]:
    """The next edit, if one follows; or that one and then every other that its rule leads to."""
    edits = recent.allowed(project.exclusions)
    if not edits or len(buffer.text) > MAX_DOCUMENT_CHARACTERS:
        return []
    if project.exclusions.reason(buffer.key, buffer.text, buffer.language):
        return []
    here = Code(buffer.key, buffer.text, buffer.language)
    search = _Search(pipeline, project, recent, stop, {here.key: here})
    moment = Moment(search.readable(edits), here.key, line)
    try:
        rules = yield from finders.learn(moment.edits, search.documents)
        found = yield from search.offers(rules, [here], moment, most=1)
        if not found:
            reaching = sorted((rule for rule in rules if rule.words), key=moment.age)[:_LATEST_RULES]
            others = search.other_files(reaching, here, _OTHER_FILES)
            found = yield from search.offers(reaching, others, moment, most=1)
        if found and all_of_a_kind:
            rule = found[0][0].rule
            files = [here, *search.other_files([rule], here, _ALL_OTHER_FILES)]
            found = yield from search.offers([rule], files, Moment(moment.edits), _MOST_OF_A_KIND, found)
    except Stopped:
        return []
    return [offer for _, offer in found]


def missed(pipeline: Pipeline, edits: Sequence[Edit], project: Project) -> Steps[list[NextEdit]]:
    """All that a set of edits left undone, in the order of the files and their lines."""
    search = _Search(pipeline, project, Recent(), bool, {})
    moment = Moment(search.readable(edits))
    rules = yield from finders.learn(moment.edits, search.documents)
    files = dict(search.documents)
    for rule in rules:
        for code in search.other_files([rule], files[rule.edits[-1].key], _ALL_OTHER_FILES):
            files[code.key] = code
    found = yield from search.offers(rules, list(files.values()), moment, most=math.inf)
    return sorted((offer for _, offer in found), key=lambda offer: (offer.key, offer.start))


def _worth(gain: float) -> float:
    """In log-odds, of the model's preference for the new text."""
    return max(-_LEANING, min(_LEANING, 0.1 * gain)) + 0.15 * min(0, gain + _USUAL_DOUBT)


_Found = list[tuple[Place, NextEdit]]


@dataclass(frozen=True)
class _Search:
    pipeline: Pipeline
    project: Project
    recent: Recent
    stop: Stop
    documents: dict[str, Code]

    def readable(self, edits: Sequence[Edit]) -> list[Edit]:
        return [edit for edit in edits if self._read(edit.key)]

    def other_files(self, rules: Sequence[Rule], here: Code, most: int) -> list[Code]:
        keys = [
            key
            for rule in rules
            if rule.words
            for key, _ in self.project.files_with(rule.words, here.key, here.language, most)
        ]
        return [code for key in list(dict.fromkeys(keys))[:most] if (code := self._read(key))]

    def offers(
        self,
        rules: Sequence[Rule],
        files: list[Code],
        moment: Moment,
        most: float,
        found: _Found | None = None,
    ) -> Steps[_Found]:
        """The likeliest places that pass, after those `found` already. No two overlap."""
        places: list[Place] = []
        for code in files:
            places += yield from ranked(rules, code, moment)
            if self.stop():
                raise Stopped
        places = in_order(
            [each for each in places if log_odds(each.evidence) + _LEANING >= WORTH_OFFERING], moment
        )
        found, tries = list(found or ()), most * _MOST_JUDGED
        for place in self._open(places, found):
            if len(found) >= most or tries <= 0:
                break
            yield
            tries -= 1
            if passed := (yield from self._judged(place, places)):
                found.append(passed)
        return found

    def _open(self, places: list[Place], found: _Found) -> Iterator[Place]:
        tried = set()
        for place in places:
            change = place.code.key, place.start, place.end, place.text
            taken = any(place.touches(other) for other, _ in found)
            if not taken and change not in tried and not self.recent.is_dismissed(place.offer(0)):
                tried.add(change)
                yield place

    def _judged(self, place: Place, others: list[Place]) -> Steps[tuple[Place, NextEdit] | None]:
        if place.mask is not None:
            if not (filled := (yield from judging.denoised(self.pipeline, place, self.stop))):
                return None
            place = filled
        if not judging.parses(place):
            return None
        yield
        peers = [each for each in others if each.rule is place.rule and each.code is place.code]
        gain = yield from judging.preference(self.pipeline, place, peers, self.stop)
        odds = log_odds(place.evidence) + (0 if gain is None else _worth(gain))
        if odds < (UNJUDGED if gain is None else WORTH_OFFERING):
            return None
        return place, place.offer(1 / (1 + math.exp(-odds)))

    def _read(self, key: str) -> Code | None:
        if key not in self.documents and (text := self.project.text_of(key)):
            self.documents[key] = Code(key, text)
        return self.documents.get(key)
