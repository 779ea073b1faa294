"""A coder that was pretrained to fill in the middle (FIM), such as Qwen2.5-Coder, reads its own prompt.

    <|repo_name|>project  <|file_sep|>other.py …  <|file_sep|>this.py
    <|fim_prefix|> the code above <|fim_suffix|> the code below <|fim_middle|> the canvas

The cursor's line, and each line that is typed after it, follows the last marker. So a key changes only the
prompt's end, and what was read stays valid.
"""

from dataclasses import replace
from pathlib import PureWindowsPath

from engine.decoding.causal import layout
from engine.decoding.causal.context import CachedContext, Plan
from engine.errors import MidfillError
from infill.models.local.causal import prompt
from infill.models.local.causal.contexts import CausalReading
from infill.models.local.causal.reader import CausalReader
from infill.models.local.config import DecodingConfig
from infill.models.local.gap import Gap
from infill.models.local.reading import Purpose
from infill.request import Effort

_MARKERS = "<|repo_name|>", "<|file_sep|>", "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"
_RELATED_SHARE, _BELOW_SHARE = 0.25, 0.2
_MOST_TOKENS = 1024
"""Unless more are asked for. It cannot read a prompt bit by bit, as the segments of the default are read."""


class MiddleReader(CausalReader):
    """It has no masks. Its drafts are copies."""

    ends_spans, judged_tokens = True, 0

    def suited(self, config: DecodingConfig, gap: Gap, effort: Effort) -> DecodingConfig:
        tokens = config.context_tokens if effort == "best" else min(config.context_tokens, _MOST_TOKENS)
        return replace(config, context_tokens=tokens, masks=0, judged=0)

    def _layout_for(self, purpose: Purpose) -> layout.CausalLayout:
        return layout.ONE_SEGMENT

    def _fresh(self, gap: Gap, regions: layout.Regions, share: int, *, short: bool) -> tuple[str, Plan]:
        vocabulary, context = gap.vocabulary, gap.context
        try:
            repository, file, prefix, suffix, middle = (vocabulary.added[each] for each in _MARKERS)
        except KeyError as error:
            raise MidfillError(
                f"the model's tokenizer lacks {error}, so it cannot fill in the middle"
            ) from None
        tokens = [repository, *vocabulary.encode("project\n")]
        for snippet in (each for each in context.related if each.kind != "typed"):
            quoted = [file, *vocabulary.encode(f"{snippet.path}\n{snippet.text[:2000].rstrip()}\n")]
            tokens += quoted * (len(tokens) + len(quoted) <= share * _RELATED_SHARE)
        tokens += [file, *vocabulary.encode(PureWindowsPath(context.path or "main").name[:80] + "\n"), prefix]
        below = [suffix, *prompt.head(context.after, int(share * _BELOW_SHARE), vocabulary), middle]
        room = max(1, share - len(tokens) - len(below))
        above = gap.above[prompt.tail_start(gap.above, room, vocabulary) :]
        return above, {"above": [*tokens, *vocabulary.encode(above)[-room:], *below], "below": []}

    def _reading(
        self, cached: CachedContext, gap: Gap, share: int, above: str, *, stale: bool
    ) -> CausalReading:
        return _MiddleReading(cached, gap, share, False, above, "", above == gap.above)


class _MiddleReading(CausalReading):
    def follow(self, gap: Gap) -> bool:
        only_added = gap.context.after == self.gap.context.after and self.above in gap.above
        return only_added and super().follow(gap)
