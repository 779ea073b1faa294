"""A training run: steps, held-out scores, and saving so that it can be resumed."""

import random
import time
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from engine.backends import devices, memory
from engine.backends.pytorch.devices import set_up
from engine.backends.pytorch.loading import Loader
from engine.checkpoints import adapter, architecture, download
from engine.checkpoints.families import family_of, preset_of
from engine.decoding.bidirectional import layout as bidirectional
from engine.decoding.causal import layout as causal
from engine.errors import MidfillError
from engine.training.causal import CausalTrainer
from engine.training.modernbert import ModernBertTrainer
from engine.training.trainer import Score, Trainer, saved_layout
from infill.models.local.causal.prompt import sample
from infill.models.local.vocabulary import Vocabulary
from midfill.training import causal_examples, edit_examples, modernbert_examples, patches
from midfill.training.corpus import Corpus, Source

_HELD_OUT_WINDOWS = 20
_EDIT_SHARE = 0.3
"""Of the windows. One costs a third of a window of gaps."""
_SAVE_SECONDS = 180
_AGREEMENT_WORTH = 0.03
"""In loss, of a mask that always agrees with the model. Between equal losses, quicker decoding wins."""
_EDIT_WORTH = 0.02
"""Of a nat in the loss of edits."""


@dataclass(frozen=True)
class Recipe:
    model: str
    adapter: str
    """What to start from."""
    device: str
    threads: int
    seed: int
    rate: float
    commits: Sequence[Path] = ()
    """Repositories to learn edits from."""


def state_file(output: Path) -> Path:
    return output.with_name(output.name + ".state")


@contextmanager
def _resuming(output: Path) -> Iterator[Path]:
    path = state_file(output)
    try:
        yield path
    except Exception as error:  # unpickling can raise anything
        raise MidfillError(f"cannot resume from {path}: it is damaged, or from another model") from error


def _trainable(name: str, config: dict[str, Any]) -> None:
    if config.get("model_type") != "modernbert" and not family_of(name, config, preset_of(name)).causal:
        raise MidfillError(
            f"adapters are for ModernBERT and for causal Llama or Qwen2 models, which {name} is not"
        )
    architecture.shape(name, family_of(name, config, preset_of(name)).layers, config)


def _mixed(gaps: Callable[..., Any], edits: Callable[..., Any], share: float, rng: random.Random) -> Any:
    return (edits(rng=rng) if rng.random() < share else None) or gaps(rng=rng)


def _badness(score: dict[str, Any]) -> float:
    edits = _EDIT_WORTH * (score.get("edit_loss") or 0)
    return float(score["loss"] + edits - _AGREEMENT_WORTH * sum(score["agreement"]))


class TrainingRun:
    @memory.loading()
    def __init__(
        self,
        recipe: Recipe,
        sources: Sequence[Source],
        held_out: Sequence[Source],
        output: Path,
        progress: download.Progress,
        resume: bool,
    ) -> None:
        device = set_up(devices.choose(recipe.device, recipe.threads))
        checkpoint = download.fetch(recipe.model, progress, _trainable)
        progress("loading", None)
        vocabulary = Vocabulary(checkpoint)
        start = adapter.choose(recipe.adapter, checkpoint)
        self._trainer: Trainer[Any]
        draw: Callable[..., Any]
        version = start.version if start else adapter.FORMAT_VERSION
        version = adapter.CAUSAL_FORMAT if checkpoint.family.causal else version
        rank = None
        if resume:
            with _resuming(output) as state:
                version, rank = saved_layout(state)
        if checkpoint.family.causal:
            self._trainer = CausalTrainer(
                checkpoint, device, sample(vocabulary), start, version, recipe.rate, recipe.seed, rank
            )
            draw = partial(causal_examples.draw, vocabulary=vocabulary, layout=causal.BY_FORMAT[version])
        else:
            self._trainer = ModernBertTrainer(
                Loader(checkpoint, device),
                vocabulary.special,
                vocabulary.newline,
                start,
                version,
                recipe.rate,
                recipe.seed,
            )
            draw = partial(
                modernbert_examples.draw, vocabulary=vocabulary, layout=bidirectional.BY_FORMAT[version]
            )
        seen, unseen = Corpus(sources, vocabulary), Corpus(held_out, vocabulary)
        self._draw, self._output = partial(draw, seen), output
        self._held_out = [draw(unseen, rng=random.Random(number)) for number in range(_HELD_OUT_WINDOWS)]
        if checkpoint.family.causal:
            edit = partial(edit_examples.draw, vocabulary=vocabulary, layout=causal.BY_FORMAT[version])
            older, newest = patches.split(recipe.commits)
            self._draw = partial(_mixed, self._draw, partial(edit, seen, older), _EDIT_SHARE)
            edits = (edit(unseen, newest, rng=random.Random(number)) for number in range(_HELD_OUT_WINDOWS))
            self._held_out += filter(None, edits)
        self._held_out_digest = zlib.crc32(repr(self._held_out).encode())
        self._notes: dict[str, Any] = {
            "base": checkpoint.name,
            "seed": recipe.seed,
            # Going on from an adapter must not replay the windows that it has seen.
            "earlier_steps": start.notes.get("steps", 0) if start else 0,
            "seconds": 0.0,
            "curve": [],
        }
        if resume:
            with _resuming(output) as state:
                self._notes = self._trainer.restore(state)

    @property
    def steps(self) -> int:
        return self._trainer.steps

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The scores on today's held-out windows. A resumed run may have begun with others."""
        return [each for each in self._notes["curve"] if each.get("held_out") == self._held_out_digest]

    @property
    def best(self) -> dict[str, Any]:
        """The score of the adapter in the output file."""
        return min(self.curve, key=_badness)

    def train(self, steps: int, every: int, scored: Callable[[int, Score], None]) -> Generator[None]:
        """Yields after each step. Closing the iterator early loses nothing: it scores and saves."""
        if not self.curve:
            self._score(scored)
        saved = time.monotonic()
        try:
            while self.steps < steps:
                began = time.monotonic()
                rng = random.Random(f"{self._notes['seed']} {self._notes['earlier_steps'] + self.steps}")
                self._trainer.step(self._draw(rng=rng), rng)
                self._notes["seconds"] += time.monotonic() - began
                if self.steps % every == 0:
                    self._score(scored)
                if time.monotonic() - saved > _SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()
                yield
        except GeneratorExit:
            pass
        self._save()
        if self.curve[-1]["step"] != self.steps:
            self._score(scored)

    def _score(self, scored: Callable[[int, Score], None]) -> None:
        score = self._trainer.score(self._held_out)
        self._notes["curve"].append({"step": self.steps, "held_out": self._held_out_digest, **asdict(score)})
        if self.best is self.curve[-1]:
            total = self._notes["earlier_steps"] + self.steps
            self._trainer.adapter({**self._notes, "steps": total}).write(self._output)
        self._save()
        scored(self.steps, score)

    def _save(self) -> None:
        self._trainer.save(state_file(self._output), self._notes)
