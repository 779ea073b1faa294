"""A checkpoint's tensors as numpy arrays. The safetensors library gives bf16 only to torch."""

import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError

_STORED_AS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Tensors:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        files = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in checkpoint.weights
        ]
        self.identity = files, checkpoint.config, checkpoint.family.layers
        """Changes when the weights may have."""

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def read(self, key: str) -> NDArray[np.float32]:
        """A copy: the pages of a file that stayed mapped would count as our memory."""
        name = self._checkpoint.name
        if key not in self:
            raise MidfillError(f"{name} is not a {self._checkpoint.family.layers} language model: no {key}")
        path, start, entry = self._entries[key]
        if (kind := entry["dtype"]) not in _STORED_AS:
            raise MidfillError(f"{name} stores {key} as {kind}; Midfill needs weights that are not quantized")
        offset, shape = start + entry["data_offsets"][0], entry["shape"]
        values = np.fromfile(path, _STORED_AS[kind], math.prod(shape), offset=offset).reshape(shape)
        if kind == "BF16":  # the upper half of an fp32
            return np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.astype(np.float32, copy=False)

    def stacked(self, names: str, part: str = "weight") -> NDArray[np.float32]:
        """For names joined by `+`, as in `Names`."""
        pieces = [self.read(f"{name}.{part}") for name in names.split("+")]
        return np.concatenate(pieces) if pieces[1:] else pieces[0]

    @cached_property
    def _entries(self) -> dict[str, tuple[Path, int, dict[str, Any]]]:
        """Each tensor's file, where the file's data starts, and the tensor's entry in its header."""
        entries: dict[str, tuple[Path, int, dict[str, Any]]] = {}
        for path in self._checkpoint.weights:
            with path.open("rb") as file:
                header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
                entries |= {key: (path, file.tell(), entry) for key, entry in header.items()}
        return entries
