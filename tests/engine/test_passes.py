"""Sharing passes, resuming an encoding, and the converted weights on disk."""

import numpy as np
import pytest
import torch

from engine.backends.native import matrices
from engine.backends.pytorch.attention import Hole
from engine.backends.pytorch.loading import Loader
from engine.checkpoints import converted
from engine.decoding.layout import MODERNBERT, Rows
from engine.decoding.passes import Encoding, Passes
from engine.errors import Stopped
from engine.steps import finish, in_turn
from tests.engine.test_network import CPU, encode, logits, some_tokens


def decoder(passes, seed):
    """Takes `seed` passes."""
    rows, stem = (
        Rows(Hole(encode(passes.network, some_tokens(30, seed)), 10, 13), MODERNBERT),
        some_tokens(9, seed),
    )
    for length in range(seed):
        result = yield from passes.predict(rows, list(rows.block(stem[:length], [1] * seed)))
    return result


def test_decoders_in_turn_share_passes_and_get_what_they_would_alone(network, monkeypatch):
    passes, seeds, sharing = Passes(network), [4, 1, 3, 2], []
    run = passes._run
    monkeypatch.setattr(passes, "_run", lambda jobs: sharing.append(len(jobs)) or run(jobs))
    together = list(in_turn((decoder(passes, seed) for seed in seeds), 4))
    assert sharing == [4, 3, 2, 1]
    for seed, shared in zip(seeds, together, strict=True):
        np.testing.assert_array_equal(shared, finish(decoder(passes, seed)))


def test_a_decoder_that_is_closed_leaves_no_work_behind(network):
    passes = Passes(network)
    next(abandoned := decoder(passes, 2))
    abandoned.close()
    assert not passes._waiting


def test_what_was_read_before_a_failure_is_still_done(network):
    def jobs():
        yield decoder(Passes(network), 3)
        raise OSError

    results = in_turn(jobs(), 4)
    assert len(next(results)) == 3
    with pytest.raises(OSError):
        next(results)


def test_a_stopped_encoding_goes_on_where_it_was(network):
    tokens, asked = some_tokens(10), iter([False, False, True, False, False])
    encoding = Encoding(passes := Passes(network), tokens, 3, 6)
    with pytest.raises(Stopped):
        encoding.finish(lambda: next(asked))
    unbroken = Encoding(passes, tokens, 3, 6).finish()
    assert torch.equal(encoding.finish(lambda: next(asked)).context, unbroken.context)


def test_converted_weights_are_kept_and_made_again_when_damaged(checkpoint, tmp_path, monkeypatch):
    def load():
        return logits(Loader(checkpoint, CPU).network(None, 2), some_tokens(20), 5, 9)

    monkeypatch.setenv("MIDFILL_CACHE", str(tmp_path))
    first = load()
    with monkeypatch.context() as patch:
        patch.setattr(matrices, "quantize", pytest.fail)
        assert torch.equal(load(), first)
    for number, file in enumerate(converted.root().glob("*/*")):
        data = file.read_bytes()
        file.write_bytes([b"", data[:-9], data[:-9] + bytes(9)][number % 3])
    assert torch.equal(load(), first)
    (tmp_path / "a file").touch()
    monkeypatch.setenv("MIDFILL_CACHE", str(tmp_path / "a file"))
    assert torch.equal(load(), first)
