"""The compiled kernel against torch."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.backends.native import build, fused, team
from engine.backends.pytorch.attention import Hole
from engine.backends.pytorch.linear import Int8, Packed, quantize
from engine.backends.pytorch.loading import Loader
from engine.decoding.layout import MODERNBERT, Rows
from engine.decoding.passes import Encoding, Passes
from tests.engine.test_network import CPU, encode, some_tokens


@pytest.fixture
def threads():
    yield team.set_threads
    team.set_threads(0)


def test_it_is_built_from_this_source_and_used(network):
    assert team.library(), "run install.py again"
    assert isinstance(Passes(network).forward, fused.Fused)


@pytest.mark.parametrize("rows", [1, 5, 32, 33, 70])
def test_a_product_is_close_for_rows_of_any_size(rows):
    torch.manual_seed(rows)
    weight, bias = torch.randn(80, 144), torch.randn(80) * 1e-3
    x = torch.randn(rows, 144) * torch.logspace(-3, 3, rows)[:, None]
    exact = x @ weight.T + bias
    assert ((Packed(**quantize(weight), bias=bias)(x) - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03


@pytest.mark.parametrize("weight", [1.0, -1.0])
def test_the_largest_sums_do_not_overflow(weight):
    x = torch.tensor([[1.0], [-1.0], [0.0]]).expand(3, 64)
    torch.testing.assert_close(
        Packed(**quantize(torch.full((16, 64), weight)))(x), x[:, :16] * 64 * weight, rtol=0.02, atol=0
    )


def canvases(network):
    """Two, in which rows have settled; one is longer than a tile and than the local window."""
    found = []
    for seed, length in ((1, 3), (2, 21)):
        rows = Rows(Hole(encode(network, some_tokens(30 * seed + 7, seed)), 12, 21), MODERNBERT)
        rows.block(some_tokens(4), [1] * 3)
        rows.advance(network.run([rows.canvas()])[1][0])
        for known in (some_tokens(4 + length), [*some_tokens(4), 9]):
            rows.block(known, [1] * 3)
        found.append(rows.canvas())
    return found


def assert_mostly_close(found, expected):
    """Both sides round to int8, and now and then round a value differently."""
    errors = (torch.as_tensor(found) - torch.as_tensor(expected)).norm(dim=-1) / torch.as_tensor(
        expected
    ).norm(dim=-1)
    assert errors.median() < 1e-4
    assert errors.max() < 0.1


@pytest.mark.parametrize("length", [1, 15, 16, 50])
@torch.no_grad()
def test_a_context_is_encoded_as_torch_does_it(network, length):
    tokens = some_tokens(length)
    assert_mostly_close(Encoding(Passes(network), tokens, 0, 0).finish().context, encode(network, tokens))


@torch.no_grad()
def test_a_pass_and_the_head_give_what_torch_gives(network):
    kernel, both = fused.Fused(network), canvases(network)
    (states, computed), (expected, kept) = kernel.run(both), network.run(both)
    assert_mostly_close(states, expected)
    for pair in zip(computed, kept, strict=True):
        assert_mostly_close(*pair)
    wanted = [[0, 3], [9, 7, 20]]
    assert_mostly_close(kernel.probabilities(expected, wanted), network.probabilities(expected, wanted))


@torch.no_grad()
def test_the_result_is_the_same_on_any_number_of_threads(network, threads):
    kernel, both, results = fused.Fused(network), canvases(network), []
    for count in (1, 2, min(8, 2 * os.cpu_count()), 2):
        threads(count)
        results += [kernel.run(both)[0].numpy() for _ in range(10)]
    assert all(np.array_equal(result, results[0]) for result in results)


@torch.no_grad()
def test_a_hole_may_be_the_whole_context(network):
    canvas = canvases(network)[0]
    canvas = replace(canvas, hole=Hole(encode(network, [1] * 9), 0, 9))
    assert_mostly_close(fused.Fused(network).run([canvas])[0], network.run([canvas])[0])


def test_without_a_build_of_this_source_torch_does_the_work(checkpoint, monkeypatch):
    monkeypatch.setattr(build, "library_name", lambda build: "compiled-outdated.so")
    monkeypatch.setattr(team, "_loaded", team._loaded.__wrapped__)
    loader = Loader(checkpoint, CPU)
    network = loader.network(None, 2)
    assert isinstance(network.context_layers[0].qkv, Int8)
    assert Passes(network).forward is network
    assert "without the kernel" in loader.description
