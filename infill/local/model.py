"""A checkpoint on this machine, behind the text-level interface."""

from pathlib import Path

from engine import adapter, checkpoints, loading
from engine.denoiser import Denoiser, Policy, Task
from engine.layout import PLACEHOLDERS, Special
from engine.network import Hole
from infill.context import Context
from infill.local.drafts import Drafts, Recall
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
        int8: bool = True,
    ) -> None:
        loader = loading.Loader(checkpoint, loading.prepare(device, threads, seed), int8=int8)
        chosen = adapter.choose(adapter_name, checkpoint)
        self.vocabulary = vocabulary = Vocabulary(checkpoint.folder / checkpoints.TOKENIZER)
        self.special = Special(vocabulary.first, vocabulary.end, vocabulary.mask)
        self.network = loader.network(chosen, vocabulary.end)
        self._adapted = chosen is not None
        self._recall = Recall(vocabulary)
        self._encoded: tuple[tuple[int, ...], Hole] | None = None
        named = (
            "no" if chosen is None else "the shipped" if adapter_name == "auto" else Path(adapter_name).name
        )
        self.description = f"{checkpoint.name}, {named} adapter, {loader.description}"
        loading.release_memory()

    def propose(self, context: Context, control: Control) -> Proposal:
        spend = budget(control, multiline=context.multiline, adapted=self._adapted)
        window = fit(context, spend.context_tokens, self.vocabulary)
        drafts = Drafts(self._recall, context, [*window.tokens[: window.hole], *window.lead])
        search = Search(self.vocabulary, window, drafts, control, context.multiline, self._adapted)
        return search.run(self._denoiser(window, search.task, spend.policy, control), spend.repairs)

    def _denoiser(self, window: Window, task: Task, policy: Policy, control: Control) -> Denoiser:
        if self._encoded is None or self._encoded[0] != window.tokens:
            self._encoded = None
            # The deadline does not cut this short: the next keystroke needs the same context.
            context = self.network.encode(window.tokens, control.stop)
            self._encoded = window.tokens, Hole(context, window.hole, window.hole + PLACEHOLDERS)
        return Denoiser(self.network, self.special, self._encoded[1], task, policy)
