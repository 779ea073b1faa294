"""All that a set of edits has left undone, with nobody at a cursor: what `midfill next` reports."""

from collections.abc import Callable, Iterator, Sequence

from engine.steps import finish
from infill.next_edit import finders, judging
from infill.next_edit.circumstances import Moment
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase, Search
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule
from infill.next_edit.ranking import log_odds, ranked
from infill.next_edit.safety import is_safe
from infill.project.disk import family_of
from infill.suggesting.pipeline import Pipeline
from infill.text.languages import NAMES, from_path

WORTH_A_LOOK = 1.0
"""The log-odds that a repeat needs. Most sets of edits are finished, so it is more than an editor asks."""
_BY_NAME = ("rename", "signature", "removal")
"""The rules that go by what names are bound to."""


def missed(edits: Sequence[Edit], codebase: Codebase) -> list[Place]:
    """In the order of the files and their lines. No two overlap, and no model is asked."""
    moment = Moment([edit for edit in edits if codebase.read(edit.key)])
    rules = finish(finders.learn(moment.edits, codebase))
    files = dict.fromkeys(code for rule in rules for code in _files(rule, codebase))
    found: list[Place] = []
    for code in files:
        chosen: list[Place] = []
        for place in _candidates(rules, code, moment):
            if not any(map(place.overlaps, chosen)) and is_safe(place, rules, moment.edits, codebase):
                chosen.append(place)
        found += chosen
    return sorted(found, key=lambda place: (place.code.key, place.start))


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


def is_doubted(pipeline: Pipeline | None, place: Place) -> bool:
    """Whether the model finds a guess much worse than the code as it stands."""
    return is_a_guess(place) and finish(judging.doubt(pipeline, place, (), bool)) > WORTH_A_LOOK


def _files(rule: Rule, codebase: Codebase) -> list[Code]:
    own = [codebase.documents[edit.key] for edit in rule.edits]
    return own + codebase.holding(rule.words, own[-1]) if rule.words and rule.reason in _BY_NAME else own


def _candidates(rules: Sequence[Rule], code: Code, moment: Moment) -> Iterator[Place]:
    """The surest first."""
    by_name = [rule for rule in rules if rule.reason in _BY_NAME]
    places = [place for rule in by_name if rule.applies_to(code) for place in rule.places(code, 0)]
    plain = [place for place in places if any(map(place.evidence.get, ("broken", "sure", "unconfirmed")))]
    yield from sorted(plain, key=lambda place: not place.evidence.get("proven"))
    # One example is no pattern, once its author has stopped.
    repeated = [rule for rule in rules if rule.reason not in _BY_NAME and len(rule.edits) > 1]
    repeated = [rule for rule in repeated if any(edit.key == code.key for edit in rule.edits)]
    repeats = [
        (log_odds({**place.evidence, "sure": 0}), place) for place in finish(ranked(repeated, code, moment))
    ]
    yield from (place for odds, place in sorted(repeats, key=lambda pair: -pair[0]) if odds >= WORTH_A_LOOK)
