"""Where a model runs, and whether there is room for it. Imports torch only if that may be on a GPU."""

import ctypes
import importlib.util
import sys
from pathlib import Path
from typing import Any

import psutil

from engine.backends.native import team
from engine.checkpoints import architecture
from engine.errors import MidfillError

_BYTES = {"int8": 1, "bf16": 2, "fp32": 4}


def choose(name: str, threads: int) -> str:
    """A device that works: cpu, cuda, cuda:1 or mps. Also sets the number of threads, of which 0 chooses."""
    team.set_threads(threads)
    if name == "cpu" or (name == "auto" and not (has_torch() and _has_gpu_driver())):
        return "cpu"
    if name != "auto" and name.partition(":")[0] not in ("cpu", "cuda", "mps"):
        raise _unavailable(name)
    require_torch(f"the device {name!r}")
    from engine.backends.pytorch.devices import works

    if name == "auto":
        return "cuda" if works("cuda") else "cpu"
    if not works(name):
        raise _unavailable(name)
    return "cpu" if name.startswith("cpu") else name


def has_torch() -> bool:
    return all(name in sys.modules or importlib.util.find_spec(name) for name in ("torch", "transformers"))


def require_torch(what: str) -> None:
    if not has_torch():
        raise MidfillError(
            f"{what} needs torch, which this install leaves out; add it with `python3 install.py` "
            f"in Midfill's folder, or `{sys.executable} -m pip install torch transformers`"
        )


def require_room(device: str, name: str, config: dict[str, Any]) -> None:
    """Refuses weights that could not fit even if nothing else were running."""
    precision, room = "int8", psutil.virtual_memory().total
    if device != "cpu" or not team.library():
        require_torch("running without the compiled kernel")
        from engine.backends.pytorch import devices

        found = devices.set_up(device)
        precision, room = devices.fastest_precision(found), devices.own_memory(found) or room
    layers, embedding = architecture.parameters(config)
    # The embedding is there twice, as input and as output, and a third time in fp32 while it is converted.
    needed = (layers + embedding) * _BYTES[precision] + embedding * (2 if device.startswith("cuda") else 6)
    if needed > 0.9 * room:
        raise MidfillError(
            f"{name} needs about {needed / 1e9:.1f} GB in {precision}, and {device} has {room / 1e9:.1f} GB; "
            "choose a smaller model, or a server (`midfill serve`) on a larger machine"
        )


def _has_gpu_driver() -> bool:
    """NVIDIA's, or AMD's, which torch also calls cuda. Asking torch itself would take seconds."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()
    return True


def _unavailable(name: str) -> MidfillError:
    return MidfillError(f"the device {name!r} is not available; try auto, cpu, cuda or mps")
