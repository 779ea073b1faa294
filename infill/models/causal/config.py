"""Everything that decides how one request is decoded. A part is switched off here, and nowhere else."""

from dataclasses import dataclass, replace

from engine.decoding.causal_denoiser import SpeculationConfig
from infill.models.causal.gap import Gap, Shape
from infill.models.causal.heads import least_confidence
from infill.models.causal.rules import RULES
from infill.models.interface import Control
from infill.request import Effort


@dataclass(frozen=True, kw_only=True)
class CausalConfig(SpeculationConfig):
    context_tokens: int
    masks: int = 2
    below: bool = True
    """Whether the denoiser sees the code below."""
    judged: int = 0
    """How many candidates are ranked by the likelihood of the code below after them."""
    judged_tokens: int = 20
    """Of that code."""
    repairs: int = 0
    """How often a fill that does not parse is masked at its fault and denoised again."""
    lines: int = 1
    rules: frozenset[str] = frozenset(RULES)

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := self.rules - RULES.keys():
            raise ValueError(f"there is no rule named {', '.join(sorted(unknown))}")
        if min(self.judged, self.repairs) < 0 or min(self.lines, self.judged_tokens) < 1:
            raise ValueError(f"a count is out of range in {self}")


def _by_effort(fast: CausalConfig, balanced: CausalConfig, best: CausalConfig) -> dict[Effort, CausalConfig]:
    return {"fast": fast, "balanced": balanced, "best": best}


_SURE = 0.95
"""A mask does not see the token before it, and a less sure one often repeats or skips that token."""
_TYPING = CausalConfig(context_tokens=1344, lines=4, max_tokens=64, masks=1, threshold=_SURE)
_LINE = CausalConfig(context_tokens=768, width=6, margin=6.0, reach=8.0, places=6, judged=6, repairs=2)
_BLOCK = replace(_LINE, width=5, judged=10, lines=8, max_tokens=128, reach=18.0, places=0, repairs=1)
_BODY = CausalConfig(context_tokens=768, lines=20, max_tokens=220, repairs=1)
CONFIGS: dict[Shape, dict[Effort, CausalConfig]] = {
    "head": _by_effort(
        replace(_TYPING, context_tokens=640),
        _TYPING,
        replace(_TYPING, context_tokens=2560, threshold=1.0),
    ),
    "line": _by_effort(
        CausalConfig(context_tokens=512, threshold=_SURE, places=1, repairs=1),
        _LINE,
        replace(
            _LINE,
            context_tokens=1536,
            width=16,
            margin=8.0,
            reach=12.0,
            places=16,
            judged=16,
            judged_tokens=40,
            repairs=3,
        ),
    ),
    "block": _by_effort(
        replace(_BLOCK, context_tokens=512, width=1, threshold=_SURE, judged=4, judged_tokens=12),
        _BLOCK,
        replace(_BLOCK, context_tokens=1536, width=8, margin=8.0, judged=24, judged_tokens=32, lines=12),
    ),
    "body": _by_effort(
        replace(_BODY, context_tokens=512, threshold=_SURE),
        _BODY,
        replace(_BODY, context_tokens=1536, width=3),
    ),
}
_FLOOR_SHARE = 0.75
"""Of the gate. Calibration and longer spellings of the last token can lift a head above its probability."""


def configure(gap: Gap, control: Control) -> CausalConfig:
    config = CONFIGS[gap.shape][control.effort]
    return replace(
        config,
        context_tokens=control.context_tokens or config.context_tokens,
        max_tokens=min(
            config.max_tokens, (control.max_tokens or config.max_tokens) + max(0, len(gap.healed) - 1)
        ),
        floor=least_confidence(control.min_confidence) * _FLOOR_SHARE,
        reach=config.reach / (2 if gap.context.open_ended else 1),
        lines=config.lines if gap.may_break else 1,
        # A lone beam has no other way to stop at its line's end.
        places=config.places or int(config.width == 1 and not gap.may_break),
        judged=max(config.judged, bool(gap.rest_of_line) * 4 * (gap.shape != "head")),
    )
