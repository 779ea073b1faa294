"""A checkpoint on this machine, behind the text-level interface."""

from pathlib import Path

from engine import adapter, checkpoints, loading
from engine.denoiser import Denoiser, Policy, Task
from engine.layout import PLACEHOLDERS, Special
from engine.network import Hole
from engine.plain import PlainDenoiser
from infill.context import Context
from infill.local.canonical import canonical_context
from infill.local.drafts import Recall
from infill.local.effort import budget
from infill.local.search import Search
from infill.local.vocabulary import Vocabulary
from infill.local.window import Window, fit
from infill.model import Control, Proposal


class LocalModel:
    def __init__(
        self,
        checkpoint: checkpoints.Checkpoint,
        adapter_name: str,
        device: str,
        threads: int,
        seed: int,
        *,
        plain: bool = False,
    ) -> None:
        """`plain` chooses the reference path: full precision, and no cache."""
        loader = loading.Loader(checkpoint, loading.prepare(device, threads, seed), int8=not plain)
        chosen = adapter.choose(adapter_name, checkpoint)
        self.vocabulary = vocabulary = Vocabulary(checkpoint.folder / checkpoints.TOKENIZER)
        self.special = Special(vocabulary.first, vocabulary.end, vocabulary.mask)
        self.network = loader.network(chosen, vocabulary.end)
        self._adapted, self._plain = chosen is not None, plain
        self._recall = Recall(vocabulary)
        self._encoded: tuple[tuple[int, ...], Hole] | None = None
        named = (
            "no" if chosen is None else "the shipped" if adapter_name == "auto" else Path(adapter_name).name
        )
        self.description = f"{checkpoint.name}, {named} adapter, {loader.description}"
        loading.release_memory()

    def propose(self, context: Context, control: Control) -> Proposal:
        context = canonical_context(context)
        spend = budget(control, multiline=context.multiline, adapted=self._adapted)
        window = fit(context, spend.context_tokens, self.vocabulary)
        search = Search(self._recall, context, window, control, self._adapted)
        return search.run(self._denoiser(window, search.task, spend.policy, control), spend.repairs)

    def _denoiser(self, window: Window, task: Task, policy: Policy, control: Control) -> Denoiser:
        if self._plain:
            return PlainDenoiser(self.network, self.special, window.tokens, window.hole, task, policy)
        if self._encoded is None or self._encoded[0] != window.tokens:
            self._encoded = None
            # The deadline does not cut this short: the next keystroke needs the same context.
            context = self.network.encode(window.tokens, control.stop)
            self._encoded = window.tokens, Hole(context, window.hole, window.hole + PLACEHOLDERS)
        return Denoiser(self.network, self.special, self._encoded[1], task, policy)
