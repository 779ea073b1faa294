"""From a model's candidates to the suggestions that are offered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from infill.cleanup.vetting import Edit, Rejection, Site
from infill.models.context import Context
from infill.models.interface import Candidate
from infill.request import Request, Suggestion
from infill.suggesting.gate import trusted_heads

NOTHING_MISSING = "nothing is missing"
_TOP_LEVEL = re.compile(r"\s*\n(?=[^\s)\]}])")
_CONSIDERED = 12
_HEADS_TRIED = 4
_TRIMMED_COST = 3.0
_UNFINISHED_COST = 20.0


@dataclass(frozen=True)
class Pick:
    suggestion: Suggestion
    score: float
    tokens: int


class Selector:
    def __init__(self, request: Request, context: Context, site: Site) -> None:
        self._request, self.context, self._site = request, context, site
        self._vetted: dict[str, Edit | Rejection] = {}
        self._typing = context.unfinished
        self._must_join = not self._typing and bool(context.after.strip())

    def fault(self, raw: str) -> int | None:
        """Where a raw fill goes wrong, for the model to mend; None if it is good as it is."""
        if not raw.strip():
            return None if self._may_stay_empty() else len(raw)
        vetted = self._vet(raw)
        if isinstance(vetted, Rejection):
            return max(0, len(raw) - len(raw.lstrip())) if vetted.error_at is None else vetted.error_at
        if vetted.trimmed or (vetted.syntax == "incomplete" and not self._typing):
            return min(len(vetted.text), len(raw))
        return None

    def enough(self, raw: str) -> bool:
        return self._block_end(raw) is not None

    def choose(self, candidates: Sequence[Candidate]) -> tuple[list[Pick], str | None]:
        """The best picks; or none, and why."""
        picks: dict[tuple[str, int], Pick] = {}
        reasons = []
        empty = None
        for candidate in candidates[:_CONSIDERED]:
            scores = sorted((pick.score for pick in picks.values()), reverse=True)
            if len(scores) >= self._request.limit and scores[self._request.limit - 1] >= candidate.score:
                break
            if not candidate.text.strip():
                if empty is None and candidate.confidence != 0 and self._may_stay_empty():
                    empty = candidate.score
                continue
            picked = self._pick(candidate)
            if isinstance(picked, str):
                reasons.append(picked)
            else:
                picks.setdefault((picked.suggestion.text, picked.suggestion.covers), picked)
        best = sorted(picks.values(), key=lambda pick: -pick.score)[: self._request.limit]
        asked = self._request.may_cover and not self._request.automatic
        if empty is not None and (not best or (empty > best[0].score and not asked)):
            return [], NOTHING_MISSING
        if best:
            return best, None
        return (
            [],
            f"the best candidate was dropped: {reasons[0]}" if reasons else "the model found no candidate",
        )

    def _pick(self, candidate: Candidate) -> Pick | str:
        reason = "it is too unsure"
        gated = self._request.min_confidence > 0
        heads = [*trusted_heads(candidate, self._request.min_confidence)][: _HEADS_TRIED if gated else 1]
        for raw, confidence in heads:
            edit = self._vet(raw)
            if isinstance(edit, Rejection):
                reason = edit.reason
            elif edit.syntax == "incomplete" and self._must_join:
                reason = "it does not join up with the code that follows"
            else:
                score = candidate.score - _TRIMMED_COST * edit.trimmed
                score -= _UNFINISHED_COST * (edit.syntax == "incomplete" and not self._typing)
                tokens = sum(length <= max(len(edit.text), 1) for length, _ in candidate.heads)
                return Pick(Suggestion(edit.text, confidence, edit.syntax, edit.covers), score, tokens)
        return reason

    def _vet(self, raw: str) -> Edit | Rejection:
        if raw not in self._vetted:
            self._vetted[raw] = self._site.vet(raw[: self._block_end(raw)])
        return self._vetted[raw]

    def _block_end(self, raw: str) -> int | None:
        # A gap in finished code may well reach past the end of the block that it starts in.
        if not self.context.multiline or self._must_join:
            return None
        if self.context.several_lines and not self._typing and self._site.is_nested():
            found = _TOP_LEVEL.search(raw, len(raw) - len(raw.lstrip()))
            return found.start() if found else None
        return self._site.block_end(raw)

    def _may_stay_empty(self) -> bool:
        return self._typing or self._site.check("").status in ("valid", "unchecked")
