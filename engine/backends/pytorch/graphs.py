"""CUDA graphs: a small pass takes longer to launch than to run, and a graph is one launch."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

import torch
from torch import Tensor

Forward = Callable[[], tuple[Tensor, ...]]
GraphRecorder = Callable[[Forward], Forward]


def padded_rows(count: int) -> int:
    """A graph has fixed shapes, so passes are padded to a few sizes."""
    return max(8, 1 << (count - 1).bit_length())


class Graphs:
    def __init__(self, device: torch.device, most: int, record: GraphRecorder | None = None) -> None:
        self.record = record or (partial(_record_on_cuda, device) if device.type == "cuda" else None)
        """None on other devices, and once a recording has gone wrong."""
        self._most = most
        self._graphs: dict[Hashable, tuple[Forward, list[Tensor]]] = {}
        """By the inputs' shapes: the replay, and the tensors that it reads."""
        self._inputs = WeakValueDictionary[Hashable, Tensor]()
        """Graphs share those that have the same shape at the same place."""

    def run(self, forward: Callable[..., tuple[Tensor, ...]], *inputs: Tensor) -> tuple[Tensor, ...]:
        """`forward(*inputs)`, which is always the same function. The next call may overwrite the outputs."""
        if not self.record:
            return forward(*inputs)
        fixed = [self._fixed(at, each) for at, each in enumerate(inputs)]
        if (key := tuple(each.shape for each in inputs)) in self._graphs:
            return self._graphs[key][0]()
        plain = partial(forward, *fixed)
        expected = plain()
        # A graph is used only if it gives what the plain launches gave.
        with suppress(RuntimeError):
            replay = self.record(plain)
            if (replay()[0] - expected[0]).norm() <= 0.01 * expected[0].norm():
                self._graphs[key] = replay, fixed
        if key not in self._graphs:
            self.record = None
        if len(self._graphs) > self._most:
            del self._graphs[next(iter(self._graphs))]
        return expected

    def _fixed(self, at: int, given: Tensor) -> Tensor:
        if (fixed := self._inputs.get((at, given.shape))) is None:
            fixed = self._inputs[at, given.shape] = torch.empty_like(given)
        return fixed.copy_(given)


def _record_on_cuda(device: torch.device, forward: Forward) -> Forward:
    with torch.cuda.device(device):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.Stream(), capture_error_mode="thread_local"):
            outputs = forward()

    def replay() -> tuple[Tensor, ...]:
        graph.replay()
        return outputs

    return replay
