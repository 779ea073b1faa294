"""A checkpoint on this machine, behind the text-level interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.backends import memory
from engine.backends.pytorch import devices
from engine.backends.pytorch.loading import Loader
from engine.checkpoints import adapter
from engine.checkpoints.download import Checkpoint
from engine.decoding.denoiser import Denoiser, Policy
from engine.decoding.elastic import ElasticDenoiser
from engine.decoding.layout import MODERNBERT, OTHER_FAMILIES, Rows
from engine.decoding.passes import Passes, PlainPasses
from engine.steps import Steps
from infill.models.context import Context
from infill.models.interface import Control, Likelihood, Proposal
from infill.models.local.canonical import canonical_context
from infill.models.local.effort import Budget, budget
from infill.models.local.encodings import Encodings
from infill.models.local.judging import likelihoods
from infill.models.local.recall import Recall
from infill.models.local.search import Search
from infill.models.local.vocabulary import Vocabulary


@dataclass(frozen=True)
class Setup:
    """One request, with its context encoded, before the first pass."""

    passes: Passes
    rows: Rows
    search: Search
    policy: Policy
    repairs: int
    context_tokens: int


class LocalModel:
    @memory.loading()
    def __init__(
        self,
        checkpoint: Checkpoint,
        adapter_name: str,
        device: str | devices.Device,
        *,
        contexts: int = 2,
        plain: bool = False,
    ) -> None:
        """`plain` chooses the reference path: full precision, and no cache."""
        loader = Loader(checkpoint, devices.set_up(str(device)), "fp32" if plain else None)
        chosen = adapter.choose(adapter_name, checkpoint)
        self.vocabulary = Vocabulary(checkpoint)
        self.network = loader.network(chosen, self.vocabulary.end)
        self.passes = Passes(self.network)
        self._adapted, self._plain = chosen is not None, plain
        bare = OTHER_FAMILIES if self.network.shape.llama else MODERNBERT
        self.layout = chosen.layout if chosen else bare
        self.recall = Recall(self.vocabulary)
        self._encodings = Encodings(self.passes, self.vocabulary, self.layout, contexts)
        named = (
            "no" if chosen is None else "the shipped" if adapter_name == "auto" else Path(adapter_name).name
        )
        self.description = f"{checkpoint.name}, {named} adapter, {loader.description}"

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        yield
        tokens = self._budget(context, control).context_tokens
        self._encodings.find(canonical_context(context), tokens, stale=False)[1].finish(control.stop)
        return True

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        setup, special = self.set_up(context, control), self.vocabulary.special
        kind = Denoiser if special.expand is None else ElasticDenoiser
        denoiser = kind(setup.passes, special, setup.rows, setup.search.task, setup.policy)
        candidates = yield from setup.search.run(denoiser, setup.repairs)
        return Proposal(candidates, denoiser.passes, setup.context_tokens)

    def judge(self, context: Context, control: Control, fills: Sequence[str]) -> Steps[list[Likelihood]]:
        if (
            not fills or self.vocabulary.special.expand is not None
        ):  # it predicts in no other hole than its own
            return []
        setup = self.set_up(context, control)
        closers, window = setup.search.task.closers, setup.search.window
        return (yield from likelihoods(setup.passes, setup.rows, window, self.vocabulary, closers, fills))

    def set_up(self, context: Context, control: Control) -> Setup:
        if context.open_ended and not self._adapted and self.vocabulary.special.expand is None:
            context = replace(context, multiline=False)  # it has not learnt where to stop
        context, spend = canonical_context(context), self._budget(context, control)
        window, encoding = self._encodings.find(context, spend.context_tokens, stale=control.stale)
        passes, policy = self.passes, spend.policy
        if self._plain:
            passes = PlainPasses(self.network, window.tokens, *window.hole)
            rows = Rows(passes.hole, self.layout)
        else:
            # The deadline does not cut this short: the next keystroke needs the same context.
            rows = self._encodings.rows(encoding.finish(control.stop), window.lead, stale=control.stale)
        if control.max_tokens:
            policy = replace(
                policy, max_tokens=min(policy.max_tokens, control.max_tokens + len(window.typed))
            )
        search = Search(
            self.recall, context, window, control, adapted=self._adapted, precedents=spend.precedents
        )
        return Setup(passes, rows, search, policy, spend.repairs, len(window.tokens) + len(window.lead))

    def _budget(self, context: Context, control: Control) -> Budget:
        elastic = self.vocabulary.special.expand is not None
        return budget(context, control, adapted=self._adapted, elastic=elastic)
