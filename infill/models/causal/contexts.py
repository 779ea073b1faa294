"""Which text goes into each segment, and which of the cached contexts is to hold it.

While someone types, a context only grows: the line that they finish is added to the code above. It starts
short at a fresh cursor. In idle time it gets the latest snippets, and the code further up.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from engine.backends.causal import CausalBackend
from engine.decoding.causal_context import CachedContext, Plan, causal_passes
from engine.decoding.causal_layout import Regions
from engine.steps import Steps
from infill.models.causal import prompt
from infill.models.causal.config import CausalConfig
from infill.models.causal.gap import Gap

_ABOVE_SHARE = 0.3
_FRESH_RELATED = 0.6
"""Of its region, at a fresh cursor."""
_ANCHOR = 200
"""Characters at the start of the code above, by which it is found again."""
_SPARE_ROWS = 320
"""Of the canvas, for the cursor's line and for ranking."""


@dataclass(eq=False)
class Reading:
    """A cached context, and the text of its code above."""

    cached: CachedContext
    above: str = ""
    earlier: str = ""
    from_the_start: bool = False
    """Whether `above` starts the document."""


class Contexts:
    """The last few. One that is in use is not lent to another request."""

    def __init__(self, backend: CausalBackend, size: int) -> None:
        self._backend, self._passes, self._size = backend, causal_passes(backend), size
        self._idle: dict[str, list[Reading]] = {}
        """By purpose, so that neither judging nor an invoked request displaces what typing needs."""

    @contextmanager
    def lend(self, gap: Gap, config: CausalConfig, purpose: str, *, stale: bool) -> Iterator[Reading]:
        """Unless it may be `stale`, what the model sees depends on this request alone."""
        regions, rows = Regions.of(config.context_tokens), _SPARE_ROWS + config.width * config.max_tokens
        idle = self._idle.setdefault(purpose, [])
        fitting = [
            each for each in idle if each.cached.regions == regions and each.cached.canvas_rows >= rows
        ]
        reading = next((each for each in reversed(fitting) if stale and _go_on(each, gap, config)), None)
        if not reading:
            above, plan = _fresh(gap, config, regions, short=stale)
            reading = min(fitting, key=lambda each: each.cached.lacks(plan), default=None)
            unrelated = not reading or reading.cached.lacks(plan) > 0.8 * sum(map(len, plan.values()))
            if not reading or (unrelated and len(idle) < self._size):
                reading = Reading(CachedContext(self._backend, self._passes, regions, rows))
            reading.above, reading.earlier, reading.from_the_start = above, "", above == gap.above
            reading.cached.adopt(plan)
        if stale:
            reading.cached.tree.keep([gap.lead], and_beyond=True)
        else:
            reading.cached.forget_canvas()
        idle[:] = [each for each in idle if each is not reading]
        try:
            yield reading
        finally:
            idle[:] = [*idle, reading][-self._size if purpose != "judging" else -1 :]


def lengthen(reading: Reading, gap: Gap, go_on: Callable[[], bool]) -> Steps[None]:
    """However it is interrupted, the next key has nothing of this left to read."""
    cached, vocabulary = reading.cached, gap.vocabulary
    if not (yield from cached.read(go_on, all_of_it=True)):
        return
    plan, before = dict(cached.plan), gap.above[: len(gap.above) - len(reading.above)]
    earlier = before[prompt.tail_start(before, len(cached.regions.earlier) - 8, vocabulary) :]
    longer = {
        "related": _related(gap, reading.above + earlier, len(cached.regions.related)),
        "earlier": vocabulary.encode(earlier)[-len(cached.regions.earlier) :],
    }
    try:
        cached.adopt(plan | longer)
        yield from cached.read(go_on, all_of_it=True)
    finally:
        whole = cached.held("earlier") == longer["earlier"]
        reading.earlier = earlier if whole else ""
        plan.pop("earlier", None)
        cached.adopt(plan | (longer if whole else {"related": cached.held("related")}))


def _fresh(gap: Gap, config: CausalConfig, regions: Regions, *, short: bool) -> tuple[str, Plan]:
    room = int(config.context_tokens * _ABOVE_SHARE) + (0 if short else len(regions.earlier))
    start = prompt.tail_start(gap.above, room, gap.vocabulary)
    above = gap.above[start if short or not start else _steady_start(gap.above, start) :]
    tokens = gap.vocabulary.encode(above)[-len(regions.above) :]
    related = _related(gap, above, int(len(regions.related) * (_FRESH_RELATED if short else 1)))
    return above, {"above": tokens, "below": _below(gap, config, regions), "related": related}


def _go_on(reading: Reading, gap: Gap, config: CausalConfig) -> bool:
    """Takes the reading to this cursor, if that is near where it was."""
    cached, text, vocabulary = reading.cached, gap.above, gap.vocabulary
    reach = max(0, len(text) - len(cached.regions.above) * prompt.CHARACTERS_A_TOKEN)
    start = 0 if reading.from_the_start else text.rfind(reading.above[:_ANCHOR], reach)
    if "above" not in cached.plan or start < reach or not text.startswith(reading.above[:_ANCHOR], start):
        return False
    plan, above = dict(cached.plan), text[start:]
    if above != reading.above:
        grown = above.startswith(reading.above)
        added = vocabulary.encode(above[len(reading.above) :] if grown else above)
        plan["above"] = [*plan["above"], *added] if grown else added
    share = config.context_tokens * _ABOVE_SHARE
    too_short = start and len(plan["above"]) < min(share, len(cached.plan["above"])) / 2
    if (
        too_short
        or len(plan["above"]) > len(cached.regions.above)
        or cached.lacks({"above": plan["above"]}) > share
    ):
        return False
    if not text.endswith(reading.earlier, 0, start):
        reading.earlier = ""
        del plan["earlier"]
    below = _below(gap, config, cached.regions)
    if below[-8:] != plan["below"][-8:]:  # another place, which has other snippets
        plan["related"] = _related(gap, above, int(len(cached.regions.related) * _FRESH_RELATED))
    reading.above, plan["below"] = above, below
    cached.adopt(plan)
    return True


def _below(gap: Gap, config: CausalConfig, regions: Regions) -> list[int]:
    wanted = config.below and gap.context.after.strip()
    return prompt.head(gap.context.after, len(regions.below), gap.vocabulary) if wanted else []


def _related(gap: Gap, shown: str, room: int) -> list[int]:
    """Without what the model reads anyway."""
    lines = (shown + gap.line).count("\n")
    outline = [text for up, text in gap.context.outline if up > lines]
    snippets = [each for each in gap.context.related if each.text.strip() not in shown]
    return prompt.related(outline, snippets, room, gap.vocabulary)


def _steady_start(text: str, earliest: int) -> int:
    """A line a little after `earliest`, chosen by its content, so that nearby requests mostly agree."""
    lines = text[earliest : earliest + (len(text) - earliest) // 4].split("\n")[:-1]
    chosen = min(
        range(len(lines)), key=lambda row: zlib.crc32(f"{lines[row]}.".encode(errors="replace")), default=0
    )
    return earliest + sum(len(line) + 1 for line in lines[:chosen])
