"""The compiled kernel against torch."""

import functools
import os
import runpy

import numpy as np
import pytest
import torch

from engine.backends.causal_loading import CausalWeights
from engine.backends.loading import load_backend
from engine.backends.native import build, team
from engine.backends.pytorch.linear import Dense, Packed, quantize
from tests.engine.causal_models import SAMPLE, random_adapter, tiny_causal
from tests.engine.test_llama import distance, predicted


@pytest.fixture(scope="module")
def predictions(tmp_path_factory):
    checkpoint, _ = tiny_causal(tmp_path_factory.mktemp("causal"))
    weights, adapter = CausalWeights(checkpoint, SAMPLE), random_adapter(checkpoint)
    return lambda: predicted(weights.backend("cpu", adapter))


@pytest.fixture
def threads():
    yield team.set_threads
    team.set_threads(0)


def test_it_is_built_from_this_source_and_used(checkpoint):
    assert team.library(), "run install.py again"
    assert isinstance(load_backend(checkpoint, None, 2, "cpu")[0].canvas.products["output"], Packed)


@pytest.mark.parametrize("rows", [1, 5, 32, 33, 70])
def test_a_product_is_close_for_rows_of_any_size(rows):
    torch.manual_seed(rows)
    weight, bias = torch.randn(80, 144), torch.randn(80) * 1e-3
    x = torch.randn(rows, 144) * torch.logspace(-3, 3, rows)[:, None]
    exact = x @ weight.T + bias
    assert (
        (Packed(**quantize(weight), bias=bias.numpy())(x) - exact).norm(dim=1) / exact.norm(dim=1)
    ).max() < 0.03


@pytest.mark.parametrize("weight", [1.0, -1.0])
def test_the_largest_sums_do_not_overflow(weight):
    x = torch.tensor([[1.0], [-1.0], [0.0]]).expand(3, 64)
    torch.testing.assert_close(
        Packed(**quantize(torch.full((16, 64), weight)))(x), x[:, :16] * 64 * weight, rtol=0.02, atol=0
    )


def test_the_result_is_the_same_on_any_number_of_threads(predictions, threads):
    results = []
    for count in (1, 2, min(8, 2 * os.cpu_count()), 2):
        threads(count)
        results += [predictions() for _ in range(5)]
    assert all(np.array_equal(result, results[0]) for result in results)


def test_an_older_processor_gets_the_portable_build_and_the_same_answers(predictions, monkeypatch):
    expected = predictions()
    monkeypatch.setattr(team, "_FEATURES", {})
    monkeypatch.setattr(team, "_loaded", functools.cache(team._loaded.__wrapped__))
    assert team.instructions() == "portable"
    assert distance(predictions(), expected) < 0.03


@pytest.mark.skipif(team.instructions() != "avx512", reason="the processor lacks AVX-512 VNNI")
def test_avx2_gives_the_very_same_as_avx512(predictions, monkeypatch):
    torch.manual_seed(0)
    product, inputs = Packed(**quantize(torch.randn(80, 144))), [torch.randn(n, 144) for n in range(1, 40)]
    expected, products = predictions(), [*map(product, inputs)]
    monkeypatch.setattr(team, "_FEATURES", {**team._FEATURES, "AVX512VNNI": False})
    monkeypatch.setattr(team, "_loaded", functools.cache(team._loaded.__wrapped__))
    assert team.instructions() == "avx2"
    assert np.array_equal(predictions(), expected)
    assert all(map(torch.equal, map(product, inputs), products))


def test_without_a_build_of_this_source_torch_does_the_work(checkpoint, monkeypatch):
    monkeypatch.setattr(build, "library_name", lambda *_: "compiled-outdated.so")
    monkeypatch.setattr(team, "_loaded", team._loaded.__wrapped__)
    network, description = load_backend(checkpoint, None, 2, "cpu")
    assert isinstance(network.canvas.products["output"], Dense)
    assert "fp32 without the kernel" in description


def test_an_x64_python_on_windows_on_arm_gets_the_x64_build(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("platform.machine", lambda: "ARM64")
    monkeypatch.setattr("sysconfig.get_platform", lambda: "win-amd64")
    assert runpy.run_path(build.__file__)["library_name"]().startswith("compiled-x86_64-avx512-")
