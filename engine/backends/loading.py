"""From a checkpoint of a bidirectional family to its backend, which is torch."""

from engine.backends import devices
from engine.backends.interface import Backend
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError


def load_backend(
    checkpoint: Checkpoint, adapter: Adapter | None, end: int, device: str
) -> tuple[Backend, str]:
    """Also says, for people to read, how it runs."""
    if adapter and checkpoint.family.layers != "modernbert":
        raise MidfillError(f"the adapter is for ModernBERT, which {checkpoint.name} is not")
    devices.require_torch(checkpoint.name)
    from engine.backends.pytorch.devices import set_up
    from engine.backends.pytorch.loading import Loader
    from engine.backends.pytorch.padded import Padded

    loader = Loader(checkpoint, set_up(device))
    network = loader.network(adapter, end)
    return network if device == "cpu" else Padded(network), loader.description
