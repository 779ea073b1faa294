"""A causal backbone, and the last few contexts that it has read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from engine.backends.causal import Role
from engine.backends.causal_loading import CausalWeights
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.download import Checkpoint
from engine.decoding.causal import layout, markov_head
from engine.decoding.causal.context import CachedContext, CausalNetwork, Plan
from infill.models.local.causal import diff, prompt
from infill.models.local.causal.contexts import CausalReading, fresh
from infill.models.local.config import DecodingConfig
from infill.models.local.gap import Gap
from infill.models.local.reading import Purpose
from infill.models.local.vocabulary import Vocabulary
from infill.request import Effort

_SPARE_ROWS = 512
"""Of the canvas, for the cursor's line, for masks and for ranking."""


class CausalReader:
    """A `Reader`. With no adapter it is the plain backbone, left to right: no masks, and no code below."""

    ends_spans, judged_tokens = False, 16

    def __init__(
        self,
        checkpoint: Checkpoint,
        adapter: Adapter | None,
        vocabulary: Vocabulary,
        device: str,
        contexts: int,
    ) -> None:
        self.backend = CausalWeights(checkpoint, prompt.sample(vocabulary)).backend(device, adapter)
        self.description, self._contexts = self.backend.description, contexts
        tensors = adapter.tensors if adapter else {}
        has_head = markov_head.TENSORS[0] in tensors
        head = markov_head.MarkovHead(tensors, self.backend.embedding) if has_head else None
        self._network = CausalNetwork(self.backend, head)
        self._layout = layout.BY_FORMAT[adapter.version] if adapter else layout.BACKBONE
        self.masks = len(tensors.get("masks", ()))
        self._idle: dict[Purpose, list[CausalReading]] = {}
        """One that is in use is not lent to another request."""
        self._for_diffs: list[CachedContext] = []

    def suited(self, config: DecodingConfig, gap: Gap, effort: Effort) -> DecodingConfig:
        unmask_threshold = config.unmask_threshold if self._layout.partly_unmasked else 1.0
        return replace(config, masks=min(config.masks, self.masks), unmask_threshold=unmask_threshold)

    @contextmanager
    def lend(
        self, gap: Gap, config: DecodingConfig, purpose: Purpose, *, stale: bool
    ) -> Iterator[CausalReading]:
        own = self._layout_for(purpose)
        role = Role.TEXT if own is self._layout else Role.PLAIN
        tokens = config.verifier_tokens if purpose == "verifying" else config.context_tokens
        regions, share = dict(own.regions(tokens)), int(tokens * own.shares["above"])
        if not config.below:
            regions["below"] = range(0)
        rows, idle = _SPARE_ROWS + config.width * config.max_tokens, self._idle.setdefault(purpose, [])
        kept = 1 if purpose == "verifying" else self._contexts  # a verifier's is large, and soon read again
        fitting = [
            each for each in idle if each.cached.regions == regions and each.cached.canvas_rows >= rows
        ]
        reading = next((each for each in reversed(fitting) if stale and each.follow(gap)), None)
        if not reading:
            above, plan = self._fresh(gap, regions, share, short=stale)
            nearest = min((each.cached for each in fitting), key=lambda each: each.lacks(plan), default=None)
            # A new cache takes memory only as it fills, where an old one keeps all that it ever took.
            if not nearest or nearest.lacks(plan) > 0.8 * sum(map(len, plan.values())):
                del idle[: max(0, len(idle) + 1 - kept)]
                nearest = CachedContext(self._network, regions, rows, role)
            reading = self._reading(nearest, gap, share, above, stale=stale)
            nearest.adopt(plan)
        del fitting  # or it would keep a dropped context alive
        if stale:
            reading.cached.tree.keep([gap.lead], and_beyond=True)
        else:
            reading.cached.forget_canvas()
        idle[:] = [each for each in idle if each.cached is not reading.cached]
        for other in idle:  # its rows are large, and only of use to the next key on its line
            other.cached.forget_canvas()
        try:
            yield reading
        finally:
            idle[:] = [*idle, reading][-kept:]

    @contextmanager
    def lend_for_a_diff(self, above: list[int], below: list[int]) -> Iterator[CachedContext]:
        """A context of its own, which keeps what `above` shares with the last one."""
        regions, rows = self._layout.regions(diff.CONTEXT_TOKENS), _SPARE_ROWS + 2 * diff.MOST_TOKENS
        idle = self._for_diffs
        cached = idle.pop() if idle else CachedContext(self._network, regions, rows, Role.TEXT)
        cached.adopt({"below": below[: len(regions["below"])], "above": above})
        cached.forget_canvas()
        try:
            yield cached
        finally:
            idle[:] = [cached]

    def _layout_for(self, purpose: Purpose) -> layout.CausalLayout:
        return layout.ONE_SEGMENT if purpose == "verifying" else self._layout

    def _fresh(self, gap: Gap, regions: layout.Regions, share: int, *, short: bool) -> tuple[str, Plan]:
        return fresh(gap, regions, share, short=short)

    def _reading(
        self, cached: CachedContext, gap: Gap, share: int, above: str, *, stale: bool
    ) -> CausalReading:
        return CausalReading(cached, gap, share, stale, above, "", above == gap.above)
