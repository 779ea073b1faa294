"""The search, on a backend that knows one text by heart and checks what each row sees."""

import numpy as np
import pytest

from engine.decoding.causal_context import CachedContext, causal_passes
from engine.decoding.causal_denoiser import CausalDenoiser, SpeculationConfig
from engine.decoding.causal_layout import Regions
from engine.steps import finish

SIZE, END = 64, 0
TEXT = (*range(1, 14), END)


class Counting:
    """After n comes n + 1, and the end after 13. With `astray`, its second mask is wrong."""

    masks, description = 3, ""

    def __init__(self, astray=False):
        self.rows, self.astray = [], astray

    def cache(self, slots):
        return {0: (0, 0)}

    def run(self, canvases):
        self.rows.append(sum(len(each.tokens) for each in canvases))
        return [self._run(each) for each in canvases]

    def _run(self, canvas):
        canvas.cache.update(zip(canvas.slots, zip(canvas.positions, canvas.tokens, strict=True), strict=True))
        out = np.full((len(canvas.wanted), SIZE), 0.1 / SIZE, np.float32)
        for p, row in zip(out, canvas.wanted, strict=True):
            seen = sorted(canvas.cache[slot] for slot in np.flatnonzero(canvas.visible[row]))
            assert len({position for position, _ in seen}) == len(seen), "a row sees another branch"
            position, last = [each for each in seen if each[1] >= 0][-1]
            following = (
                last + 1 + canvas.positions[row] - position + (self.astray and canvas.tokens[row] == -2)
            )
            p[following if following <= 13 else END] += 0.9
        return out


class Silent:
    def __init__(self, copy=()):
        self.copy = copy

    def reweigh(self, tokens, p):
        pass

    def closing(self, tokens, p):
        chance, p[END] = float(p[END]), 0
        return chance

    def draft(self, tokens):
        return self.copy if not tokens else ()

    def gist(self, tokens):
        return tokens

    def enough(self, tokens):
        return False


def context_of(backend):
    context = CachedContext(backend, causal_passes(backend), Regions.of(400), 64)
    context.adopt({"above": [40] * 100, "below": [41] * 20})
    finish(context.read(lambda: True))
    return context


def denoise(context, guide=None, healed=(), steps=99, **config):
    denoiser = CausalDenoiser(context, (1,), healed, guide or Silent(), SpeculationConfig(places=1, **config))
    beams = finish(denoiser.run(lambda: denoiser.passes < steps, lambda beam: None))
    return beams[0], denoiser.passes


@pytest.mark.parametrize(
    ("config", "astray", "most"), [({}, False, 4), ({}, True, 9), ({"width": 3}, False, 13)]
)
def test_masks_save_passes_and_change_nothing(config, astray, most):
    plain, slow = denoise(context_of(Counting()), masks=0)
    beam, passes = denoise(context_of(Counting(astray)), **config)
    assert beam.tokens == plain.tokens == TEXT[1:-1] and beam.done
    assert passes <= most <= slow


def test_a_wrong_copy_is_left_where_it_goes_wrong():
    beam, passes = denoise(context_of(Counting()), Silent((2, 3, 4, 5, 30, 31)), masks=0)
    assert (beam.tokens, passes) == (TEXT[1:-1], 9)


def test_with_no_pass_left_the_masks_are_committed():
    assert denoise(context_of(Counting()), steps=1)[0].tokens == (2, 3, 4, 5)


def test_a_key_inside_a_token_needs_no_pass():
    context = context_of(Counting())
    denoise(context)
    beam, passes = denoise(context, healed=[(50, np.array([2, 20])), (51, np.array([21]))])
    assert (beam.tokens, passes) == (TEXT[1:-1], 0)


def test_what_was_read_is_kept_and_a_new_line_rides_in_the_canvas_pass():
    context = context_of(backend := Counting())
    denoise(context, steps=1)
    backend.rows.clear()
    context.adopt({"above": [40] * 100 + [42] * 7, "below": [41] * 20})
    assert finish(context.read(lambda: False))
    denoise(context, steps=1, masks=0)
    assert backend.rows == [7 + 1]


def test_a_pass_that_was_given_up_leaves_no_trace():
    context = context_of(Counting())
    steps = CausalDenoiser(context, (1,), (), Silent(), SpeculationConfig()).run(
        lambda: True, lambda beam: None
    )
    next(steps)
    steps.close()
    assert denoise(context)[0].tokens == TEXT[1:-1]
