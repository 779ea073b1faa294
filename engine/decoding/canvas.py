"""The interface between the denoising loop and a model family's layout.

A canvas is the part of the text that passes compute: the cursor's line, and the span after it. The context
around it was read before. `causal/` and `bidirectional/` each implement one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.backends.interface import Probabilities
from engine.decoding.masks import Mask
from engine.steps import Steps

Branch = tuple[int, ...]
"""Tokens from the canvas's start. Beams and drafts make a tree of them."""
Block = tuple[int | None, ...]
"""What follows a branch: masks, which are None, and tokens that were unmasked ahead of their turn."""


@dataclass(frozen=True)
class Ask:
    branch: Branch
    predictions: int = 1
    """After how many of its last tokens the next one's probabilities are wanted."""
    block: Block = ()
    """It starts with a mask."""


class Canvas(Protocol):
    def predict(self, asks: Sequence[Ask]) -> Steps[None]:
        """One pass, after which the two methods below have what was asked for."""

    def probabilities(self, branch: Branch) -> Probabilities | None:
        """Of the next token, if a pass has computed them. They are not to be changed."""

    def masks(self, branch: Branch) -> Sequence[Mask | None]:
        """What the block after `branch` predicted for each of its places. None for an unmasked one."""

    def keep(self, branches: Iterable[Branch]) -> None:
        """May forget all that does not lead to one of these."""

    def forget_predictions(self) -> None:
        """All probabilities and masks, which are large. A pass can compute them again."""
