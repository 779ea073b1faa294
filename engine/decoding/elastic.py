"""Decoding for a model that sizes its own hole, as DreamOn does.

The suffix follows the last mask at once. Each pass settles the one mask of which the model is surest. It may
answer with the expand token, which turns into two masks, or with the end token, which deletes that mask and
those right of it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.denoiser import Denoiser
from engine.decoding.span import Beam
from engine.steps import Steps

_MOST = 64
"""The longest span, and the most expansions, that the model was trained for."""


class ElasticDenoiser(Denoiser):
    def run(
        self,
        go_on: Callable[[], bool],
        watch: Callable[[Beam], None] = lambda beam: None,
        starts: Sequence[Beam] = (Beam(),),
    ) -> Steps[list[Beam]]:
        special, start = self._special, starts[0]
        assert special.expand is not None
        typed = [token for token, _ in self._constraints.typed]
        slots = list(zip(start.tokens, start.chances, strict=True))
        # The last typed token is left to the model, which may know a longer one.
        slots = slots or [(token, 1.0) for token in typed[:-1]]
        slots += [(None, 1.0)] * (0 if start.closing else min(self._config.masks, _MOST) or 1)
        expansions = 0

        def beam() -> Beam:
            return Beam(tuple(token for token, _ in slots), tuple(chance for _, chance in slots), 1.0)

        while (masks := [at for at, (token, _) in enumerate(slots) if token is None]) and go_on():
            healing = masks[0] < len(typed)
            lead = self._constraints.lead
            tokens = [*lead, *(special.mask if token is None else token for token, _ in slots)]
            rows = self._rows.exact(tokens)
            masks = masks[:1] if healing else masks
            predicted = yield from self._predict_rows(
                [rows[len(lead) + at - special.shifted] for at in masks]
            )
            may_expand = expansions < _MOST and len(slots) < _MOST
            for at, p in zip(masks, predicted, strict=True):
                self._narrow(p, beam().known if at == masks[0] else None, may_expand, healing)
            surest = int(np.argmax((predicted * np.log(predicted + 1e-30)).sum(1)))
            at, token = masks[surest], int(predicted[surest].argmax())
            if token == special.expand:
                slots.insert(at, (None, 1.0))
                expansions += 1
            elif token == special.end:
                slots[at:] = [slot for slot in slots[at:] if slot[0] is not None]
            else:
                slots[at] = token, float(predicted[surest, token])
            watch(beam())
        # A line ends at its line break, whatever the model put after it.
        known = beam().known
        stop = next(
            (at for at in range(len(typed), len(known)) if known[at] in self._constraints.closers), None
        )
        if stop is not None:
            del slots[stop:]
        return [self._cut(beam() if beam().done else beam().head(len(known)))]

    def _narrow(self, p: Probabilities, known: Sequence[int] | None, may_expand: bool, healing: bool) -> None:
        special = self._special
        if known is not None:
            self._constraints.guide.reweigh(known, p)
        expand, end = float(p[special.expand]), float(p[special.end])
        if healing:
            token, longer = self._constraints.typed[-1]
            allowed = p[[token, *longer]] + 1e-30
            p[:] = 0
            p[[token, *longer]] = allowed
        else:
            p[self._banned] = 0
            p[special.expand], p[special.end] = expand * may_expand, end
        p /= max(p.sum(), np.float32(1e-30))
