"""From a model's name to a loaded model, local or remote."""

from pathlib import Path
from typing import Any

from engine.checkpoints import download
from engine.checkpoints.families import family_of, preset_of
from engine.errors import MidfillError
from infill.models.interface import Model
from infill.models.pair import Pair
from infill.models.remote.endpoint import endpoint

DEFAULT_MODEL = "auto"
QUICK, BETTER = "smol", "smol-large"
"""What `auto` stands for: one while typing, and one for requests that someone waits for."""


def resolve(model: str, adapter: str) -> str:
    """With an adapter's file, `auto` is the model that it was trained for."""
    if model != DEFAULT_MODEL or adapter in ("auto", "none"):
        return model
    from engine.checkpoints.adapter import read

    return read(Path(adapter).expanduser()).base


def load_model(
    model: str = DEFAULT_MODEL,
    *,
    adapter: str = "auto",
    device: str = "auto",
    threads: int = 0,
    seed: int = 0,
    contexts: int = 2,
    progress: download.Progress | None = None,
) -> Model:
    """Downloads it on first use. Raises `MidfillError` if it cannot load. `seed` changes no completion."""
    report = progress or (lambda stage, fraction: None)
    if remote := endpoint(model):
        from infill.models.remote.model import RemoteModel

        return RemoteModel(remote)
    from engine.backends import devices

    model, found = resolve(model, adapter), devices.choose(device, threads)
    if model != DEFAULT_MODEL:
        return _local(model, adapter, found, max(1, contexts), report)

    def load_better() -> Model:
        try:
            return _local(BETTER, adapter, found, 1, report)
        finally:
            report("loading", 1.0)

    return Pair(_local(QUICK, adapter, found, max(1, contexts), report), load_better, BETTER)


def _local(model: str, adapter: str, device: str, contexts: int, progress: download.Progress) -> Model:
    from engine.backends import devices

    def admit(name: str, config: dict[str, Any]) -> None:
        preset = preset_of(model.partition("=")[0])
        if adapter == "auto" and not preset and family_of(name, config, None).causal:
            raise MidfillError(
                f"{name} is an autoregressive model, which cannot fill masks until `midfill train` has "
                "made an adapter for it; --adapter none runs it left to right"
            )
        devices.require_room(device, name, config)

    checkpoint = download.fetch(model, progress, admit)
    progress("loading", None)
    if checkpoint.family.causal:
        from infill.models.causal.model import CausalModel

        return CausalModel(checkpoint, adapter, device, contexts=contexts)
    from infill.models.local.model import LocalModel

    return LocalModel(checkpoint, adapter, device, contexts=contexts)
