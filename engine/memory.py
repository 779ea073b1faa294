"""Gives freed memory back to the system. Does not import torch."""

import ctypes
import gc
import sys


def release_memory() -> None:
    """Loading churns through hundreds of megabytes, which glibc would otherwise keep."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
