"""The next token's probabilities after each start of a span, after the guide's rules and the verifier."""

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Branch, Canvas
from engine.decoding.span import Guide, Span
from engine.decoding.verifier import Verifier


class Beliefs:
    """For one run of the loop. Its arrays are not to be changed."""

    def __init__(self, canvas: Canvas, lead: Branch, guide: Guide, verifier: Verifier | None) -> None:
        self._canvas, self._lead, self._guide, self._verifier = canvas, lead, guide, verifier
        self._guided: dict[Span, Probabilities] = {}
        self._verified: dict[Span, Probabilities] = {}

    def computed(self, span: Span) -> bool:
        return span in self._guided or self._canvas.probabilities(self._lead + span) is not None

    def verified(self, span: Span) -> bool:
        return self.get(span) is not None and span in self._verified

    def get(self, span: Span) -> Probabilities | None:
        """None if no pass has computed them."""
        if span in self._verified:
            return self._verified[span]
        if (raw := self._canvas.probabilities(self._lead + span)) is None:
            return self._guided.get(span)
        if span not in self._guided:
            self._guide.reweigh(span, p := raw.copy())
            self._guided[span] = np.divide(p, max(p.sum(), np.float32(1e-30)), out=p)
        guided = self._guided[span]
        mixed = self._verifier.mixed(self._lead + span, raw, guided) if self._verifier else None
        return guided if mixed is None else self._verified.setdefault(span, mixed)
