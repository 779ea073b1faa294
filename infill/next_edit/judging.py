"""What the parser and the model say about one place."""

from collections.abc import Sequence
from dataclasses import replace

from engine.steps import Steps
from infill.next_edit.edit import Edit
from infill.next_edit.history import as_snippets
from infill.next_edit.place import Place
from infill.next_edit.scopes import PARSERS
from infill.next_edit.tokens import tokens
from infill.request import Request
from infill.suggesting.pipeline import Pipeline, Stop
from infill.syntax import Checker

_ABOVE, _BELOW = 420, 160
"""Characters that the model judges by. Reading them is most of the time that an offer takes."""
_CONTEXT_TOKENS = 1024
"""More than is given, since a model keeps only a small share for the edits."""
_WRITING_TOKENS = 512
_EXAMPLES = 2
_MASK_TOKENS = 12


def parses(place: Place) -> bool:
    """Whether the change brings no new syntax error."""
    code = place.code
    first, last = code.starts[place.line], code.starts[code.line_at(place.end) + 1] - 1
    checker = Checker(PARSERS, code.text[:first], code.text[last:], code.language)
    status = checker.check(code.text[first : place.start] + place.text + code.text[place.end : last]).status
    return status in ("valid", "unchecked") or status == checker.check(code.text[first:last]).status


def preference(pipeline: Pipeline, place: Place, peers: Sequence[Place], stop: Stop) -> Steps[float | None]:
    """How much likelier the model finds the new text than the old, in nats. None if it cannot say.

    It sees the `peers` as made. Else the uses that still wait for a rename would outvote the one renamed.
    """
    text, start, end = place.code.text, place.start, place.end
    fills = [place.text, text[start:end]]
    first = place.code.starts[place.code.line_at(max(0, start - _ABOVE))]
    stop_at = place.code.starts[place.code.line_at(min(len(text), end + _BELOW)) + 1]
    prefix, suffix = _made(text, first, start, peers), _made(text, end, stop_at, peers)
    if prefix.endswith("\n") and all(fill[-1:] in "\n" for fill in fills):
        # Whole lines. A model's tokens join a line break to the indentation after it.
        prefix, suffix, fills = prefix[:-1], "\n" + suffix, [("\n" + fill)[:-1] for fill in fills]
    likelihoods = yield from pipeline.judge(_request(place, prefix, suffix), fills, stop)
    if not likelihoods:
        return None
    new, old = likelihoods
    return new.total - old.total


def _made(text: str, first: int, stop: int, peers: Sequence[Place]) -> str:
    parts = []
    for peer in sorted(peers, key=lambda peer: peer.start):
        if first <= peer.start and peer.end < stop and peer.mask is None:
            parts += [text[first : peer.start], peer.text]
            first = peer.end
    return "".join([*parts, text[first:stop]])


def denoised(pipeline: Pipeline, place: Place, stop: Stop) -> Steps[Place | None]:
    """The place with its mask filled in, if the model has anything new to put there."""
    text, head, tail = place.code.text, place.text[: place.mask], place.text[place.mask :]
    request = _request(place, text[: place.start] + head, tail + text[place.end :])
    request = replace(request, context_tokens=_WRITING_TOKENS)
    # A remote model cannot judge. Offers come after every key, and none of them may send code away.
    if not (yield from pipeline.judge(request, [""], stop)):
        return None
    result = yield from pipeline.steps(
        replace(request, max_tokens=_MASK_TOKENS, unfinished=True, limit=2), stop, remember=False
    )
    old = text[place.start : place.end]
    for suggestion in result.suggestions:
        if (
            (fill := suggestion.text.strip())
            and old not in tokens(fill)
            and suggestion.syntax != "incomplete"
        ):
            return replace(place, text=head + fill + tail, mask=None)
    return None


def _request(place: Place, prefix: str, suffix: str) -> Request:
    examples: Sequence[Edit] = place.rule.edits[-_EXAMPLES:]
    return Request(
        prefix,
        suffix,
        language=place.code.language,
        path=place.code.key,
        span="line",
        context_tokens=_CONTEXT_TOKENS,
        related=as_snippets(list(examples)),
    )
