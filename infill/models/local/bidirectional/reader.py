"""A bidirectional network, and the last few contexts that it has encoded."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from engine.backends.loading import load_backend
from engine.checkpoints.adapter import Adapter
from engine.checkpoints.download import Checkpoint
from engine.decoding.bidirectional import layout
from engine.decoding.bidirectional.canvas import HoleCanvas
from engine.decoding.bidirectional.passes import Encoding, Passes
from engine.decoding.canvas import Canvas
from engine.steps import Steps
from infill.models.context import Extent
from infill.models.local.bidirectional.window import Window, fit
from infill.models.local.config import DecodingConfig
from infill.models.local.gap import Gap
from infill.models.local.reading import Purpose
from infill.models.local.vocabulary import Vocabulary
from infill.request import Effort

_CONTEXT_TOKENS: dict[Effort, int] = {"fast": 224, "balanced": 352, "best": 640}
"""A change anywhere means encoding all of it again, so it is short."""
_ANCHOR = 400
"""Characters to either side of a hole by which it is known again."""
_WRITTEN_SINCE = 160
"""Bytes. Past this, the canvas would cost about as much as a new context."""


@dataclass(frozen=True)
class _Entry:
    window: Window
    budget: int
    above: str
    after: str
    encoding: Encoding


class BidirectionalReader:
    """A `Reader`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        adapter: Adapter | None,
        vocabulary: Vocabulary,
        device: str,
        contexts: int,
    ) -> None:
        self.backend, self.description = load_backend(checkpoint, adapter, vocabulary.end, device)
        self.passes, self.special, self._contexts = Passes(self.backend), vocabulary.special, contexts
        elastic = self.special.expand is not None
        bare = layout.MODERNBERT if checkpoint.family.layers == "modernbert" else layout.OTHER_FAMILIES
        self.layout = layout.BY_FORMAT[adapter.version] if adapter else layout.ELASTIC if elastic else bare
        self.ends_spans = elastic or adapter is not None
        self.judged_tokens = 0 if self.ends_spans else 1
        self._entries: list[_Entry] = []
        """The last used comes last."""

    def suited(self, config: DecodingConfig, gap: Gap, effort: Effort) -> DecodingConfig:
        """Its masks see the code below, and are as good as its next token. Checking a draft costs a block for
        each token, so sure guesses are committed instead."""
        return replace(
            config,
            context_tokens=_CONTEXT_TOKENS[effort],
            width=min(config.width, 12 if effort == "best" else 4),
            commit_threshold=0.95 if effort == "best" else 0.7,
            draft_threshold=max(config.draft_threshold, 0.6),
            block_threshold=min(config.block_threshold, 0.3),
            judged=0,
            lines=1 if gap.context.extent is Extent.GAP and not self.ends_spans else config.lines,
        )

    @contextmanager
    def lend(
        self, gap: Gap, config: DecodingConfig, purpose: Purpose, *, stale: bool
    ) -> Iterator["_Reading"]:
        """With `stale`, a context from a few lines ago will do: what was written since goes on the canvas."""
        budget, after = config.context_tokens, gap.context.after[:_ANCHOR]
        window = fit(gap, budget, self.layout)
        entry = next((each for each in self._entries if each.window == window), None)
        if stale and not (entry and entry.encoding.hole):
            for earlier in reversed(self._entries):
                near = earlier.encoding.hole and (earlier.budget, earlier.after) == (budget, after)
                if near and (since := _written_since(earlier.above, gap.above)) is not None:
                    yield _Reading(self, earlier, tuple(gap.vocabulary.encode(since)), len(gap.lead))
                    return
        encoding = entry.encoding if entry else Encoding(self.passes, window.tokens, *window.hole)
        # A half-read context holds more memory than a finished one, and must not push one out.
        others = [each for each in self._entries if each is not entry and (entry or each.encoding.hole)]
        self._entries = [*others, _Entry(window, budget, gap.above[-_ANCHOR:], after, encoding)][
            -self._contexts :
        ]
        yield _Reading(self, self._entries[-1], (), len(gap.lead))


@dataclass
class _Reading:
    reader: BidirectionalReader
    entry: _Entry
    written: tuple[int, ...]
    lead: int

    @cached_property
    def canvas(self) -> Canvas:
        reader, hole = self.reader, self.entry.encoding.finish()
        return HoleCanvas(reader.passes, layout.Rows(hole, reader.layout), reader.special, self.written)

    @property
    def tokens(self) -> int:
        return len(self.entry.window.tokens) + len(self.written) + self.lead

    def read(self, in_time: Callable[[], bool]) -> Steps[bool]:
        return (yield from self.entry.encoding.read(in_time)) is not None

    def read_ahead(self, in_time: Callable[[], bool]) -> Steps[None]:
        yield from self.read(in_time)

    def judging(self) -> Canvas:
        return self.canvas


def _written_since(anchor: str, above: str) -> str | None:
    at = above.rfind(anchor, max(0, len(above) - len(anchor) - _WRITTEN_SINCE))
    # A short anchor is a whole document's start, and must be this one's too.
    if not anchor or at < 0 or (len(anchor) < _ANCHOR and at):
        return None
    since = above[at + len(anchor) :]
    return since if len(since.encode(errors="replace")) <= _WRITTEN_SINCE else None
