"""Where a model runs: the device, its precision, its threads, and whether there is room."""

import os
from typing import Any, Literal

import psutil
import torch

from engine.backends.native import team
from engine.backends.pytorch.linear import has_int8
from engine.checkpoints import architecture
from engine.errors import MidfillError

Device = torch.device
Precision = Literal["int8", "bf16", "fp32"]
_BYTES = {"int8": 1, "bf16": 2, "fp32": 4}


def prepare(name: str, threads: int, seed: int) -> torch.device:
    """Set torch up for this process, and find the device."""
    torch.set_num_threads(threads or _default_threads())
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # attention weights underflow, and denormals are slow
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        if device.type not in ("cpu", "cuda", "mps"):
            raise RuntimeError(name)
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise MidfillError(f"the device {name!r} is not available; try auto, cpu, cuda or mps") from error
    return device


def _default_threads() -> int:
    """A pass is bound by memory, not by cores, and the editor needs some too."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return min(cores, max(2, cores // 2), 6)


def fastest_precision(device: torch.device) -> Precision:
    """Half precision is bf16: these models have activations too large for fp16."""
    if device.type == "cpu":
        return "int8" if team.library() or has_int8() else "fp32"
    try:
        square = torch.ones(8, 8, dtype=torch.bfloat16, device=device)
        return "bf16" if float((square @ square)[0, 0]) == 8 else "fp32"
    except (RuntimeError, TypeError):
        return "fp32"


def require_room(device: torch.device, name: str, config: dict[str, Any]) -> None:
    """Refuses weights that could not fit even if nothing else were running."""
    precision = fastest_precision(device)
    layers, embedding = architecture.parameters(config)
    # The embedding is there twice, as input and as output, and a third time in fp32 while it is converted.
    needed = (layers + embedding) * _BYTES[precision] + embedding * (2 if device.type == "cuda" else 6)
    room = torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else psutil.virtual_memory().total
    if needed > 0.9 * room:
        raise MidfillError(
            f"{name} needs about {needed / 1e9:.1f} GB in {precision}, and {device} has {room / 1e9:.1f} GB; "
            "choose a smaller model, or a server (`midfill serve`) on a larger machine"
        )
