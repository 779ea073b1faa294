"""A bidirectional checkpoint on this machine, behind the text-level interface."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.backends import memory
from engine.backends.loading import load_backend
from engine.checkpoints import adapter
from engine.checkpoints.download import Checkpoint
from engine.decoding.layout import MODERNBERT, OTHER_FAMILIES, Rows
from engine.decoding.passes import Passes
from engine.steps import Steps
from infill.models.context import Context
from infill.models.interface import Control, Likelihood, Proposal
from infill.models.local.canonical import canonical_context
from infill.models.local.config import DecodingConfig
from infill.models.local.copying.matching import Matching
from infill.models.local.effort import configure
from infill.models.local.encodings import Encodings
from infill.models.local.judging import likelihoods
from infill.models.local.search import in_time, search
from infill.models.local.slot import Slot
from infill.models.local.vocabulary import Vocabulary


class LocalModel:
    @memory.loading()
    def __init__(
        self,
        checkpoint: Checkpoint,
        adapter_name: str,
        device: object,
        *,
        contexts: int = 2,
        plain: bool = False,
    ) -> None:
        """`plain` chooses the reference path: full precision, and no cache."""
        chosen = adapter.choose(adapter_name, checkpoint)
        self.vocabulary = vocabulary = Vocabulary(checkpoint)
        backend, runs_on = load_backend(checkpoint, chosen, vocabulary.end, str(device), plain=plain)
        self.passes, self.matching = Passes(backend), Matching(vocabulary)
        bare = MODERNBERT if checkpoint.family.layers == "modernbert" else OTHER_FAMILIES
        self.layout = chosen.layout if chosen else bare
        self.adjust: Callable[[DecodingConfig], DecodingConfig] = lambda config: config
        """Has the last word on each request's config. An ablation switches a part off with it."""
        self._adapted, self._elastic = chosen is not None, vocabulary.special.expand is not None
        self._encodings = Encodings(self.passes, vocabulary, self.layout, contexts)
        named = (
            "no" if chosen is None else "the shipped" if adapter_name == "auto" else Path(adapter_name).name
        )
        self.description = f"{checkpoint.name}, {named} adapter, {runs_on}"

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        yield
        yield from self.read(context, replace(control, stale=False))
        return True

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        if not (read := (yield from self.read(context, control))):
            return Proposal([], 0)
        return (yield from search(self.passes, *read))

    def judge(self, context: Context, control: Control, fills: Sequence[str]) -> Steps[list[Likelihood]]:
        # An elastic model predicts only in a hole of the span's own size.
        if not fills or self._elastic or not (read := (yield from self.read(context, control))):
            return []
        return (yield from likelihoods(self.passes, *read[:2], fills))

    def read(self, context: Context, control: Control) -> Steps[tuple[Rows, Slot, DecodingConfig] | None]:
        """All that comes before the first pass. None if the deadline passes first; what was read is kept."""
        if context.open_ended and not (self._adapted or self._elastic):
            context = replace(context, multiline=False)  # it has not learnt where to stop
        config = self.adjust(configure(context, control, adapted=self._adapted, elastic=self._elastic))
        context = canonical_context(context)
        window, encoding = self._encodings.find(context, config.context_tokens, stale=control.stale)
        if not (hole := (yield from encoding.read(lambda: in_time(control)))):
            return None
        rows = self._encodings.rows(hole, window.lead, stale=control.stale)
        return rows, Slot(context, control, window, self.vocabulary, self.matching, self._adapted), config
