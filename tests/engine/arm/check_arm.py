"""The Arm builds against torch. run.sh runs this, since it needs qemu. It shows nothing about speed."""

import pytest

from engine.backends.causal_loading import CausalWeights
from engine.backends.native import build, team
from engine.backends.native.modernbert import NativeModernBert
from tests.engine.arm.emulator import EmulatedLibrary
from tests.engine.backends.test_kernel import assert_mostly_close, predictions
from tests.engine.causal_models import SAMPLE, random_adapter, tiny_causal
from tests.engine.test_llama import canvas, distance

# The second processor lacks the dot-product instructions.
BUILDS = {"neon": (build.TUNED["aarch64"], "neoverse-n1"), "portable": (build.PORTABLE, "cortex-a53")}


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


def test_modernbert_gives_what_torch_gives(on_arm, checkpoint, network):
    kernel = NativeModernBert(checkpoint, None, 2)
    assert_mostly_close(on_arm(lambda: predictions(kernel)), predictions(network))


def test_a_causal_model_gives_what_torch_gives(on_arm, tmp_path):
    def predict(**how):
        backend = weights.backend("cpu", adapter, **how)
        return backend.run([canvas(backend)])[0]

    checkpoint, _ = tiny_causal(tmp_path)
    weights, adapter = CausalWeights(checkpoint, SAMPLE), random_adapter(checkpoint)
    assert distance(on_arm(predict), predict(reference=True)) < 0.06
