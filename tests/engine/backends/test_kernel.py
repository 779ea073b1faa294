"""The compiled kernel against torch."""

import functools
import os

import numpy as np
import pytest
import torch

from engine.backends.loading import load_backend
from engine.backends.native import build, modernbert, team
from engine.backends.native.modernbert import NativeModernBert
from engine.backends.pytorch.linear import Int8, Packed, quantize
from engine.decoding.layout import MODERNBERT, Rows
from engine.steps import finish
from tests.engine.reference import some_tokens


@pytest.fixture(scope="module")
def kernel(checkpoint):
    return NativeModernBert(checkpoint, None, 2)


@pytest.fixture
def threads():
    yield team.set_threads
    team.set_threads(0)


def test_it_is_built_from_this_source_and_used(checkpoint):
    assert team.library(), "run install.py again"
    assert isinstance(load_backend(checkpoint, None, 2, "cpu")[0], NativeModernBert)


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


def predictions(backend, holes=((37, 12, 21), (67, 30, 39))):
    """Of two passes. In the second, rows have settled, and a canvas is longer than a tile and the window."""
    every = [
        Rows(finish(backend.encode(some_tokens(length, length), *hole)), MODERNBERT)
        for length, *hole in holes
    ]
    found = []
    for knowns in ([some_tokens(4)], [some_tokens(25), [*some_tokens(4), 9]]):
        for number, rows in enumerate(every):
            for known in knowns[number:] or knowns:
                rows.block(known, [1] * 3)
        wanted = list(range(sum(map(len, every))))
        probabilities, computed = backend.predict([rows.canvas() for rows in every], [wanted])
        for rows, kept in zip(every, computed, strict=True):
            rows.advance(kept)
        found.append(probabilities)
    return np.concatenate(found)


def assert_mostly_close(found, expected):
    """Both sides round to int8, and now and then round a value differently."""
    errors = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert np.median(errors) < 1e-4
    assert errors.max() < 0.1


@pytest.mark.parametrize("hole", [(1, 0, 1), (9, 0, 9), (15, 2, 11), (16, 7, 16), (50, 20, 29)])
def test_a_context_and_its_canvases_give_what_torch_gives(kernel, network, hole):
    assert_mostly_close(predictions(kernel, [hole]), predictions(network, [hole]))


def test_canvases_in_one_pass_give_what_torch_gives(kernel, network):
    assert_mostly_close(predictions(kernel), predictions(network))


def test_a_long_context_is_read_in_more_steps_to_the_same_result(kernel, monkeypatch):
    whole, steps = predictions(kernel), len([*kernel.encode(some_tokens(67), 0, 9)])
    monkeypatch.setattr(modernbert, "_PAIRS_A_STEP", 67 * 16)
    assert len([*kernel.encode(some_tokens(67), 0, 9)]) > 5 * steps
    np.testing.assert_array_equal(predictions(kernel), whole)


def test_the_result_is_the_same_on_any_number_of_threads(kernel, threads):
    results = []
    for count in (1, 2, min(8, 2 * os.cpu_count()), 2):
        threads(count)
        results += [predictions(kernel) for _ in range(5)]
    assert all(np.array_equal(result, results[0]) for result in results)


def test_an_older_processor_gets_the_portable_build_and_the_same_answers(kernel, monkeypatch):
    expected = predictions(kernel)
    monkeypatch.setattr(team, "_FEATURES", {})
    monkeypatch.setattr(team, "_loaded", functools.cache(team._loaded.__wrapped__))
    assert team.instructions() == "portable"
    assert_mostly_close(predictions(kernel), expected)


def test_without_a_build_of_this_source_torch_does_the_work(checkpoint, monkeypatch):
    monkeypatch.setattr(build, "library_name", lambda *_: "compiled-outdated.so")
    monkeypatch.setattr(team, "_loaded", team._loaded.__wrapped__)
    network, description = load_backend(checkpoint, None, 2, "cpu")
    assert isinstance(network.context_layers[0].qkv, Int8)
    assert "without the kernel" in description
