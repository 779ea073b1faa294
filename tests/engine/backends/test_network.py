import random
from pathlib import Path

import pytest
import torch
from transformers import ModernBertForMaskedLM

from engine.backends.interface import Hole
from engine.backends.pytorch import devices
from engine.backends.pytorch.linear import Dense, Int8, quantize
from engine.backends.pytorch.loading import Loader
from engine.checkpoints import download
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


@pytest.mark.parametrize("kernels", ["x86", "qnnpack"], ids=["x86", "as on Arm"])
def test_int8_scales_each_token_by_itself(kernels, monkeypatch):
    if kernels not in torch.backends.quantized.supported_engines:
        pytest.skip("this build of torch lacks these kernels")
    monkeypatch.setattr(torch.backends.quantized, "engine", kernels)
    torch.manual_seed(0)
    weight, x = torch.randn(64, 128), torch.randn(3, 128) * torch.tensor([[1e-3], [1.0], [1e3]])
    exact = x @ weight.T
    assert ((Int8(**quantize(weight))(x) - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03


def test_without_an_int8_kernel_it_runs_in_full_precision(tiny, monkeypatch):
    monkeypatch.setattr(devices, "has_int8", lambda: False)
    monkeypatch.setattr(devices.team, "library", lambda: None)
    loader = Loader(tiny[2], CPU)
    assert isinstance(loader.network(None, 2).context_layers[0].qkv, Dense)
    assert "fp32" in loader.description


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
    torch.testing.assert_close(
        plain.logits(plain.features(whole(plain, tokens)[0])), expected, atol=5e-3, rtol=0
    )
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
        plain, tuned = (
            each.logits(each.features(whole(each, tokens)[0][masked])).argmax(1) for each in networks
        )
        agreed += (plain == tuned).tolist()
    print(f"{sum(agreed)} of {len(agreed)} top tokens agree")
    assert sum(agreed) / len(agreed) >= 0.95
