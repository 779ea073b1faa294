"""The reference that the tuned path is checked and timed against."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from engine.backends.interface import Hole, HoleRows, Probabilities
from engine.backends.pytorch.network import Network
from engine.steps import Steps


class Uncached:
    """A backend in which every pass computes the whole sequence and all its logits, and keeps nothing."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def encode(self, tokens: Sequence[int], start: int, stop: int) -> Steps[Hole]:
        yield
        return Hole(tokens, start, stop)

    @torch.inference_mode()
    def predict(
        self, canvases: Sequence[HoleRows], wanted: Sequence[list[int]]
    ) -> tuple[Probabilities, list[None]]:
        network, encoded, around = self._network, [], []
        for canvas in canvases:
            tokens = canvas.hole.context
            *_, states = network.encoding(tokens, context := network.room(len(tokens)))
            encoded.append(replace(canvas, hole=replace(canvas.hole, context=context)))
            around.append(states)
        logits = network.canvas.logits(torch.cat([network.run(encoded)[0], *around]))
        picked = logits[[row for rows in wanted for row in rows]]
        return picked.softmax(1).cpu().numpy(), [None] * len(canvases)
