"""The GPU's form of the canvas pass against the CPU's. It runs on a GPU too, where there is one."""

import pytest
import torch

from engine.backends.interface import Hole
from engine.backends.pytorch.loading import Loader
from engine.backends.pytorch.padded import Padded
from engine.decoding.bidirectional.layout import MODERNBERT, Rows
from tests.engine.reference import encode, some_tokens
from tests.engine.tiny import tiny_checkpoint

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return Loader(tiny_checkpoint(tmp_path_factory.mktemp("tiny"))[0], DEVICE, "fp32").network(None, 2)


def record(forward):
    """Without a GPU, like a graph: it reads the same inputs and overwrites the same outputs each time."""
    outputs = forward()
    return lambda: tuple(old.copy_(new) for old, new in zip(outputs, forward(), strict=True))


@torch.inference_mode()
def states(network, run, seeds):
    """Of several passes, each with more settled rows."""
    every = [
        Rows(Hole(encode(network, some_tokens(30 + 5 * seed, seed)), 12, 15), MODERNBERT) for seed in seeds
    ]
    found = []
    for length in (2, 4, 13, 14):
        for seed, rows in zip(seeds, every, strict=True):
            rows.block(some_tokens(length + seed, seed), [1] * seed)
        result, computed = run([rows.canvas() for rows in every])
        found.append(result)
        for rows, kept in zip(every, computed, strict=True):
            rows.advance(kept)
    return torch.cat(found)


def test_padded_passes_and_their_recordings_equal_the_plain_ones(network):
    padded = Padded(network, None if DEVICE.type == "cuda" else record)
    for seeds in ([3], [1], [1, 2, 3], [2]):
        expected = states(network, network.run, seeds)
        torch.testing.assert_close(states(network, padded.run, seeds), expected, atol=2e-3, rtol=0)
    assert len(padded._graphs._graphs) == 2


@pytest.mark.parametrize(
    "broken", [lambda forward: torch.empty(-1), lambda forward: lambda: (torch.zeros(1), None)]
)
def test_a_recording_that_fails_or_differs_is_not_used(network, broken):
    found = states(network, Padded(network, broken).run, [2])
    torch.testing.assert_close(found, states(network, network.run, [2]), atol=2e-3, rtol=0)
