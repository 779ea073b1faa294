"""One request's gap in the model's terms: what rules, scorers and repair all need to know about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.copying.hints import hints_in
from infill.models.local.copying.matching import Matching
from infill.models.local.copying.prior import CopyPrior
from infill.models.local.vocabulary import Vocabulary
from infill.models.local.window import Window


@dataclass(frozen=True)
class Slot:
    """A span's tokens start with the healed ones, which spell text that was typed already."""

    context: Context
    control: Control
    window: Window
    vocabulary: Vocabulary
    matching: Matching
    adapted: bool

    @cached_property
    def typed(self) -> int:
        """How many of a span's bytes were there already."""
        return len(self.vocabulary.spell(token for token, _ in self.window.typed))

    @cached_property
    def closers(self) -> list[int]:
        vocabulary = self.vocabulary
        # A bare ModernBERT has never seen a text end anywhere but at its last position.
        ends = self.adapted or vocabulary.special.shifted or not vocabulary.closing
        return [vocabulary.end] * ends + ([] if self.context.multiline else vocabulary.line_breaks)

    @cached_property
    def copy_prior(self) -> CopyPrior:
        above = [*self.window.tokens[: self.window.hole[0]], *self.window.lead]
        return CopyPrior(self.matching, self.context, hints_in(self.context), above)

    def new_bytes(self, tokens: Sequence[int]) -> bytes:
        return self.vocabulary.spell(tokens)[self.typed :]

    def new_text(self, tokens: Sequence[int]) -> str:
        return self.new_bytes(tokens).decode(errors="ignore")
