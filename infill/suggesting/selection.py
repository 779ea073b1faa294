"""From a model's candidates to the suggestions that are offered."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from infill.cleanup.scraps import is_lone_keyword
from infill.cleanup.vetting import Rejection, Site, Vetted
from infill.models.context import Context, Extent
from infill.models.interface import Candidate
from infill.names.fitting import Names
from infill.request import Request, Suggestion
from infill.suggesting.gate import trusted_heads
from infill.suggesting.invented import Inventions
from infill.suggesting.stops import STAND_IN, with_stand_ins, without_stand_ins
from infill.syntax.blocks import is_header
from infill.syntax.lexing import unmatched

NOTHING_MISSING = "nothing is missing"
_TOP_LEVEL = re.compile(r"\s*\n(?=[^\s)\]}])")
_CONSIDERED = 12
_HEADS_TRIED = 8
# In nats, as scores are.
_MENDED_COST = 3.0
_UNDEFINED_COST = 3.0
_UNFINISHED_COST = 20.0
_ASKED_GAIN = 3.0
"""Someone who asks in an editor thinks that something is missing."""


@dataclass(frozen=True)
class Pick:
    suggestion: Suggestion
    score: float
    tokens: int


class Selector:
    def __init__(self, request: Request, context: Context, site: Site) -> None:
        self._request, self._site = request, site
        self._names = Names(site.checker, request.related, request.names)
        self.context = replace(context, names=context.names or self._names.expected())
        self._inventions = Inventions(context)
        self._vetted: dict[tuple[str, bool], Vetted | Rejection] = {}
        self._typing = context.unfinished
        self._must_join = not self._typing and bool(context.after.strip())

    def fault(self, raw: str) -> int | None:
        """Where a raw fill goes wrong, for the model to mend; None if it is good as it is."""
        if not raw.strip():
            return None if self._may_stay_empty() else len(raw)
        vetted = self._vet(raw, mend=True)
        if isinstance(vetted, Rejection):
            return max(0, len(raw) - len(raw.lstrip())) if vetted.error_at is None else vetted.error_at
        if vetted.trimmed or vetted.closers or (vetted.syntax == "incomplete" and not self._typing):
            return min(len(vetted.text), len(raw))
        return len(raw) if self._abandons_a_bracket(vetted) else self._stranger(raw)

    def undefined(self, raw: str) -> int:
        """How many of its names nothing defines at the cursor."""
        found = self._names.scope.undefined(raw)
        return len({each.name for each in found if each.start > 0 or not self._request.names})

    def enough(self, raw: str) -> bool:
        return self._block_end(raw) is not None

    def choose(self, candidates: Sequence[Candidate]) -> tuple[list[Pick], str | None]:
        """The best picks; or none, and why."""
        picks: dict[tuple[str, int], Pick] = {}
        reasons = []
        empty = None
        for candidate in candidates[:_CONSIDERED]:
            scores = [pick.score for pick in _other_ideas(picks.values())]
            if len(scores) >= self._request.limit and scores[self._request.limit - 1] >= candidate.score:
                break
            if not candidate.text.strip():
                if empty is None and candidate.confidence != 0 and self._may_stay_empty():
                    empty = candidate.score
                continue
            picked = self._pick_sketch(candidate) if candidate.masked else self._pick(candidate)
            if isinstance(picked, str):
                reasons.append(picked)
            else:
                picks.setdefault((picked.suggestion.text, picked.suggestion.covers), picked)
        best = _other_ideas(picks.values())[: self._request.limit]
        if empty is not None and (not best or self._beats(empty, best[0])):
            return [], NOTHING_MISSING
        if best:
            return best, None
        return (
            [],
            f"the best candidate was dropped: {reasons[0]}" if reasons else "the model found no candidate",
        )

    def _beats(self, empty: float, best: Pick) -> bool:
        """Whether an empty fill with that score is better."""
        asked = self._request.may_cover and not self._request.automatic
        return empty > best.score + _ASKED_GAIN * asked and self._is_sound_as_it_is()

    def _pick_sketch(self, candidate: Candidate) -> Pick | str:
        if STAND_IN.search(candidate.text):
            return "its stops could not be told from its names"
        picked = self._pick(replace(candidate, text=with_stand_ins(candidate)))
        if isinstance(picked, str):
            return picked
        text, stops = without_stand_ins(picked.suggestion.text)
        return replace(picked, suggestion=replace(picked.suggestion, text=text, stops=stops))

    def _pick(self, candidate: Candidate) -> Pick | str:
        heads = trusted_heads(candidate, self._request.min_confidence)
        if not self._request.min_confidence:
            heads = iter([(candidate.text, candidate.confidence), *heads])
        reason = "it is too unsure"
        if (invented := self._inventions.first(candidate.text)) is not None:
            # The lines before one that is made up are of use to someone who types.
            lines = candidate.text[:invented].rpartition("\n")[0].rstrip() if self._typing else ""
            heads = iter([(head[: len(lines)], sure) for head, sure in islice(heads, 1) if lines])
            reason = "it makes up what it could only copy"
        for head, confidence in islice(heads, _HEADS_TRIED):
            edit = self._offer(head, candidate.text)
            if isinstance(edit, Vetted):
                faults = _MENDED_COST * (edit.trimmed or bool(edit.closers))
                faults += _UNFINISHED_COST * (edit.syntax == "incomplete" and not self._typing)
                faults += _UNDEFINED_COST * self.undefined(self._completed(candidate.text))
                tokens = sum(length <= max(len(edit.text), 1) for length, _ in candidate.heads)
                suggestion = Suggestion(edit.text, confidence, edit.syntax, edit.covers)
                return Pick(suggestion, candidate.score - faults, tokens)
            reason = edit.reason
            # With no gate the whole is wanted, but the part before a wrong name is still of use to a typist.
            if not self._request.min_confidence and not (self._typing and self._stranger(candidate.text)):
                break
        return reason

    def _offer(self, head: str, whole: str) -> Vetted | Rejection:
        """Names are judged in the whole candidate, which may go on to bind them."""
        stranger = self._stranger(whole) if self._typing else None
        if stranger is not None and (stranger < len(head) or self._stranger(head) is not None):
            return Rejection("it has a name that is not defined there")
        # To close a head would put words in the model's mouth: `{u` is not `{u}`.
        edit = self._vet(head, mend=head == whole, whole=whole)
        if isinstance(edit, Rejection):
            return edit
        if edit.syntax == "incomplete" and self._must_join:
            return Rejection("it does not join up with the code that follows")
        if self._request.automatic and self._abandons_a_bracket(edit):
            return Rejection("it leaves a block open")
        if edit.closers and self._request.min_confidence and not self._closes_a_block(head, edit.closers):
            return Rejection("it does not join up with the rest of the line")
        if self._request.automatic and is_lone_keyword(self._site.near, edit.text):
            return Rejection("a keyword alone is not worth reading")
        return edit

    def _vet(self, raw: str, *, mend: bool, whole: str | None = None) -> Vetted | Rejection:
        if (raw, mend) not in self._vetted:
            at, letters = self._names.completion(whole or raw)
            fill = raw[:at] + letters + raw[at:] if at <= len(raw) else raw
            if misnomer := self._names.misnomer(fill):
                vetted: Vetted | Rejection = Rejection(*misnomer)
            else:
                vetted = self._site.vet(fill[: self._block_end(fill)], mend=mend)
            if isinstance(vetted, Rejection) and vetted.error_at:
                vetted = replace(vetted, error_at=min(vetted.error_at, len(raw)))
            self._vetted[raw, mend] = vetted
        return self._vetted[raw, mend]

    def _completed(self, raw: str) -> str:
        at, letters = self._names.completion(raw)
        return raw[:at] + letters + raw[at:]

    def _stranger(self, raw: str) -> int | None:
        """Where it has a name that is certainly undefined. The language's own server knows better."""
        found = (each.start for each in self._names.scope.undefined(self._completed(raw)) if each.certain)
        return next(
            (max(0, min(at, len(raw) - 1)) for at in found if at > 0 or not self._request.names), None
        )

    def _abandons_a_bracket(self, edit: Vetted) -> bool:
        """An editor closes what a last line opens. For what an earlier one opened, no closer would come."""
        if edit.syntax != "incomplete" or "\n" not in edit.text:
            return False
        openers = unmatched(edit.text, self._site.near.language).openers
        return bool(openers) and openers[0] < edit.text.rindex("\n")

    def _closes_a_block(self, raw: str, closers: str) -> bool:
        """Decoding under a gate stops where it is unsure, so other pairs may lack more than their closers."""
        return closers.startswith("</") or is_header(raw, self._site.near.language)

    def _block_end(self, raw: str) -> int | None:
        # A gap in finished code may well reach past the end of the block that it starts in.
        if not self.context.multiline or self._must_join:
            return None
        if self.context.extent is Extent.BLOCK and not self._typing and self._site.is_nested():
            found = _TOP_LEVEL.search(raw, len(raw) - len(raw.lstrip()))
            return found.start() if found else None
        return self._site.block_end(raw)

    def _may_stay_empty(self) -> bool:
        return self._typing or self._is_sound_as_it_is()

    def _is_sound_as_it_is(self) -> bool:
        return self._site.check("").status in ("valid", "unchecked")


def _other_ideas(picks: Iterable[Pick]) -> list[Pick]:
    """Best first, without those that are only a shorter cut of a better one."""
    kept: list[Pick] = []
    for pick in sorted(picks, key=lambda pick: -pick.score):
        if not any(better.suggestion.text.startswith(pick.suggestion.text) for better in kept):
            kept.append(pick)
    return kept
