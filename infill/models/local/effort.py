"""From a request to its `DecodingConfig`: what each effort buys, for each kind of request."""

from dataclasses import replace
from typing import Any, Literal

from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.candidates import probability_for
from infill.models.local.config import DecodingConfig
from infill.request import Effort

BUDGETS: dict[Effort, DecodingConfig] = {
    "fast": DecodingConfig(context_tokens=224, repairs=1, width=1, margin=0, threshold=0.7),
    "balanced": DecodingConfig(
        context_tokens=352, repairs=2, width=4, margin=2, head_start=1, draft=12, threshold=0.7, patience=4
    ),
    "best": DecodingConfig(
        context_tokens=640, repairs=3, width=12, margin=5, draft=12, threshold=0.95, patience=16
    ),
}
Kind = Literal["typing", "alternatives", "repeated line", "fill"]

_BLOCK_TOKENS = 128
_BLOCK_MARGIN = 2
"""A beam with one more line falls further behind before it can be ranked."""
ELASTIC_LINE_MASKS = 16
_MUCH_CODE = 3000
"""Characters."""


def configure(context: Context, control: Control, *, adapted: bool, elastic: bool) -> DecodingConfig:
    """Each step below changes the effort's budget for one reason. Later ones win."""
    config, much_code = BUDGETS[control.effort], _size(context) > _MUCH_CODE
    kind = _kind(context, control, repeats=adapted and much_code)
    if context.multiline:
        config = replace(config, max_tokens=_BLOCK_TOKENS, margin=config.margin * _BLOCK_MARGIN)
    config = replace(config, **_changes_for(kind, config, control.wanted))
    # The model reads most of a short file itself, and the prior only lures it into copying a neighbour.
    if not (much_code or any(each.text for each in context.related) or control.automatic):
        config = config.without("copy_prior")
    if not adapted:  # these were fitted to an adapted model, and need its end token
        config = replace(config.without("copy_prior", "end_at_suffix"), draft=0)
    if elastic:  # such a model does best from its longest span, though a line seldom needs it
        longest = context.multiline or control.effort == "best"
        config = replace(config, masks=64 if longest else ELASTIC_LINE_MASKS)
    return replace(
        config,
        context_tokens=control.context_tokens or config.context_tokens,
        floor=probability_for(control.min_confidence),
    )


def _kind(context: Context, control: Control, *, repeats: bool) -> Kind:
    if control.automatic:
        return "typing"
    if control.wanted > 1:
        return "alternatives"
    return "repeated line" if repeats and control.effort == "balanced" and not context.multiline else "fill"


def _changes_for(kind: Kind, config: DecodingConfig, wanted: int) -> dict[str, Any]:
    match kind:
        case "typing":  # only a sure suggestion is shown, which is the leader's, and mostly short
            return {"width": 1, "draft": 2, "scorers": frozenset()}
        case "alternatives":
            width = max(config.width, min(wanted + 1, 12))
            return {"width": width, "margin": max(config.margin, 8), "head_start": -6.5}
        case "repeated line":  # with much code to copy from, more beams cost passes and seldom win
            return {"width": 1, "margin": 0, "patience": 0}
        case "fill":
            return {}


def _size(context: Context) -> int:
    return len(context.before) + len(context.after) + sum(len(each.text) for each in context.related)
