"""Everything that decides how one request is decoded. A part is switched off here, and nowhere else."""

from dataclasses import dataclass, replace
from typing import Any

from engine.decoding.config import DenoisingConfig
from infill.models.context import Extent
from infill.models.interface import Control
from infill.models.local.cutting import least_confidence
from infill.models.local.gap import Gap, Goal
from infill.models.local.rules import RULES
from infill.request import Effort


@dataclass(frozen=True, kw_only=True)
class DecodingConfig(DenoisingConfig):
    context_tokens: int
    verifier_tokens: int = 256
    """Of the code above, for the verifier to read; 0 for no verifier."""
    verifier_weight: float = 0.65
    below: bool = True
    """Whether the denoiser sees the code below."""
    judged: int = 0
    """How many candidates are ranked by the likelihood of the code below after them."""
    judged_tokens: int = 20
    """Of that code."""
    repairs: int = 0
    """How often a fill that does not parse is masked at its fault and denoised again."""
    nesting: bool = False
    """Whether several beams are steered to the depth of the code below."""
    sketches: bool = True
    blocks: bool = True
    """Whether a block is offered unasked, where one is due."""
    lines: int = 1
    rules: frozenset[str] = frozenset(RULES)

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := self.rules - RULES.keys():
            raise ValueError(f"there is no rule named {', '.join(sorted(unknown))}")
        if min(self.judged, self.repairs) < 0 or min(self.lines, self.judged_tokens) < 1:
            raise ValueError(f"a count is out of range in {self}")


def _by_effort(
    fast: DecodingConfig, balanced: DecodingConfig, best: DecodingConfig
) -> dict[Effort, DecodingConfig]:
    return {"fast": fast, "balanced": balanced, "best": best}


_FAST: dict[str, Any] = {"verifier_tokens": 0, "commit_threshold": 0.95}
_TYPING = DecodingConfig(context_tokens=1792, lines=16, max_tokens=160)
_LINE = DecodingConfig(
    context_tokens=768,
    width=10,
    diversity=0.7,
    margin=7.0,
    reach=10.0,
    places=10,
    judged=10,
    judged_tokens=32,
    repairs=2,
    nesting=True,
)
_BLOCK = replace(
    _LINE, width=5, margin=6.0, judged_tokens=20, lines=9, max_tokens=128, reach=18.0, places=0, repairs=1
)
_BODY = DecodingConfig(context_tokens=768, lines=20, max_tokens=220, repairs=1)
CONFIGS: dict[Goal, dict[Effort, DecodingConfig]] = {
    "head": _by_effort(
        replace(_TYPING, context_tokens=768, **_FAST),
        _TYPING,
        replace(_TYPING, context_tokens=2816, verifier_tokens=512),
    ),
    "line": _by_effort(
        DecodingConfig(context_tokens=512, places=1, repairs=1, **_FAST),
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
        replace(_BLOCK, context_tokens=512, width=1, judged=4, judged_tokens=12, **_FAST),
        _BLOCK,
        replace(_BLOCK, context_tokens=1536, width=8, margin=8.0, judged=24, judged_tokens=32, lines=13),
    ),
    "body": _by_effort(
        replace(_BODY, context_tokens=512, **_FAST),
        _BODY,
        replace(_BODY, context_tokens=1536, width=3),
    ),
}
_STEPS_A_BEAM = 8
_FLOOR_SHARE = 0.75
"""Of the gate. Calibration and longer spellings of the last token can lift a head above its probability."""


def configure(gap: Gap, control: Control) -> DecodingConfig:
    config = CONFIGS[gap.goal][control.effort]
    if control.steps:
        config = _in_few_steps(config, control.steps)
    return replace(
        config,
        max_tokens=min(
            config.max_tokens, (control.max_tokens or config.max_tokens) + max(0, len(gap.healed) - 1)
        ),
        floor=least_confidence(control.min_confidence) * _FLOOR_SHARE,
        reach=config.reach / (2 if gap.context.extent is Extent.GAP else 1),
        lines=config.lines if gap.may_break else 1,
        # A lone beam has no other way to stop at its line's end.
        places=config.places or int(config.width == 1 and not gap.may_break),
        judged=max(config.judged, bool(gap.rest_of_line) * 4 * (gap.goal != "head")),
    )


def _in_few_steps(config: DecodingConfig, steps: int) -> DecodingConfig:
    """Passes are scarce, and rows are not: larger blocks, and longer drafts."""
    config = replace(config, steps=steps, width=min(config.width, max(1, steps // _STEPS_A_BEAM)))
    if steps >= config.max_tokens:
        return config
    return replace(config, masks=8, draft=16, draft_threshold=0.03, block_threshold=0.1)


def for_a_long_block(config: DecodingConfig) -> DecodingConfig:
    """When no fill has ended within the usual limits, one beam goes on."""
    return replace(config, width=1, lines=33, max_tokens=max(config.max_tokens, 320), places=1)
