"""The next token's probabilities after each start of a span, after the guide's rules and the verifier."""

import math

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Branch, Canvas
from engine.decoding.span import Guide, Tokens
from engine.decoding.verifier import NEGLIGIBLE, Verifier


class Beliefs:
    """For one run of the loop. Its arrays are not to be changed."""

    def __init__(
        self,
        canvas: Canvas,
        lead: Branch,
        guide: Guide,
        verifier: Verifier | None,
        dense_tokens: float = math.inf,
    ) -> None:
        """After a span of more than `dense_tokens`, it keeps no negligible token, to save memory."""
        self._canvas, self._lead, self._guide, self._verifier = canvas, lead, guide, verifier
        self._dense_tokens = dense_tokens
        self._own: dict[Tokens, tuple[_Stored, _Stored]] = {}
        """The denoiser's, before and after the rules. The canvas may forget them."""
        self._verified: dict[Tokens, _Stored] = {}

    def computed(self, span: Tokens) -> bool:
        is_held = span in self._own or span in self._verified
        return is_held or self._canvas.probabilities(self._lead + span) is not None

    def awaits_the_verifier(self, span: Tokens) -> bool:
        """Not if the denoiser's own are lacking, without which the verifier's are of no use."""
        return self._latest(span) is not None and span not in self._verified

    def get(self, span: Tokens) -> Probabilities | None:
        """None if no pass has computed them."""
        return latest.dense() if (latest := self._latest(span)) else None

    def _latest(self, span: Tokens) -> "_Stored | None":
        if span in self._verified:
            return self._verified[span]
        branch, sparse = self._lead + span, len(span) > self._dense_tokens
        if span not in self._own:
            if (raw := self._canvas.probabilities(branch)) is None:
                return None
            self._guide.reweigh(span, p := raw.copy())
            p /= max(p.sum(), np.float32(1e-30))
            self._own[span] = _Stored(raw, p if sparse else None), _Stored(p, p if sparse else None)
        if not (self._verifier and self._verifier.has_checked(branch)):
            return self._own[span][1]
        mixed = self._verifier.mixed(branch, *(each.dense() for each in self._own.pop(span)))
        return self._verified.setdefault(span, _Stored(mixed, mixed if sparse else None))


class _Stored:
    """Probabilities for a whole vocabulary, or for those tokens alone that `chooser` finds at all likely."""

    def __init__(self, p: Probabilities, chooser: Probabilities | None) -> None:
        self._tokens = None if chooser is None else np.flatnonzero(chooser > NEGLIGIBLE)
        self._values, self._size = p if self._tokens is None else p[self._tokens], len(p)

    def dense(self) -> Probabilities:
        if self._tokens is None:
            return self._values
        p = np.zeros(self._size, np.float32)
        p[self._tokens] = self._values
        return p
