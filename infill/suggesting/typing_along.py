"""Typing what a suggestion says, or deleting back into it, needs no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from infill.cleanup.overlap import AUTO_CLOSED
from infill.cleanup.vetting import Site, Vetted
from infill.names.fitting import Names
from infill.request import Request, Suggestion

_SCRAP = 4
"""A shorter rest may not be worth showing, which vetting decides."""
_Answer = tuple[Request, Sequence[Suggestion]]


class Shown:
    """The last suggestions that went to an editor, and the one that is ready for the line after."""

    def __init__(self) -> None:
        self._answers: list[_Answer] = []

    def remember(self, request: Request, suggestions: Sequence[Suggestion]) -> None:
        if suggestions and (request.automatic or request.may_cover):
            self._answers = [(request, suggestions)]

    def foresee(self, request: Request, suggestions: Sequence[Suggestion]) -> None:
        self._answers = [*self._answers[-1:], (request, suggestions)]

    def knows(self, request: Request) -> bool:
        """Whether this very cursor has been answered, if only with silence."""
        return any((old.prefix, old.suffix) == (request.prefix, request.suffix) for old, _ in self._answers)

    def rest(self, request: Request, site: Site) -> tuple[Suggestion, ...]:
        """What is left of them at this cursor, if the user has only typed along since."""
        found = (rest for answer in self._answers for rest in _rests(answer, request, site))
        return tuple(found)[: request.limit]


def _rests(answer: _Answer, request: Request, site: Site) -> Iterator[Suggestion]:
    old, suggestions = answer
    if _settings(old) != _settings(request) or not request.prefix.startswith(old.prefix):
        return
    typed = request.prefix[len(old.prefix) :]
    if not typed and old.min_confidence != request.min_confidence:
        return
    for shown in suggestions:
        text, kept = shown.text[len(typed) :], old.suffix[shown.covers :]
        if not (shown.text.startswith(typed) and text.strip() and request.suffix.endswith(kept)):
            continue
        if shown.stops and not (request.may_sketch and len(typed) < shown.stops[0][0]):
            continue
        shown = replace(shown, stops=tuple(tuple(at - len(typed) for at in stop) for stop in shown.stops))
        # The editor may have closed a bracket meanwhile, or the user typed over one.
        covered = request.suffix[: len(request.suffix) - len(kept)]
        if "\n" in covered or not AUTO_CLOSED.fullmatch(covered):
            continue
        # The language's own server may have answered since.
        if request.names and Names(site.checker, (), request.names).misnomer(text):
            continue
        if not (covered or shown.covers or len(text.strip()) < _SCRAP):
            yield replace(shown, text=text)  # it makes the very document that was checked
            continue
        if shown.stops:  # it cannot be parsed again without its words
            if covered == old.suffix[: shown.covers] or text.endswith(covered):
                yield replace(shown, text=text, covers=len(covered))
            continue
        edit = site.vet(text, mend=False)
        if isinstance(edit, Vetted) and not edit.trimmed:
            if request.may_cover and not edit.covers and edit.text + covered == text:
                edit = replace(edit, text=text, covers=len(covered))  # It still ends where it did.
            yield replace(shown, text=edit.text, covers=edit.covers, syntax=edit.syntax)


def _settings(request: Request) -> tuple[object, ...]:
    return request.path, request.language, request.span, request.effort, request.context_tokens
