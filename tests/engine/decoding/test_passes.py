"""Sharing passes, and resuming an encoding."""

import numpy as np
import pytest
import torch

from engine.backends.interface import Hole
from engine.backends.pytorch.network import Network
from engine.decoding.bidirectional.layout import MODERNBERT, Rows
from engine.decoding.bidirectional.passes import Encoding, Passes
from engine.steps import finish, in_turn
from tests.engine.reference import encode, some_tokens


def decoder(passes, seed):
    """Takes `seed` passes."""
    rows, stem = (
        Rows(Hole(encode(passes.backend, some_tokens(30, seed)), 10, 13), MODERNBERT),
        some_tokens(9, seed),
    )
    for length in range(seed):
        result = yield from passes.predict(rows, list(rows.block(stem[:length], [1] * seed)))
    return result


def test_decoders_in_turn_share_passes_and_get_what_they_would_alone(network, monkeypatch):
    passes, seeds, sharing = Passes(network), [4, 1, 3, 2], []
    predict = Network.predict
    monkeypatch.setattr(Network, "predict", lambda *call: sharing.append(len(call[1])) or predict(*call))
    together = list(in_turn((decoder(passes, seed) for seed in seeds), 4))
    assert sharing == [4, 3, 2, 1]
    for seed, shared in zip(seeds, together, strict=True):
        np.testing.assert_array_equal(shared, finish(decoder(passes, seed)))


def test_a_decoder_that_is_closed_leaves_no_work_behind(network):
    passes = Passes(network)
    next(abandoned := decoder(passes, 2))
    abandoned.close()
    assert not passes._sharing._waiting


def test_what_was_read_before_a_failure_is_still_done(network):
    def jobs():
        yield decoder(Passes(network), 3)
        raise OSError

    results = in_turn(jobs(), 4)
    assert len(next(results)) == 3
    with pytest.raises(OSError):
        next(results)


def test_an_encoding_that_was_given_up_goes_on_where_it_was(network):
    tokens, asked = some_tokens(10), iter([True, True, False])
    encoding = Encoding(passes := Passes(network), tokens, 3, 6)
    assert finish(encoding.read(lambda: next(asked))) is None
    assert len([*encoding.read()]) == len(network.shape.local) - 2
    assert torch.equal(encoding.hole.context, Encoding(passes, tokens, 3, 6).finish().context)


def test_two_requests_for_one_context_read_it_once_between_them(network):
    encoding = Encoding(Passes(network), some_tokens(10), 3, 6)
    first, second = encoding.read(), encoding.read()
    assert len([*zip(first, second, strict=False)]) == len(network.shape.local) // 2
    assert finish(second) is encoding.hole is not None
