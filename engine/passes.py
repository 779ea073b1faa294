"""Runs the network for decoders. Those that wait at the same time share a pass.

A decoder is a generator, which yields just before it needs a pass. Whoever drives several of them in turn
gets batching, with no threads: the first to go on runs one pass for all that are waiting.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch

from engine.attention import Hole, KeysValues
from engine.errors import Stopped
from engine.layout import PLACEHOLDERS, Rows
from engine.network import Network
from engine.padded import Padded, cuda_graph
from engine.span import Probabilities
from engine.steps import Steps


class Encoding:
    """A context on its way through the layers. What is done is kept when it is stopped, or someone who types
    quickly would never let it finish."""

    def __init__(self, network: Network, tokens: Sequence[int], start: int) -> None:
        self._hole, self._depth = Hole([], start, start + PLACEHOLDERS), len(network.context_layers)
        self._begin = partial(network.encoding, tokens, self._hole.context)
        self._steps = self._begin()

    @property
    def done(self) -> bool:
        return len(self._hole.context) == self._depth

    @torch.inference_mode()
    def finish(self, stop: Callable[[], bool]) -> Hole:
        while not self.done:
            if stop():
                raise Stopped
            if next(self._steps, None) is None:  # an error or Ctrl-C ended the last try
                self._hole.context.clear()
                self._steps = self._begin()
        self._steps = iter(())  # frees the last layer's states
        return self._hole


@dataclass(eq=False)
class _Job:
    rows: Rows
    wanted: list[int]
    result: list[Probabilities] = field(default_factory=list)


class Passes:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.count = 0
        self._waiting: list[_Job] = []
        device = network.device
        record = partial(cuda_graph, device) if device.type == "cuda" else None
        self._canvases = network.run if device.type == "cpu" else Padded(network, record).run

    def predict(self, rows: Rows, wanted: list[int]) -> Steps[Probabilities]:
        """The probabilities [len(wanted), vocabulary] at those rows. Readies `rows` for the next pass."""
        job = _Job(rows, wanted)
        self._waiting.append(job)
        try:
            yield
        finally:
            self._waiting = [other for other in self._waiting if other is not job]
        if not job.result:
            # Should this pass fail, each of the others tries by itself.
            jobs, self._waiting = [job, *self._waiting], []
            self.count += 1
            with torch.inference_mode():
                self._run(jobs)
        return job.result[0]

    def _run(self, jobs: Sequence[_Job]) -> None:
        network = self.network
        states, computed = self._canvases([job.rows.canvas() for job in jobs])
        own = states.split([len(job.rows) for job in jobs])
        # Each by itself: an fp32 product rounds differently for another number of rows.
        features = [network.features(part[job.wanted]) for job, part in zip(jobs, own, strict=True)]
        probabilities = network.logits(torch.cat(features)).softmax(1).cpu().split([*map(len, features)])
        for job, kept, part in zip(jobs, computed, probabilities, strict=True):
            job.rows.advance(kept)
            job.result.append(part.numpy())


class PlainPasses(Passes):
    """The reference that the tuned path is timed against: every pass computes the whole sequence, and all its
    logits, and keeps nothing. Give it a full-precision network."""

    def __init__(self, network: Network, tokens: Sequence[int], start: int) -> None:
        super().__init__(network)
        self._tokens = tokens
        self._context: KeysValues = []
        self.hole = Hole(self._context, start, start + PLACEHOLDERS)

    def _run(self, jobs: Sequence[_Job]) -> None:
        (job,), network = jobs, self.network
        around, self._context[:] = network.whole(self._tokens)
        states, _ = network.run([job.rows.canvas()])
        job.rows.clear()
        logits = network.logits(network.features(torch.cat([states, around])))
        job.result.append(logits[job.wanted].softmax(1).cpu().numpy())
