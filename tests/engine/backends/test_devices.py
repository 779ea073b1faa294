import pytest
import torch

from engine.backends import devices
from engine.checkpoints import download
from engine.errors import MidfillError
from infill import Completer


def test_auto_uses_the_cpu_if_torch_has_no_code_for_the_card(monkeypatch):
    def launch(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(devices, "_has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch, "ones", launch)
    assert devices.choose("auto", 0) == "cpu"
    with pytest.raises(MidfillError, match="'cuda' is not available"):
        devices.choose("cuda", 0)


def test_auto_uses_a_card_that_works(monkeypatch):
    monkeypatch.setattr(devices, "_has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size) + 1)
    assert devices.choose("auto", 0) == "cuda"


def test_without_torch_one_line_says_how_to_add_it(checkpoint, monkeypatch):
    monkeypatch.setattr(devices, "has_torch", lambda: False)
    assert devices.choose("auto", 0) == "cpu"
    monkeypatch.setattr(download, "WEIGHTS", "never asked for")
    for needs in (lambda: devices.choose("mps", 0), lambda: Completer(checkpoint.name)):
        with pytest.raises(MidfillError, match=r"^[^\n]* needs torch.*`python3 install.py`[^\n]*$"):
            needs()
