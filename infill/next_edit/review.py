"""All that a set of edits has left undone, with nobody at a cursor: what `midfill next` reports."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from engine.steps import finish
from infill.models.interface import Model
from infill.next_edit import finders
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase, Search
from infill.next_edit.edit import Edit
from infill.next_edit.moment import Moment
from infill.next_edit.place import Place, Rule
from infill.next_edit.ranking import log_odds, ranked
from infill.next_edit.safety import is_safe
from infill.next_edit.writing import doubts
from infill.project.disk import family_of
from infill.text.languages import NAMES, from_path

WORTH_A_LOOK = 1.0
"""The log-odds that a repeat needs. Most sets of edits are finished, so it is more than an editor asks."""
_MADE_FOR_EACH_LEFT = 3
_BY_NAME = ("rename", "signature", "removal")
"""The rules that go by what names are bound to."""


def missed(edits: Sequence[Edit], codebase: Codebase) -> list[Place]:
    """In the order of the files and their lines. No two overlap, and no model is asked."""
    moment = Moment([edit for edit in edits if codebase.read(edit.key)])
    rules = finish(finders.learn(moment.edits, codebase))
    by_name = [place for rule in rules if rule.reason in _BY_NAME for place in _left_behind(rule, codebase)]
    by_name.sort(key=lambda place: not place.evidence.get("proven"))
    chosen: defaultdict[str, list[Place]] = defaultdict(list)
    for place in by_name + _overlooked(rules, moment, codebase):
        own = chosen[place.code.key]
        if not any(map(place.overlaps, own)) and is_safe(place, rules, moment.edits, codebase):
            own.append(place)
    return [place for key in sorted(chosen) for place in sorted(chosen[key], key=lambda place: place.start)]


def is_followed(path: str) -> bool:
    """Prose, such as Markdown, and files in unknown languages are passed over."""
    return from_path(path) in NAMES


def searching(keys: Sequence[str], text_of: Callable[[str], str]) -> Search:
    """A search that reads every file, and so misses none."""
    families = {key: family_of(from_path(key) or "") for key in keys}

    def search(words: Sequence[str], near: Code) -> Iterator[str]:
        related = (key for key, family in families.items() if family == family_of(near.language or "?"))
        return (key for key in related if all(word in text_of(key) for word in words))

    return search


def is_a_guess(place: Place) -> bool:
    return place.rule.reason not in _BY_NAME


def is_doubted(model: Model | None, place: Place) -> bool:
    """Whether it is a guess that the model finds far less likely than the code as it stands."""
    return model is not None and is_a_guess(place) and finish(doubts(model, place))


def _left_behind(rule: Rule, codebase: Codebase) -> Iterator[Place]:
    own = [codebase.documents[edit.key] for edit in rule.edits]
    for code in dict.fromkeys(own + codebase.holding(rule.words, own[-1]) if rule.words else own):
        for place in rule.places(code, 0):
            if any(map(place.evidence.get, ("broken", "sure", "suspect"))):
                yield place


def _overlooked(rules: Sequence[Rule], moment: Moment, codebase: Codebase) -> list[Place]:
    """The few places that lack a change which was made in many. Where many lack it, that was a choice."""
    repeated = [
        rule for rule in rules if rule.reason not in _BY_NAME and len(rule.edits) >= _MADE_FOR_EACH_LEFT
    ]
    places: list[Place] = []
    for key in dict.fromkeys(edit.key for rule in repeated for edit in rule.edits):
        own = [rule for rule in repeated if any(edit.key == key for edit in rule.edits)]
        places += finish(ranked(own, codebase.documents[key], moment))
    odds = {id(place): log_odds({**place.evidence, "sure": 0}) for place in places}
    left = Counter(place.rule for place in places if odds[id(place)] > 0)
    few = (place for place in places if left[place.rule] * _MADE_FOR_EACH_LEFT <= len(place.rule.edits))
    return sorted(
        (place for place in few if odds[id(place)] >= WORTH_A_LOOK), key=lambda place: -odds[id(place)]
    )
