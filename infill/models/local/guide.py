"""What the denoiser, which knows only tokens, is told about the text."""

from collections.abc import Sequence

from engine.backends.interface import Probabilities
from engine.decoding.denoiser import Constraints
from infill.models.local.config import DecodingConfig
from infill.models.local.copying.hints import hints_in
from infill.models.local.repair import Repair
from infill.models.local.rules import RULES
from infill.models.local.scorers import ONLY_IN_SEARCH, SCORERS
from infill.models.local.slot import Slot

_LOOP_TOKENS = 18


class TextGuide:
    """The denoiser's `Guide` for one request, made of the rules and scorers that its config names."""

    def __init__(self, slot: Slot, config: DecodingConfig) -> None:
        self._slot, context = slot, slot.context
        self.repair = Repair(slot.control.fault, slot.closers, len(slot.window.typed), slot.closed_at)
        rules = (make(slot) for name, make in RULES.items() if name in config.rules)
        self._rules = [*filter(None, rules), self.repair.rule_out]
        scorers = ((name, make(slot)) for name, make in SCORERS.items() if name in config.scorers)
        self._scorers = {name: scorer for name, scorer in scorers if scorer}
        self._next_line = next(filter(None, map(str.strip, context.after.split("\n"))), "")

    @property
    def constraints(self) -> Constraints:
        slot, window = self._slot, self._slot.window
        return Constraints(
            window.lead, self, slot.closers, slot.vocabulary.banned, window.typed, slot.closed_at
        )

    def reweigh(self, tokens: Sequence[int], probabilities: Probabilities, unseen: int = 0) -> None:
        for rule in self._rules:
            rule(tokens, probabilities, unseen)

    def draft(self, tokens: Sequence[int]) -> Sequence[int]:
        slot, vocabulary = self._slot, self._slot.vocabulary
        line = slot.copy_prior.draft(tokens)
        if not vocabulary.spell([*slot.window.lead, *tokens][-1:]).endswith(b"\n"):
            return line
        # The prior knows nothing of indentation. Of a block's later lines, the neighbours do not either.
        if vocabulary.spell(tokens).strip():
            return []
        return [*vocabulary.encode(hints_in(slot.context).indent + "x")[:-1], *line]

    def enough(self, tokens: Sequence[int]) -> bool:
        slot, tail = self._slot, tokens[-_LOOP_TOKENS:]
        if len(tail) == _LOOP_TOKENS and any(tail[period:] == tail[:-period] for period in range(1, 7)):
            return True
        if not slot.context.multiline or b"\n" not in slot.vocabulary.spell(tokens[-3:]):
            return False
        text = slot.new_text(tokens)
        # A model that has not learnt to end a span shows the end by writing what follows.
        joined = not slot.adapted and self._next_line in filter(None, map(str.strip, text.split("\n")[1:-1]))
        return joined or slot.control.enough(text)

    def penalty(self, tokens: Sequence[int]) -> float:
        return sum(scorer(self._slot.new_text(tokens)) for scorer in self._scorers.values())

    def final_penalty(self, fill: str) -> float:
        return sum(scorer(fill) for name, scorer in self._scorers.items() if name not in ONLY_IN_SEARCH)
