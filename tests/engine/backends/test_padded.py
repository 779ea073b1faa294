"""The GPU's form of the canvas pass against the CPU's. It runs on a GPU too, where there is one."""

import pytest
import torch

from engine.backends.interface import Hole
from engine.backends.pytorch.graphs import Graphs
from engine.backends.pytorch.loading import Loader
from engine.backends.pytorch.padded import Padded
from engine.decoding.bidirectional.layout import MODERNBERT, Rows
from tests.engine.graphs import DEVICE, RECORD
from tests.engine.reference import encode, some_tokens
from tests.engine.tiny import tiny_checkpoint


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return Loader(tiny_checkpoint(tmp_path_factory.mktemp("tiny"))[0], DEVICE, "fp32").network(None, 2)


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
    padded = Padded(network, RECORD)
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


def test_a_graph_that_is_dropped_frees_its_inputs_and_never_writes_to_the_callers():
    graphs, first = Graphs(DEVICE, 2, RECORD), torch.ones(1, device=DEVICE)
    graphs.run(lambda x: (x * 2,), first)
    for size in (1, 2, 3, 4):
        assert (
            graphs.run(lambda x: (x * 2,), torch.full([size], 3.0, device=DEVICE))[0].tolist() == [6] * size
        )
    assert first.item() == 1
    assert len(graphs._inputs) == 2
