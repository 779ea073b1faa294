"""The Arm builds against torch. run.sh runs this, since it needs qemu. It shows nothing about speed."""

import pytest
import torch

from engine.backends.causal_loading import CausalWeights
from engine.backends.native import build, team
from engine.backends.pytorch.linear import Packed, quantize
from tests.engine.arm.emulator import EmulatedLibrary
from tests.engine.causal_models import SAMPLE, random_adapter, tiny_causal
from tests.engine.test_llama import distance, predicted

# The second processor lacks the dot-product instructions.
BUILDS = {"neon": (build.builds("aarch64")[0], "neoverse-n1"), "portable": (build.PORTABLE, "cortex-a53")}


@pytest.fixture(scope="module", params=BUILDS)
def library(request, tmp_path_factory):
    emulated = EmulatedLibrary(*BUILDS[request.param], tmp_path_factory.mktemp("arm"))
    with emulated.process:
        yield emulated


@pytest.fixture
def on_arm(library, monkeypatch):
    def run(work):
        with monkeypatch.context() as patch:
            patch.setattr(team, "library", lambda: library)
            patch.setattr(team, "_chosen_threads", 1)
            before, result = library.calls, work()
        assert library.calls > before
        return result

    return run


def test_a_product_is_the_very_same(on_arm):
    torch.manual_seed(0)
    product, x = Packed(**quantize(torch.randn(80, 144))), torch.randn(37, 144)
    torch.testing.assert_close(on_arm(lambda: product(x)), product(x))


def test_a_causal_model_gives_what_torch_gives(on_arm, tmp_path):
    def predict(**how):
        return predicted(weights.backend("cpu", adapter, **how))

    checkpoint, _ = tiny_causal(tmp_path)
    weights, adapter = CausalWeights(checkpoint, SAMPLE), random_adapter(checkpoint)
    assert distance(on_arm(predict), predict(reference=True)) < 0.06
