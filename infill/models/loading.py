"""From a model's name to a loaded model, local or remote."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from engine.checkpoints import architecture, download
from engine.checkpoints.families import family_of, preset_of
from engine.errors import MidfillError
from infill.models.interface import Model
from infill.models.remote.endpoint import endpoint

if TYPE_CHECKING:
    from infill.models.local.network import LoadedNetwork

DEFAULT_MODEL = "auto"
QUICK, BETTER, LARGEST = "smol", "smol-large", "smol-xl"
"""`auto` denoises with the first while someone types, verified by the second, which also denoises what they
wait for. The third stands for the same, with a larger verifier."""
_LARGEST_BYTES = 3_420_000_000
_LARGEST_NEEDS = 7.5e9
"""Of memory in all: 8 GB as sold, which leaves an editor room beside it."""


@dataclass(frozen=True)
class Upgrade:
    model: str
    download_bytes: int


def upgrade(model: str) -> Upgrade | None:
    """A better model to offer to someone who uses `model`, if this machine can carry it."""
    if model not in (DEFAULT_MODEL, QUICK, BETTER) or psutil.virtual_memory().total < _LARGEST_NEEDS:
        return None
    return Upgrade(LARGEST, 0 if download.cached(LARGEST) else _LARGEST_BYTES)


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
    contexts: int = 2,
    progress: download.Progress | None = None,
) -> Model:
    """Downloads it on first use. Raises `MidfillError` if it cannot load."""
    report = progress or (lambda stage, fraction: None)
    if remote := endpoint(model):
        from infill.models.remote.model import RemoteModel

        return RemoteModel(remote, report)
    from engine.backends import devices
    from infill.models.local import self_check
    from infill.models.local.deferred import Deferred
    from infill.models.local.model import LocalModel

    found, contexts = devices.choose(device, threads), max(1, contexts)
    larger = model == LARGEST
    model = resolve(DEFAULT_MODEL if larger else model, adapter)
    quick = _network(QUICK if model == DEFAULT_MODEL else model, adapter, found, contexts, report)

    def load_better() -> "LoadedNetwork":
        try:
            better = _network(BETTER, adapter, found, contexts, report)
        except MidfillError as error:  # an editor goes on with the quick one, and shows this
            loaded.description = f"{description}. {BETTER} could not be loaded: {error}"
            raise
        else:
            loaded.description = description
            return better
        finally:
            report("loading", 1.0)

    filler = Deferred(load_better) if model == DEFAULT_MODEL else None
    verifier, description = filler, quick.description
    if larger:
        largest = _network(LARGEST, "none", found, 1, report)
        if largest.vocabulary.pieces != quick.vocabulary.pieces:
            raise MidfillError(f"{LARGEST} cannot verify {model}, which has another vocabulary")
        verifier, description = Deferred.of(largest), f"{description}; {LARGEST} verifies"
    elif filler:
        description += f"; {BETTER} verifies, and answers invoked requests"
    loaded = LocalModel(quick, description, filler, verifier)
    if quick.untried:
        self_check.check(loaded)
    return loaded


def _network(
    model: str, adapter: str, device: str, contexts: int, progress: download.Progress
) -> "LoadedNetwork":
    from engine.backends import devices
    from infill.models.local.network import LoadedNetwork

    def admit(name: str, config: dict[str, Any]) -> None:
        """Whatever can be refused is refused before the weights are downloaded."""
        preset = preset_of(model.partition("=")[0])
        family = family_of(name, config, preset)
        if adapter == "auto" and not preset and family.causal:
            raise MidfillError(
                f"{name} is an autoregressive model, which cannot fill masks until `midfill train` has "
                "made an adapter for it; --adapter none runs it left to right"
            )
        if not family.causal:
            devices.require_torch(name)
        architecture.shape(name, family.layers, config)
        devices.require_room(device, name, config)

    checkpoint = download.fetch(model, progress, admit)
    progress("loading", None)
    return LoadedNetwork(checkpoint, adapter, device, contexts)
