"""What each step of the effort dial buys."""

from dataclasses import dataclass, replace

from engine.decoding.denoiser import Policy
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.scoring import probability_for
from infill.request import Effort

_BLOCK_TOKENS = 128
_BLOCK_MARGIN = 2
"""A rival with one more line falls further behind before it can be ranked."""
ELASTIC_LINE_MASKS = 16
ONLY_THE_LEADER = 0.35
"""No rival gets through a gate this high, so none is worth its rows."""
_GATED_DRAFT = 2
"""Each drafted token costs a block, and a gated suggestion is mostly short."""
_MUCH_CODE = 3000
"""Characters. With this much to take precedents from, a line's rivals cost passes and seldom win."""


@dataclass(frozen=True)
class Budget:
    context_tokens: int
    policy: Policy
    repairs: int
    precedents: bool = False
    """Whether they reweigh tokens. Their weights are fitted to an adapted model, and the gate's to them."""


BUDGETS: dict[Effort, Budget] = {
    "fast": Budget(224, Policy(width=1, margin=0.0, threshold=0.7), repairs=1),
    "balanced": Budget(
        352, Policy(width=4, margin=2.0, lead=1.0, draft=12, threshold=0.7, patience=4), repairs=2
    ),
    "best": Budget(640, Policy(width=12, margin=5.0, draft=12, threshold=0.95, patience=16), repairs=3),
}


def budget(context: Context, control: Control, *, adapted: bool, elastic: bool) -> Budget:
    chosen, much_code = BUDGETS[control.effort], _size(context) > _MUCH_CODE
    policy = replace(chosen.policy, floor=probability_for(control.min_confidence))
    if context.multiline:
        policy = replace(policy, max_tokens=_BLOCK_TOKENS, margin=policy.margin * _BLOCK_MARGIN)
    if control.min_confidence >= ONLY_THE_LEADER:
        policy = replace(policy, width=1, draft=_GATED_DRAFT)
    elif control.wanted > 1:
        width = max(policy.width, min(control.wanted + 1, 12))
        policy = replace(policy, width=width, margin=max(policy.margin, 8.0), lead=-6.5)
    elif control.effort == "balanced" and adapted and not context.multiline and much_code:
        policy = replace(policy, width=1, margin=0.0, patience=0)
    if not adapted:
        policy = replace(policy, draft=0)
    if elastic:  # such a model does best from its longest span, though a line seldom needs it
        longest = context.multiline or control.effort == "best"
        policy = replace(policy, masks=64 if longest else ELASTIC_LINE_MASKS)
    # The model reads most of a short file itself, and precedents only lure it into copying a neighbour.
    unread = much_code or any(each.text for each in context.related)
    precedents = adapted and (unread or control.min_confidence > 0)
    return Budget(control.context_tokens or chosen.context_tokens, policy, chosen.repairs, precedents)


def _size(context: Context) -> int:
    return len(context.before) + len(context.after) + sum(len(each.text) for each in context.related)
