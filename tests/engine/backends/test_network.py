import copy
import random
from pathlib import Path

import pytest
import torch
from transformers import ModernBertForMaskedLM

from engine.backends.interface import Hole
from engine.backends.pytorch.loading import Loader
from engine.checkpoints import download
from engine.checkpoints.adapter import Adapter
from engine.decoding.bidirectional.layout import BY_FORMAT, MODERNBERT, Rows
from infill.models.local.vocabulary import Vocabulary
from tests.engine.reference import CPU, encode, logits, some_tokens, whole
from tests.engine.tiny import tiny_checkpoint


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    checkpoint, model = tiny_checkpoint(tmp_path_factory.mktemp("tiny"))
    return Loader(checkpoint, CPU, "fp32").network(None, 2), model, checkpoint


@pytest.mark.parametrize(("start", "stop"), [(0, 50), (20, 25), (1, 30), (45, 49)])
def test_a_canvas_over_its_own_context_equals_transformers(tiny, start, stop):
    network, model, _ = tiny
    tokens = some_tokens(50)
    expected = model(torch.tensor([tokens])).logits[0, start:stop]
    torch.testing.assert_close(logits(network, tokens, start, stop), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("layout", BY_FORMAT.values())
def test_blocks_give_the_same_in_one_pass_as_in_several(tiny, layout):
    """The first is how they are trained, and the second how they are decoded."""
    network = tiny[0]
    hole = Hole(encode(network, some_tokens(40)), 20, 23)

    def last_block(*passes):
        rows = Rows(hole, layout)
        for blocks in passes:
            at = [rows.block(known, [1, 1]) for known in blocks][-1]
            result, (computed,) = network.run([rows.canvas()])
            rows.advance(computed)
        return result[list(at)]

    stem = some_tokens(12, seed=1)
    stepwise = last_block([stem[:3]], [[*stem[:3], 9], stem[:6]], [[7, 8], stem[:7]], [[*stem[:7], 5], stem])
    torch.testing.assert_close(stepwise, last_block([stem[:3], stem[:6], stem[:7], stem]), atol=1e-4, rtol=0)


def test_a_block_costs_its_live_tokens_and_its_masks():
    rows, sizes = Rows(Hole(None, 0, 0), MODERNBERT), []
    for known in ([5, 6, 7, 8], [5, 6, 7, 8, 9], [5, 6, 7, 8, 4], [5, 6, 7, 3, 9]):
        rows.block(known, [1] * 3)
        sizes.append(len(rows) - sum(sizes))
    assert sizes == [
        7,
        5,
        5,
        8,
    ]  # the last shares nothing: its first three tokens were read with an 8 in view


def test_canvases_in_one_pass_do_not_see_each_other(tiny):
    network = tiny[0]
    canvases = []
    for seed in (1, 2):
        rows = Rows(Hole(encode(network, some_tokens(30 + seed, seed)), 10, 13), MODERNBERT)
        rows.block(some_tokens(4, seed), [1, 1])
        canvases.append(rows.canvas())
    apart = torch.cat([network.run([canvas])[0] for canvas in canvases])
    torch.testing.assert_close(network.run(canvases)[0], apart, atol=1e-4, rtol=0)


def test_half_precision_stays_close(tiny):
    half, tokens = Loader(tiny[2], CPU, "bf16").network(None, 2), some_tokens(50)
    exact = logits(tiny[0], tokens, 20, 25)
    assert (logits(half, tokens, 20, 25) - exact).norm() < 0.05 * exact.norm()


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_an_adapter_acts_on_the_canvas_as_if_merged_and_leaves_the_context_alone(tiny, precision):
    stock, model, checkpoint = tiny
    loader, tokens = Loader(checkpoint, CPU, precision), some_tokens(30)
    model, tensors = copy.deepcopy(model), {"end.weight": torch.randn(32), "end.bias": torch.tensor([3.0])}
    for name in (*loader.weights.matrices, "head.dense"):
        weight = model.get_parameter(f"{name}.weight")
        a, b = torch.randn(2, weight.shape[1]) * 0.2, torch.randn(len(weight), 2) * 0.2
        tensors |= {f"{name}.a": a, f"{name}.b": b}
        weight += b @ a
    # Token 2 is not among the inputs, so only its output row counts.
    model.decoder.weight[2], model.decoder.bias[2] = tensors["end.weight"], 3
    network = loader.network(Adapter({name: each.numpy() for name, each in tensors.items()}, "", None), 2)
    expected, bound = model(torch.tensor([tokens])).logits[0], 0.1 if precision == "int8" else 1e-4
    assert (logits(network, tokens, 0, 30) - expected).norm() < bound * expected.norm()
    assert (logits(stock, tokens, 0, 30) - expected).norm() > 0.5 * expected.norm()
    assert torch.equal(encode(network, tokens), encode(loader.network(None, 2), tokens))


@pytest.fixture(scope="module")
def real():
    checkpoint = download.fetch("base", lambda *_: None)
    vocabulary = Vocabulary(checkpoint)
    return checkpoint, vocabulary, vocabulary.encode((Path(__file__).parents[1] / "sample.txt").read_text())


@pytest.mark.model
def test_the_real_model_equals_transformers(real):
    checkpoint, vocabulary, code = real
    tokens = [*vocabulary.opening, *code[:80], *[vocabulary.mask] * 4, *code[84:160], *vocabulary.closing]
    expected = (
        ModernBertForMaskedLM.from_pretrained(checkpoint.folder).eval()(torch.tensor([tokens])).logits[0]
    )
    plain = Loader(checkpoint, CPU, "fp32").network(None, vocabulary.end)
    torch.testing.assert_close(plain.canvas.logits(whole(plain, tokens)[0]), expected, atol=5e-3, rtol=0)
    torch.testing.assert_close(logits(plain, tokens, 78, 86), expected[78:86], atol=5e-3, rtol=0)


@pytest.mark.model
def test_int8_agrees_with_full_precision(real):
    """At the usual masking rate. Where less can be known, near-ties flip more often."""
    checkpoint, vocabulary, code = real
    networks = [
        Loader(checkpoint, CPU, precision).network(None, vocabulary.end) for precision in ("fp32", "int8")
    ]
    agreed = []
    for start in range(0, len(code) - 256, 256):
        tokens = [*vocabulary.opening, *code[start : start + 256], *vocabulary.closing]
        masked = random.Random(start).sample(range(1, 257), round(256 * 0.15))
        for at in masked:
            tokens[at] = vocabulary.mask
        plain, tuned = (each.canvas.logits(whole(each, tokens)[0][masked]).argmax(1) for each in networks)
        agreed += (plain == tuned).tolist()
    print(f"{sum(agreed)} of {len(agreed)} top tokens agree")
    assert sum(agreed) / len(agreed) >= 0.95
