"""From a causal checkpoint to the quickest backend that its device has. Imports torch only if need be."""

from collections.abc import Sequence
from functools import cached_property

from engine.backends import devices
from engine.backends.causal import CausalBackend
from engine.backends.native import llama, llama_weights
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.converted import Converted
from engine.checkpoints.download import Checkpoint
from engine.checkpoints.tensors import Weights


class CausalWeights(Weights):
    def __init__(self, checkpoint: Checkpoint, sample: Sequence[int]) -> None:
        """`sample` is the model's first token, and then some ordinary code."""
        super().__init__(checkpoint)
        self._sample = sample

    @cached_property
    def converted(self) -> llama.Parts:
        """For the kernel."""
        cache = Converted((self.identity, llama_weights.VERSION, list(self._sample)))
        return cache.arrays("llama", lambda: llama_weights.convert(self, self._sample))

    def backend(self, device: str, adapter: Adapter | None, *, reference: bool = False) -> CausalBackend:
        """The `reference` is torch in fp32."""
        if device == "cpu" and not reference and llama.fits(self.shape, self._checkpoint.config):
            return llama.NativeLlama(self.shape, self.names, self.converted, adapter)
        devices.require_torch(self._checkpoint.name)
        import torch

        from engine.backends.pytorch.devices import fastest_precision, set_up
        from engine.backends.pytorch.llama import TorchLlama
        from engine.backends.pytorch.stack import Stack

        found = set_up(device)
        half = not reference and fastest_precision(found) == "bf16"
        stack = Stack.load(self, found, torch.bfloat16 if half else torch.float32)
        slower = " without the kernel" * (device == "cpu" and not reference)
        return TorchLlama(stack, adapter, self._sample[0], f"{found}, {'bf16' if half else 'fp32'}{slower}")
