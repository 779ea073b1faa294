"""A GPU with real CUDA graphs where there is one, and else the CPU with a stand-in for them."""

import torch


def _record(forward):
    """Like a graph, it reads the same inputs and overwrites the same outputs each time."""
    outputs = forward()
    return lambda: tuple(old.copy_(new) for old, new in zip(outputs, forward(), strict=True))


DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
RECORD = None if DEVICE.type == "cuda" else _record
