import tracemalloc
from types import SimpleNamespace

import numpy as np

from engine.decoding.beliefs import Beliefs
from tests.engine.decoding.test_denoiser import Silent

SIZE = 50_000


def predicted(branch):
    p = np.full(SIZE, 1e-9, np.float32)
    p[[len(branch), 999]] = 0.75, 0.25
    return p


def test_far_into_a_span_only_the_likely_tokens_take_memory():
    beliefs = Beliefs(SimpleNamespace(probabilities=predicted), (), Silent(), None, dense_tokens=1)
    assert np.count_nonzero(beliefs.get((7,))) == SIZE
    tracemalloc.start()
    try:
        for length in range(2, 40):
            assert np.allclose(beliefs.get((7,) * length), predicted((7,) * length), rtol=1e-3, atol=1e-8)
        assert tracemalloc.get_traced_memory()[0] < 4 * SIZE
    finally:
        tracemalloc.stop()
