"""A larger backbone that checks a whole draft in one pass.

It reads only the last lines above the gap, since reading is most of its cost. So it does not overrule the
denoiser, which sees the code below and the project: their logits are averaged.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Branch, Canvas
from engine.steps import Steps

NEGLIGIBLE = 1e-6
_TINY = np.float32(1e-12)


class DraftChecker(Protocol):
    @property
    def canvas(self) -> Canvas: ...

    def check(self, branch: Branch, predictions: int) -> Steps[bool]:
        """One pass, as for an `Ask`. False if there is no time for it."""


@dataclass(frozen=True)
class Verifier:
    checker: DraftChecker
    weight: float
    """Its share in the average, where the denoiser is unsure."""

    def has_checked(self, branch: Branch) -> bool:
        """The token after it."""
        return self.checker.canvas.probabilities(branch) is not None

    def mixed(self, branch: Branch, raw: Probabilities, guided: Probabilities) -> Probabilities:
        """From the denoiser's probabilities, before and after the guide's rules, which keep their effect."""
        own = self.checker.canvas.probabilities(branch)
        assert own is not None
        # Where the denoiser is all but sure, it has mostly seen the answer, which the verifier has not.
        weight = self.weight * (1 - float(guided.max()) ** 4)
        likely = np.flatnonzero((guided > NEGLIGIBLE) | (own > NEGLIGIBLE))
        product = np.zeros_like(guided)
        product[likely] = guided[likely] * ((own[likely] + _TINY) / (raw[likely] + _TINY)) ** weight
        return product / max(product.sum(), np.float32(1e-30))
