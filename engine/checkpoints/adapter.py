"""The adapter: low-rank updates that teach a model to denoise spans, and their file format."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from engine.checkpoints.atomic import atomic_write
from engine.checkpoints.download import Checkpoint
from engine.checkpoints.families import PRESETS
from engine.decoding.bidirectional import layout as bidirectional
from engine.decoding.causal import layout as causal
from engine.decoding.causal import markov_head
from engine.errors import MidfillError

AdapterTensor = NDArray[np.floating[Any]]
FORMAT_VERSION = 2
"""Of a new adapter for ModernBERT."""
CAUSAL_FORMAT = 4
_NEEDED = {
    **dict.fromkeys(bidirectional.BY_FORMAT, ("end.weight", "end.bias")),
    3: ("masks",),
    4: ("masks", "markov.centre", *markov_head.TENSORS),
}
"""The tensors that each format has beside the updates."""
Fitted = dict[str, dict[str, list[float]]]
SHIPPED = Path(__file__).parents[1] / "adapters"


@dataclass(frozen=True)
class Adapter:
    """`tensors` holds NAME.a [rank, inputs] and NAME.b [outputs, rank] for each of the model's matrices.

    For ModernBERT, `end.weight` [width] and `end.bias` [1] replace the output row of the end token. For a
    causal model, `masks` [masks, width] are the embeddings of a block's masks; the first half of each
    update's ranks acts on rows of text, and the second on blocks; `markov.*` is the `MarkovHead`.
    """

    tensors: dict[str, AdapterTensor]
    base: str
    revision: str | None
    notes: dict[str, Any] = field(default_factory=dict)
    """How it was trained. Nothing depends on it."""
    version: int = FORMAT_VERSION
    fitted: Fitted = field(default_factory=dict)
    """For each small model around a causal one, such as the calibration: its features' weights, by name."""

    @property
    def rank(self) -> int:
        """Of a causal model's update, for one kind of row."""
        return next(len(a) for name, a in self.tensors.items() if name.endswith(".a")) // 2

    @property
    def causal(self) -> bool:
        return self.version in causal.BY_FORMAT

    @property
    def digest(self) -> str:
        found = hashlib.sha256()
        for name in sorted(self.tensors):
            found.update(self.tensors[name].tobytes())
        return found.hexdigest()

    def factors(self, name: str, shape: tuple[int, ...]) -> tuple[AdapterTensor, AdapterTensor]:
        """`a` and `b` in fp32, for the model's matrix of this name and shape."""
        a, b = self.tensors.get(f"{name}.a"), self.tensors.get(f"{name}.b")
        if a is None or b is None or (len(b), a.shape[1]) != shape:
            raise MidfillError(f"the adapter was made for {self.base}, and does not fit this model's {name}")
        return a.astype(np.float32), b.astype(np.float32)

    def write(self, path: Path) -> None:
        about = {"version": self.version, "base": self.base, "revision": self.revision, "notes": self.notes}
        about |= {"fitted": self.fitted} if self.fitted else {}
        tensors = {name: np.ascontiguousarray(tensor, np.float16) for name, tensor in self.tensors.items()}
        with atomic_write(path) as draft:
            draft.write_bytes(save(tensors, {"midfill": json.dumps(about)}))


def read(path: Path) -> Adapter:
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads((file.metadata() or {})["midfill"])
            tensors = {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118
        if about["version"] > CAUSAL_FORMAT:
            raise MidfillError(
                f"the adapter {path} has format {about['version']}, which needs a newer Midfill"
            )
        if not tensors.keys() >= {*_NEEDED[about["version"]]}:
            raise ValueError(path)
        fitted = {
            part: {k: [*map(float, v)] for k, v in dict(each).items()}
            for part, each in dict(about.get("fitted", {})).items()
        }
        return Adapter(tensors, about["base"], about["revision"], about["notes"], about["version"], fitted)
    except FileNotFoundError:
        raise MidfillError(f"no such adapter: {path} (give a file, auto or none)") from None
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise MidfillError(f"{path} is not a Midfill adapter, or is damaged") from error


def choose(name: str, checkpoint: Checkpoint) -> Adapter | None:
    """`auto` is the shipped adapter for this very checkpoint, if there is one."""
    if name == "none":
        return None
    if name == "auto":
        named = (
            name for name, each in PRESETS.items() if each.revision and each.revision == checkpoint.revision
        )
        paths = (
            SHIPPED / f"{name}.safetensors" for name in named if name != "smol-xl"
        )  # which only verifies
        return next(map(read, paths), None)
    adapter = read(Path(name).expanduser())
    if adapter.revision and checkpoint.revision and adapter.revision != checkpoint.revision:
        raise MidfillError(
            f"the adapter {name} was made for {adapter.base} at {adapter.revision[:8]}, "
            f"not for {checkpoint.name} at {checkpoint.revision[:8]}"
        )
    if adapter.causal != checkpoint.family.causal:
        raise MidfillError(
            f"the adapter {name} was made for {adapter.base}, and does not fit {checkpoint.name}"
        )
    return adapter
