"""A causal checkpoint on this machine, behind the text-level interface."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.backends import memory
from engine.backends.causal_loading import CausalWeights
from engine.checkpoints import adapter
from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError, Stopped
from engine.steps import Steps
from infill.models.causal import prompt, ranking
from infill.models.causal.config import CausalConfig, configure
from infill.models.causal.contexts import Contexts, lengthen
from infill.models.causal.copy_prior import Copying, Matches
from infill.models.causal.endings import Endings
from infill.models.causal.fitted import UNFITTED, FittedModel
from infill.models.causal.gap import Gap
from infill.models.causal.rules import Situation
from infill.models.causal.search import GapSearch, Observer
from infill.models.context import Context
from infill.models.interface import Control, Likelihood, Proposal
from infill.models.local.canonical import canonical, canonical_context
from infill.models.local.copying.matching import Matching
from infill.models.local.vocabulary import Vocabulary

_JUDGED_TOKENS = 16


class CausalModel:
    """With no adapter it is the plain backbone, left to right: no masks, and no code below in view."""

    def __init__(self, checkpoint: Checkpoint, adapter_name: str, device: str, *, contexts: int = 2) -> None:
        chosen = adapter.choose(adapter_name, checkpoint)
        self.vocabulary = Vocabulary(checkpoint)
        self.backend = CausalWeights(checkpoint, prompt.sample(self.vocabulary)).backend(device, chosen)
        self.contexts = Contexts(self.backend, contexts)
        with memory.loading():
            self.copying, self._endings = Copying(Matching(self.vocabulary)), Endings(self.vocabulary)
        try:
            self.fitted = {
                name: FittedModel(each)
                for name, each in (UNFITTED | (chosen.fitted if chosen else {})).items()
            }
        except ValueError as error:
            raise MidfillError(f"the adapter {adapter_name} has damaged fitted weights") from error
        self.adjust: Callable[[CausalConfig], CausalConfig] = lambda config: config
        """For ablations."""
        self.observe: Observer = lambda name, texts, features: None
        named = (
            "no" if chosen is None else "the shipped" if adapter_name == "auto" else Path(adapter_name).name
        )
        self.description = f"{checkpoint.name}, {named} adapter, {self.backend.description}"

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        gap, config = self.situate(context, control)
        with self.contexts.lend(gap, config, _purpose(gap), stale=control.stale) as reading:
            cached = reading.cached
            size = sum(map(len, cached.plan.values())) + len(gap.lead)
            if not (yield from cached.read(lambda: _go_on(control) and not control.overdue())):
                return Proposal([], 0, size)
            situation = Situation(gap, Matches(self.copying, gap.context), self.fitted.get("copy prior"))
            search = GapSearch(cached, situation, control, config, self._endings, self.fitted, self.observe)
            candidates = yield from search.run()
        return Proposal(candidates, search.denoiser.passes, size)

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        gap, config = self.situate(context, control)
        typing = gap.shape == "head" and not control.awaited and control.min_confidence > 0
        with self.contexts.lend(gap, config, _purpose(gap), stale=typing) as reading:
            if typing:
                yield from lengthen(reading, gap, lambda: _go_on(control))
            else:
                yield from reading.cached.read(lambda: _go_on(control), all_of_it=True)
        return True

    def judge(self, context: Context, control: Control, fills: Sequence[str]) -> Steps[list[Likelihood]]:
        gap, config = self.situate(context, control)
        config = CausalConfig(context_tokens=config.context_tokens, below=False, max_tokens=256)
        # Where the fills' own spelling is not the model's, only their totals are exact.
        texts = [canonical(gap.own_line + fill)[len(gap.own_line) :] for fill in fills]
        with self.contexts.lend(gap, config, "judging", stale=False) as reading:
            yield from reading.cached.read(lambda: _go_on(control))
            found = yield from ranking.judge(
                reading.cached, gap, texts, _JUDGED_TOKENS, self._endings, lambda: _go_on(control)
            )
        return [
            replace(each.likelihood, tokens=tuple((min(at, len(fill)), log) for at, log in each.tokens))
            for each, fill in zip(found, fills, strict=True)
        ]

    def situate(self, context: Context, control: Control) -> tuple[Gap, CausalConfig]:
        gap = Gap.of(canonical_context(context), control, self.vocabulary)
        config = configure(gap, control)
        config = replace(config, masks=min(config.masks, self.backend.masks), below=self.backend.masks > 0)
        return gap, self.adjust(config)


def _purpose(gap: Gap) -> str:
    return "typing" if gap.shape == "head" else "filling"


def _go_on(control: Control) -> bool:
    if control.stop():
        raise Stopped
    return True
