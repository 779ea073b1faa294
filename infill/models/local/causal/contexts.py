"""Which text goes into each segment, and which of the cached contexts is to hold it.

While someone types, a context only grows: the line that they finish is added to the code above. It starts
short at a fresh cursor. In idle time it gets the latest snippets and edits, and the code further off.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

from engine.decoding.canvas import Canvas
from engine.decoding.causal.context import CachedContext, Plan
from engine.decoding.causal.layout import Regions, Segment
from engine.steps import Steps
from infill.models.local.causal import prompt
from infill.models.local.gap import Gap

_FRESH_RELATED = 0.6
"""Of its region, at a fresh cursor."""
_ANCHOR = 200
"""Characters at the start of the code above, by which it is found again."""
_PROBE = 8
"""If so many last tokens of the code below are the same, the cursor is still in the same place."""


@dataclass(eq=False)
class CausalReading:
    """A `CachedReading`."""

    cached: CachedContext
    gap: Gap
    share: int
    """How many tokens of the code above it starts with."""
    growing: bool = False
    """Whether it starts short."""
    above: str = ""
    earlier: str = ""
    from_the_start: bool = False
    """Whether `above` starts the document."""

    @property
    def canvas(self) -> Canvas:
        return self.cached.tree

    @property
    def tokens(self) -> int:
        return sum(map(len, self.cached.plan.values())) + len(self.gap.lead)

    def read(self, in_time: Callable[[], bool]) -> Steps[bool]:
        return self.cached.read(in_time)

    def judging(self) -> Canvas:
        return self.cached.plain_tree()

    def read_ahead(self, in_time: Callable[[], bool]) -> Steps[None]:
        """However it is interrupted, the next key has nothing of this left to read."""
        cached, gap, regions = self.cached, self.gap, self.cached.regions
        if not (yield from cached.read(in_time, all_of_it=True)) or not self.growing:
            return
        plan, before = dict(cached.plan), gap.above[: len(gap.above) - len(self.above)]
        room = len(regions["earlier"])
        earlier = before[prompt.tail_start(before, room - 8, gap.vocabulary) :] if room > 8 else ""
        longer = _around(gap, regions, self.above + earlier, short=False)
        longer["earlier"] = gap.vocabulary.encode(earlier)[-room:]
        try:
            cached.adopt(plan | longer)
            yield from cached.read(in_time, all_of_it=True)
        finally:
            whole = cached.held("earlier") == longer["earlier"]
            self.earlier = earlier if whole else ""
            plan |= {name: cached.held(name) for name in longer}
            cached.adopt(plan if whole else plan | {"earlier": []})

    def follow(self, gap: Gap) -> bool:
        """Takes it to this cursor, if that is near where it was."""
        cached, text, region = self.cached, gap.above, self.cached.regions["above"]
        reach = max(0, len(text) - len(region) * prompt.CHARACTERS_A_TOKEN)
        start = 0 if self.from_the_start else text.rfind(self.above[:_ANCHOR], reach)
        if "above" not in cached.plan or start < reach or not text.startswith(self.above[:_ANCHOR], start):
            return False
        plan, above = dict(cached.plan), text[start:]
        if above != self.above:
            grown = above.startswith(self.above)
            added = gap.vocabulary.encode(above[len(self.above) :] if grown else above)
            plan["above"] = [*plan["above"], *added] if grown else added
        too_short = start and len(plan["above"]) < min(self.share, len(cached.plan["above"])) / 2
        if (
            too_short
            or len(plan["above"]) > len(region)
            or cached.lacks({"above": plan["above"]}) > self.share
        ):
            return False
        if not text.endswith(self.earlier, 0, start):
            self.earlier, plan["earlier"] = "", []
        below = _below(gap, cached.regions)["below"]
        if below[-_PROBE:] != plan["below"][-_PROBE:]:  # another place, which has other snippets
            plan |= _around(gap, cached.regions, above, short=True)
        self.gap, self.above, plan["below"] = gap, above, below
        cached.adopt(plan)
        return True


def fresh(gap: Gap, regions: Regions, share: int, *, short: bool) -> tuple[str, Plan]:
    """The code above, and the plan for a context that has nothing to go on from."""
    start = prompt.tail_start(gap.above, share + (0 if short else len(regions["earlier"])), gap.vocabulary)
    above = gap.above[start if short or not start else _steady_start(gap.above, start) :]
    tokens = gap.vocabulary.encode(above)[-len(regions["above"]) :]
    return above, {"above": tokens, "earlier": [], **_around(gap, regions, above, short=short)}


def _around(gap: Gap, regions: Regions, shown: str, *, short: bool) -> dict[Segment, list[int]]:
    """All but the code above, which is `shown`. Snippets that repeat that are left out."""
    context, vocabulary = gap.context, gap.vocabulary
    lines = (shown + gap.line).count("\n")
    outline = [text for up, text in context.outline if up > lines]
    snippets = [each for each in context.related if each.text.strip() not in shown]
    room = int(len(regions["related"]) * (_FRESH_RELATED if short else 1))
    own_room = len(regions["edits"]) // (2 if short else 1)
    edits = prompt.edits(snippets, own_room or room // 3, vocabulary)
    related = prompt.related(outline, snippets, room - (0 if own_room else len(edits)), vocabulary)
    found = _below(gap, regions)
    found["further"] *= not short
    # A layout with no segment for edits has them after the related code.
    found["related"], found["edits"] = (related, edits) if own_room else (related + edits, [])
    return found


def _below(gap: Gap, regions: Regions) -> dict[Segment, list[int]]:
    near, after = len(regions["below"]), gap.context.after
    tokens = (
        prompt.head(after, near + len(regions["further"]), gap.vocabulary) if near and after.strip() else []
    )
    return {"below": tokens[:near], "further": tokens[near:]}


def _steady_start(text: str, earliest: int) -> int:
    """A line a little after `earliest`, chosen by its content, so that nearby requests mostly agree."""
    lines = text[earliest : earliest + (len(text) - earliest) // 4].split("\n")[:-1]
    chosen = min(
        range(len(lines)), key=lambda row: zlib.crc32(f"{lines[row]}.".encode(errors="replace")), default=0
    )
    return earliest + sum(len(line) + 1 for line in lines[:chosen])
