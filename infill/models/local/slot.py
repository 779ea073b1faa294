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
        """The tokens that end the fill, and add nothing to it."""
        vocabulary = self.vocabulary
        # A bare ModernBERT has never seen a text end anywhere but at its last position.
        ends = self.adapted or vocabulary.special.shifted or not vocabulary.closing
        return [vocabulary.end] * ends + self._line_ends.get(b"", [])

    @cached_property
    def joined(self) -> dict[bytes, list[int]]:
        """Some vocabularies join punctuation to the line break. Such a token ends a line, and adds text."""
        return {text: tokens for text, tokens in self._line_ends.items() if text}

    @cached_property
    def _line_ends(self) -> dict[bytes, list[int]]:
        """The tokens that end the fill with a line break, by their text before it."""
        found: dict[bytes, list[int]] = {}
        for token in [] if self.context.multiline else self.vocabulary.line_breaks:
            found.setdefault(self.vocabulary.pieces[token].partition(b"\n")[0].rstrip(), []).append(token)
        return found

    def closed_at(self, tokens: Sequence[int]) -> int | None:
        """How many tokens there are up to a joined one that has ended the line."""
        if self.joined and b"\n" in self.new_bytes(tokens):
            return next(count for count in range(len(tokens) + 1) if b"\n" in self.new_bytes(tokens[:count]))
        return None

    @cached_property
    def copy_prior(self) -> CopyPrior:
        above = [*self.window.tokens[: self.window.hole[0]], *self.window.lead]
        return CopyPrior(self.matching, self.context, hints_in(self.context), above)

    def new_bytes(self, tokens: Sequence[int]) -> bytes:
        return self.vocabulary.spell(tokens)[self.typed :]

    def new_text(self, tokens: Sequence[int]) -> str:
        text = self.new_bytes(tokens).decode(errors="ignore")
        return text if self.context.multiline else text.partition("\n")[0]
