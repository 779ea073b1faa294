"""The reference that the tuned path is checked and timed against: the same decoding, with nothing kept."""

from collections.abc import Sequence

import torch
from torch import Tensor

from engine.denoiser import Denoiser, Policy, Task
from engine.layout import PLACEHOLDERS, Rows, Special
from engine.network import Hole, Network


class PlainDenoiser(Denoiser):
    """Computes the whole sequence, and all its logits, in every pass. Give it a full-precision network."""

    def __init__(
        self,
        network: Network,
        special: Special,
        tokens: Sequence[int],
        start: int,
        task: Task,
        policy: Policy,
    ) -> None:
        self._tokens, self._hole = tokens, Hole([], start, start + PLACEHOLDERS)
        super().__init__(network, special, self._hole, task, policy)

    def _pass(self, rows: list[int]) -> Tensor:
        around, self._hole.context[:] = self._network.whole(self._tokens)
        states, _ = self._network.run([self._rows.canvas()])
        self._rows = Rows(self._hole)
        return self._network.logits(torch.cat([states, around]))[rows]
