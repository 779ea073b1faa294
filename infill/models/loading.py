"""From a model's name to a loaded model, local or remote."""

from functools import partial

from engine.checkpoints import download
from infill.models.interface import Model
from infill.models.remote.endpoint import endpoint

DEFAULT_MODEL = "base"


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
    """Downloads it on first use. Raises `MidfillError` if it cannot be loaded."""
    progress = progress or (lambda stage, fraction: None)
    if remote := endpoint(model):
        from infill.models.remote.model import RemoteModel

        return RemoteModel(remote)
    from engine.backends.pytorch import devices  # imports torch, which takes seconds
    from infill.models.local.model import LocalModel

    found = devices.prepare(device, threads, seed)
    checkpoint = download.fetch(model, progress, partial(devices.require_room, found))
    progress("loading", None)
    return LocalModel(checkpoint, adapter, found, contexts=max(1, contexts))
