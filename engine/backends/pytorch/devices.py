"""What torch can do on a device."""

from typing import Literal

import torch

from engine.backends.native import team

Precision = Literal["int8", "bf16", "fp32"]


def set_up(device: str) -> torch.device:
    """For a device that `engine.backends.devices.choose` gave."""
    torch.set_num_threads(team.threads())
    torch.set_flush_denormal(True)  # attention weights underflow, and denormals are slow
    return torch.device(device)


def works(name: str) -> bool:
    """It has to compute something: torch finds cards for which its build has no code."""
    try:
        return float(torch.ones(2, device=name).sum()) == 2
    except (RuntimeError, AssertionError, ImportError):
        return False


def own_memory(device: torch.device) -> int | None:
    """In bytes; None if it uses the machine's."""
    return torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else None


def fastest_precision(device: torch.device) -> Precision:
    """Half precision is bf16: these models have activations too large for fp16."""
    if device.type == "cpu":
        return "int8" if team.library() else "fp32"
    try:
        square = torch.ones(8, 8, dtype=torch.bfloat16, device=device)
        return "bf16" if float((square @ square)[0, 0]) == 8 else "fp32"
    except (RuntimeError, TypeError):
        return "fp32"
