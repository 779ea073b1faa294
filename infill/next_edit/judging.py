"""What the model says about one place."""

from collections.abc import Sequence

from engine.steps import Steps, Stop
from infill.next_edit.edit import Edit
from infill.next_edit.history import as_snippets
from infill.next_edit.place import Place
from infill.request import Request
from infill.suggesting.pipeline import Pipeline

_ABOVE, _BELOW = 420, 160
"""Characters that the model judges by. Reading them is most of the time that an offer takes."""
_CONTEXT_TOKENS = 1024
"""More than is given, since a model keeps only a small share for the edits."""
_EXAMPLES = 2
_USUAL_DOUBT = 20.0
"""The model likes code as it stands: it finds many right edits less likely, some by so many nats."""
_LOG_ODDS_A_NAT = 0.15


def doubt(pipeline: Pipeline | None, place: Place, peers: Sequence[Place], stop: Stop) -> Steps[float]:
    """The log-odds that the model takes off a place. What the code itself shows needs no second opinion."""
    if pipeline is None or place.evidence.get("broken") or place.cursor is not None:
        return 0.0
    gain = yield from _preference(pipeline, place, [each for each in peers if each.code is place.code], stop)
    return 0.0 if gain is None else _LOG_ODDS_A_NAT * max(0.0, -gain - _USUAL_DOUBT)


def _preference(pipeline: Pipeline, place: Place, peers: Sequence[Place], stop: Stop) -> Steps[float | None]:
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
        if first <= peer.start and peer.end < stop and peer.cursor is None:
            parts += [text[first : peer.start], peer.text]
            first = peer.end
    return "".join([*parts, text[first:stop]])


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
