"""From a checkpoint of a bidirectional family to the quickest backend that its device has."""

from engine.backends import devices
from engine.backends.interface import Backend
from engine.backends.native import modernbert, team
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError


def load_backend(
    checkpoint: Checkpoint, adapter: Adapter | None, end: int, device: str, *, plain: bool = False
) -> tuple[Backend, str]:
    """Also says, for people to read, how it runs. `plain` chooses the reference: fp32, and no cache."""
    if adapter and checkpoint.family.layers != "modernbert":
        raise MidfillError(f"the adapter is for ModernBERT, which {checkpoint.name} is not")
    threads = f"{team.threads()} thread{'s' * (team.threads() > 1)}"
    if device == "cpu" and not plain and modernbert.fits(checkpoint):
        return modernbert.NativeModernBert(checkpoint, adapter, end), f"cpu, int8, {threads}"

    devices.require_torch(checkpoint.name)
    from engine.backends.pytorch.devices import set_up
    from engine.backends.pytorch.loading import Loader
    from engine.backends.pytorch.padded import for_gpu
    from engine.backends.pytorch.uncached import Uncached

    loader = Loader(checkpoint, set_up(device), "fp32" if plain else None)
    network = loader.network(adapter, end)
    return Uncached(network) if plain else network if device == "cpu" else for_gpu(
        network
    ), loader.description
