"""The causal backends: torch against transformers, and the kernel against torch."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from engine.backends.causal import Role
from engine.backends.causal_loading import CausalWeights
from engine.backends.native import team
from engine.backends.native.llama import NativeLlama
from engine.backends.pytorch.llama import Stack, TorchLlama
from engine.checkpoints import download
from engine.decoding.canvas import Ask
from engine.decoding.causal.layout import segment_rows
from engine.decoding.causal.tree import Room, RowTree
from infill.models.local.causal.prompt import sample
from infill.models.local.vocabulary import Vocabulary
from tests.engine.causal_models import SAMPLE, random_adapter, tiny_causal
from tests.engine.graphs import DEVICE, RECORD

TOKENS = np.random.default_rng(0).integers(0, 256, 45).tolist()
ASKS = [Ask((5, 6, 7, 8), 4, (None, 4, None)), Ask((5, 6, 9), 1, (None, None))]


@pytest.fixture(scope="module", params=["Llama", "Qwen2"])
def tiny(request, tmp_path_factory):
    checkpoint, model = tiny_causal(tmp_path_factory.mktemp("causal"), request.param)
    return CausalWeights(checkpoint, SAMPLE), model, random_adapter(checkpoint)


def left_to_right(backend, tokens, size=64):
    rows = segment_rows(backend.cache(size), size, tokens, 1, 1)
    return backend.run([replace(rows, wanted=range(len(tokens)))])[0].probabilities


def canvas(backend, role=Role.TEXT):
    """A tree of text and masks, after a context."""
    cache = backend.cache(96)
    backend.run([segment_rows(cache, 96, TOKENS, 1, 1)])
    seen, asked = np.arange(96) <= len(TOKENS), []
    tree = RowTree(
        Room(cache, range(64, 96), 46, seen), role, lambda rows: asked.append(rows) or [None], None
    )
    next(tree.predict(ASKS))
    return asked[0]


def predicted(backend, *canvases):
    return backend.run(canvases or [canvas(backend)])[-1].probabilities


def distance(a, b):
    return np.abs(a - b).sum(1).max() / 2


def test_a_second_process_maps_the_adapter_that_the_first_converted(tiny, monkeypatch):
    weights, _, adapter = tiny
    first = weights.backend("cpu", adapter)
    monkeypatch.setattr(type(adapter), "factors", lambda *_: pytest.fail("it was converted again"))
    second = weights.backend("cpu", adapter)
    assert np.array_equal(predicted(first), predicted(second))


def test_torch_computes_what_transformers_does(tiny):
    weights, model, adapter = tiny
    with torch.no_grad():
        expected = model(torch.tensor([[SAMPLE[0], *TOKENS]])).logits[0, 1:].softmax(1).numpy()
    # Plain rows are the backbone's, whatever the adapter.
    assert distance(left_to_right(weights.backend("cpu", adapter, reference=True), TOKENS), expected) < 1e-4


def test_the_kernel_computes_what_torch_does_for_text_and_masks(tiny):
    weights, _, adapter = tiny
    native, reference = weights.backend("cpu", adapter), weights.backend("cpu", adapter, reference=True)
    assert isinstance(native, NativeLlama)
    (found,), (expected,) = (each.run([canvas(each)]) for each in (native, reference))
    plain = predicted(reference, canvas(reference, Role.PLAIN))
    assert found.probabilities.shape == (10, 272)
    assert (
        distance(found.probabilities, expected.probabilities)
        < 0.06
        < 0.2
        < distance(plain, expected.probabilities)
    )
    assert np.linalg.norm(found.states - expected.states) < 0.08 * np.linalg.norm(expected.states)


def test_the_kernel_takes_an_adapter_of_any_rank(tiny):
    weights, _, adapter = tiny
    kept = [0, 1, 2, 3, 4, 8, 9, 10, 11, 12]
    factors = {name: each[kept] for name, each in adapter.tensors.items() if name.endswith(".a")}
    factors |= {name: each[:, kept] for name, each in adapter.tensors.items() if name.endswith(".b")}
    narrow = replace(adapter, tensors=adapter.tensors | factors)
    native, expected = (
        weights.backend("cpu", narrow),
        predicted(weights.backend("cpu", narrow, reference=True)),
    )
    assert isinstance(native, NativeLlama)
    assert (
        distance(predicted(native), expected)
        < 0.06
        < distance(predicted(weights.backend("cpu", adapter)), expected)
    )


def test_a_rows_result_depends_neither_on_its_company_nor_on_the_threads(tiny, monkeypatch):
    weights, _, adapter = tiny
    alone = weights.backend("cpu", adapter)
    monkeypatch.setattr(team, "threads", lambda: 3)
    shared = weights.backend("cpu", adapter)
    other = replace(segment_rows(shared.cache(64), 64, TOKENS, 1, 1), wanted=[3])
    assert np.array_equal(predicted(alone), predicted(shared, other, canvas(shared)))


def test_recorded_passes_equal_plain_ones_and_serve_every_context(tiny):
    """On a GPU, where there is one."""
    weights, _, adapter = tiny
    stack = Stack.load(weights, DEVICE, torch.float32)
    graphed = TorchLlama(stack, adapter, SAMPLE[0], "", RECORD)
    plain = weights.backend("cpu", adapter, reference=True)

    def outputs(backend):
        first, second = canvas(backend), canvas(backend, Role.PLAIN)
        # The end of the second's context changes, and is read in the same pass as its canvas.
        read = segment_rows(second.cache, 96, [*TOKENS[:-3], 7, 8, 9], 1, 1, len(TOKENS) - 3)
        found = [*backend.run([first, read, second]), *backend.run([second]), *backend.run([first])]
        return np.concatenate([each.probabilities for each in found])

    assert distance(outputs(graphed), outputs(plain)) < 1e-3
    assert len(graphed._graphs._graphs) == 2  # for 16 rows and for 64


@pytest.mark.model
def test_int8_picks_the_tokens_that_fp32_does():
    checkpoint = download.fetch("smol", lambda *_: None)
    vocabulary = Vocabulary(checkpoint)
    weights = CausalWeights(checkpoint, sample(vocabulary))
    tokens = vocabulary.encode(Path(__file__).with_name("sample.txt").read_text())[:250]
    found, expected = (
        left_to_right(weights.backend("cpu", None, reference=r), tokens, 256) for r in (False, True)
    )
    assert (found.argmax(1) == expected.argmax(1)).mean() > 0.93
