"""One checkpoint, loaded: its vocabulary, its layout, and the small fitted models around it."""

from pathlib import Path

from engine.backends import memory
from engine.checkpoints import adapter
from engine.checkpoints.download import Checkpoint
from engine.errors import MidfillError
from infill.models.local import fitted
from infill.models.local.copy_prior import Copying
from infill.models.local.endings import Endings
from infill.models.local.matching import Matching
from infill.models.local.reading import Reader
from infill.models.local.vocabulary import Vocabulary


class LoadedNetwork:
    @memory.loading()
    def __init__(self, checkpoint: Checkpoint, adapter_name: str, device: str, contexts: int) -> None:
        chosen = adapter.choose(adapter_name, checkpoint)
        self.vocabulary = vocabulary = Vocabulary(checkpoint)
        self.reader: Reader
        if checkpoint.family.causal:
            from infill.models.local.causal.middle import MiddleReader
            from infill.models.local.causal.reader import CausalReader

            kind = MiddleReader if checkpoint.family.fills_middle and not chosen else CausalReader
            self.reader = kind(checkpoint, chosen, vocabulary, device, contexts)
        else:
            from infill.models.local.bidirectional.reader import BidirectionalReader

            self.reader = BidirectionalReader(checkpoint, chosen, vocabulary, device, contexts)
        self.untried = checkpoint.family.fills_middle and not chosen
        """Whether it is to check itself when it is loaded."""
        self.copying = Copying(Matching(vocabulary))
        self.endings = Endings(vocabulary, learnt=self.reader.ends_spans)
        try:
            self.fitted = fitted.load(chosen.fitted if chosen and adapter_name != "auto" else {})
        except ValueError as error:
            raise MidfillError(f"the adapter {adapter_name} has damaged fitted weights") from error
        named = (
            "no" if chosen is None else "the shipped" if adapter_name == "auto" else Path(adapter_name).name
        )
        self.description = f"{checkpoint.name}, {named} adapter, {self.reader.description}"
