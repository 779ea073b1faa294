import os

import numpy as np
import psutil
import pytest
import torch
from safetensors.torch import save_file

from engine.checkpoints import converted
from engine.checkpoints.converted import Converted
from engine.checkpoints.download import Checkpoint
from engine.checkpoints.families import PRESETS
from engine.checkpoints.tensors import Weights
from engine.errors import MidfillError

ARRAYS = {"odd": np.arange(1, 8, dtype=np.int8), "matrix": np.ones((3, 50), np.float32)}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MIDFILL_CACHE", str(tmp_path))


def load(make=ARRAYS.items):
    found = Converted("some weights").arrays("all", make)
    np.testing.assert_equal(found, ARRAYS)
    return found


def test_weights_are_converted_once_and_then_mapped_in_place():
    load()
    found = load(pytest.fail)
    assert all(not array.flags.writeable and array.ctypes.data % 64 == 0 for array in found.values())
    if psutil.LINUX:
        assert any(each.path.startswith(str(converted.root())) for each in psutil.Process().memory_maps())


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:200] + bytes(64) + data[264:]],
    ids=["emptied", "cut", "zeroed"],
)
def test_a_damaged_file_is_made_again(damage):
    load()
    (file,) = converted.root().glob("*/all")
    file.write_bytes(damage(file.read_bytes()))
    load()
    load(pytest.fail)


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("MIDFILL_CACHE", str(tmp_path / "a file"))
    load()


def test_tensors_are_read_in_fp32_from_any_floating_type(tmp_path):
    values = torch.linspace(-3, 3, 12).reshape(3, 4)
    stored = {str(kind): values.to(kind) for kind in (torch.float32, torch.float16, torch.bfloat16)}
    save_file({**stored, "levels": values.to(torch.int8)}, path := tmp_path / "model.safetensors")
    tensors = Weights(Checkpoint("tiny", tmp_path, None, PRESETS["base"].family, {}, (path,)))
    for key, tensor in stored.items():
        np.testing.assert_array_equal(tensors.read(key), tensor.float().numpy(), strict=True)
    for key, reason in (("levels", "not quantized"), ("other", "no other")):
        with pytest.raises(MidfillError, match=reason):
            tensors.read(key)


def test_only_a_model_pushes_out_the_model_that_was_used_least(monkeypatch):
    monkeypatch.setattr(converted, "_KEPT_MODELS", 1)
    monkeypatch.setattr(converted, "_MODEL_BYTES", 500)
    load()
    (folder,) = converted.root().iterdir()
    os.utime(folder, (0, 0))
    Converted("a tokenizer").arrays("all", {"few": np.ones(2)}.items)
    assert folder.exists()
    Converted("other weights").arrays("all", ARRAYS.items)
    assert not folder.exists()


@pytest.mark.skipif(not psutil.LINUX, reason="it reads Linux's account of the process's pages")
def test_a_released_array_leaves_the_resident_memory_and_keeps_its_values():
    def resident():
        return sum(m.rss for m in psutil.Process().memory_maps() if m.path.startswith(str(converted.root())))

    large = Converted("more weights").arrays("all", {**ARRAYS, "large": np.ones((2000, 500))}.items)["large"]
    assert (large.sum(), resident() >= 8e6) == (1e6, True)
    converted.release(large)
    assert resident() < 1e6
    assert large.sum() == 1e6
