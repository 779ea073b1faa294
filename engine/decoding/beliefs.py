"""The next token's probabilities after each start of a span, after the guide's rules and the verifier."""

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Branch, Canvas
from engine.decoding.span import Guide, Tokens
from engine.decoding.verifier import Verifier


class Beliefs:
    """For one run of the loop. Its arrays are not to be changed."""

    def __init__(self, canvas: Canvas, lead: Branch, guide: Guide, verifier: Verifier | None) -> None:
        self._canvas, self._lead, self._guide, self._verifier = canvas, lead, guide, verifier
        self._own: dict[Tokens, tuple[Probabilities, Probabilities]] = {}
        """The denoiser's, before and after the rules. The canvas may forget them."""
        self._verified: dict[Tokens, Probabilities] = {}

    def computed(self, span: Tokens) -> bool:
        is_held = span in self._own or span in self._verified
        return is_held or self._canvas.probabilities(self._lead + span) is not None

    def verified(self, span: Tokens) -> bool:
        return self.get(span) is not None and span in self._verified

    def get(self, span: Tokens) -> Probabilities | None:
        """None if no pass has computed them."""
        if span in self._verified:
            return self._verified[span]
        if span not in self._own:
            if (raw := self._canvas.probabilities(self._lead + span)) is None:
                return None
            self._guide.reweigh(span, p := raw.copy())
            self._own[span] = raw, np.divide(p, max(p.sum(), np.float32(1e-30)), out=p)
        raw, guided = self._own[span]
        mixed = self._verifier.mixed(self._lead + span, raw, guided) if self._verifier else None
        if mixed is None:
            return guided
        del self._own[span]  # a long block would hold tens of megabytes of these
        return self._verified.setdefault(span, mixed)
