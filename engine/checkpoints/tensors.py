"""A checkpoint's tensors as numpy arrays. The safetensors library gives bf16 only to torch."""

import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.checkpoints import architecture
from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError

_STORED_AS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Weights:
    """In fp32. Names joined by `+` give their tensors stacked, as in `TensorNames`."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        files = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in checkpoint.weights
        ]
        self.identity = files, checkpoint.config, checkpoint.family.layers
        """Changes when the weights may have."""
        self.names = architecture.names(checkpoint.family.layers, checkpoint.config)

    @cached_property
    def shape(self) -> architecture.Shape:
        return architecture.shape(
            self._checkpoint.name, self._checkpoint.family.layers, self._checkpoint.config
        )

    @property
    def matrices(self) -> list[str]:
        """The names of the layers' matrices, in order."""
        return self._in_each_layer(*(getattr(self.names, key) for key in architecture.PRODUCTS))

    @property
    def norms(self) -> list[str]:
        names = self.names
        found = [
            *self._in_each_layer(names.attention_norm, names.mlp_norm, *names.head_norms),
            names.final_norm,
        ]
        # ModernBERT's first layer has no norm of its own before attention, since the embedding has one.
        return (
            found if self.shape.llama else [architecture.EMBEDDING_NORM, *found[1:], architecture.HEAD_NORM]
        )

    def weight(self, name: str, part: str = "weight") -> NDArray[np.float32]:
        pieces = [self.read(f"{each}.{part}") for each in name.split("+")]
        return np.concatenate(pieces) if pieces[1:] else pieces[0]

    def bias(self, name: str) -> NDArray[np.float32] | None:
        return self.weight(name, "bias") if f"{name.partition('+')[0]}.bias" in self._entries else None

    def read(self, key: str) -> NDArray[np.float32]:
        """A copy: the pages of a file that stayed mapped would count as our memory."""
        name = self._checkpoint.name
        if key not in self._entries:
            raise MidfillError(f"{name} is not a {self._checkpoint.family.layers} language model: no {key}")
        path, start, entry = self._entries[key]
        if (kind := entry["dtype"]) not in _STORED_AS:
            raise MidfillError(f"{name} stores {key} as {kind}; Midfill needs weights that are not quantized")
        offset, shape = start + entry["data_offsets"][0], entry["shape"]
        values = np.fromfile(path, _STORED_AS[kind], math.prod(shape), offset=offset).reshape(shape)
        if kind == "BF16":  # the upper half of an fp32
            return np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.astype(np.float32, copy=False)

    def _in_each_layer(self, *names: str) -> list[str]:
        return [name.format(depth) for depth in range(len(self.shape.local)) for name in names]

    @cached_property
    def _entries(self) -> dict[str, tuple[Path, int, dict[str, Any]]]:
        """Each tensor's file, where the file's data starts, and the tensor's entry in its header."""
        entries: dict[str, tuple[Path, int, dict[str, Any]]] = {}
        for path in self._checkpoint.weights:
            with path.open("rb") as file:
                header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
                entries |= {key: (path, file.tell(), entry) for key, entry in header.items()}
        return entries
