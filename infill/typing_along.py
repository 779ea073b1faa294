"""Typing what a suggestion says, or deleting back into it, needs no model."""

from collections.abc import Sequence
from dataclasses import replace

from infill.request import Request, Suggestion
from infill.vetting import Site


class Shown:
    """The last suggestions that went to an editor."""

    def __init__(self) -> None:
        self._request: Request | None = None
        self._suggestions: Sequence[Suggestion] = ()

    def remember(self, request: Request, suggestions: Sequence[Suggestion]) -> None:
        if request.automatic or request.may_cover:
            self._request, self._suggestions = request, suggestions

    def rest(self, request: Request, site: Site) -> tuple[Suggestion, ...]:
        """What is left of them at this cursor, if the user has only typed along since."""
        old = self._request
        if old is None or _settings(old) != _settings(request) or not request.prefix.startswith(old.prefix):
            return ()
        typed = request.prefix[len(old.prefix) :]
        if not typed and old.min_confidence != request.min_confidence:
            return ()
        found = []
        for shown in self._suggestions:
            text, kept = shown.text[len(typed) :], old.suffix[shown.covers :]
            if not (shown.text.startswith(typed) and text.strip() and request.suffix.endswith(kept)):
                continue
            # The editor may have closed a bracket meanwhile, or the user typed over one.
            covered = request.suffix[: len(request.suffix) - len(kept)]
            letters = iter(text.partition("\n")[0])
            if (
                text == covered
                or (covered and not request.may_cover)
                or not all(c in letters for c in covered)
            ):
                continue
            status = site.check(text, len(covered)).status
            if status != "invalid":
                found.append(replace(shown, text=text, covers=len(covered), syntax=status))
        return tuple(found[: request.limit])


def _settings(request: Request) -> tuple[object, ...]:
    return request.path, request.language, request.span, request.effort, request.context_tokens
