"""Runs the network for decoders. Those that wait at the same time share a pass.

A decoder is a generator, which yields just before it needs a pass. Whoever drives several of them in turn
gets batching, with no threads: the first to go on runs one pass for all that are waiting.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

import numpy as np
import torch

from engine.backends.native import fused
from engine.backends.pytorch.attention import Hole
from engine.backends.pytorch.network import Network
from engine.backends.pytorch.padded import Padded, cuda_graph
from engine.decoding.layout import Rows
from engine.decoding.span import Probabilities
from engine.errors import Stopped
from engine.steps import Steps


@dataclass(eq=False)
class _Job:
    rows: Rows
    wanted: list[int]
    result: list[Probabilities] = field(default_factory=list)


class Passes:
    """In the quickest form that the network's device has."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.forward = fused.Fused(network) if fused.fits(network) else network
        self._waiting: list[_Job] = []
        device = network.device
        record = partial(cuda_graph, device) if device.type == "cuda" else None
        self._canvases = self.forward.run if device.type == "cpu" else Padded(network, record).run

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
            with torch.inference_mode():
                self._run(jobs)
        return job.result[0]

    def _run(self, jobs: Sequence[_Job]) -> None:
        states, computed = self._canvases([job.rows.canvas() for job in jobs])
        firsts = accumulate((len(job.rows) for job in jobs), initial=0)
        wanted = [[first + row for row in job.wanted] for job, first in zip(jobs, firsts, strict=False)]
        probabilities = self.forward.probabilities(states, wanted)
        parts = np.split(probabilities, [*accumulate(map(len, wanted))][:-1])
        for job, kept, part in zip(jobs, computed, parts, strict=True):
            job.rows.advance(kept)
            job.result.append(part)


class Encoding:
    """A context on its way through the layers. What is done is kept when it is stopped, or someone who types
    quickly would never let it finish."""

    def __init__(self, passes: Passes, tokens: Sequence[int], start: int, stop: int) -> None:
        self._hole = Hole(passes.network.room(len(tokens)), start, stop)
        self._begin = partial(passes.forward.encoding, tokens, self._hole.context)
        self._steps: Iterator[object] = iter(())
        self._layers = 0

    @property
    def done(self) -> bool:
        return self._layers == len(self._hole.context)

    @torch.inference_mode()
    def finish(self, stop: Callable[[], bool] = bool) -> Hole:
        while not self.done:
            if stop():
                raise Stopped
            # Taken out while it runs, so that after an error or Ctrl-C it starts anew.
            steps, layers = self._steps if self._layers else self._begin(), self._layers
            self._layers = 0
            next(steps)
            self._steps, self._layers = steps, layers + 1
        self._steps = iter(())  # frees the last layer's states
        return self._hole


class PlainPasses(Passes):
    """The reference that the tuned path is timed against: every pass computes the whole sequence, and all its
    logits, and keeps nothing. Give it a full-precision network."""

    def __init__(self, network: Network, tokens: Sequence[int], start: int, stop: int) -> None:
        super().__init__(network)
        self._tokens = tokens
        self.hole = Hole(network.room(len(tokens)), start, stop)

    def _run(self, jobs: Sequence[_Job]) -> None:
        (job,), network = jobs, self.network
        *_, around = network.encoding(self._tokens, self.hole.context)
        states, _ = network.run([job.rows.canvas()])
        job.rows.clear()
        logits = network.logits(network.features(torch.cat([states, around])))
        job.result.append(logits[job.wanted].softmax(1).cpu().numpy())
