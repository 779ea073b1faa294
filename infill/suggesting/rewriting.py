"""What some lines become next, given the user's recent edits. No code is sent to a remote model for this."""

from dataclasses import replace

from engine.steps import Steps, Stop
from infill.models.interface import Control, Model, Rewriter
from infill.models.passage import Passage, Rewrites
from infill.request import Effort


def rewrite(
    model: Model,
    passage: Passage,
    stop: Stop = bool,
    *,
    versions: int = 1,
    least: float = 0.1,
    effort: Effort = "balanced",
    patient: bool = False,
) -> Steps[Rewrites | None]:
    """None if the model has no opinion: it is remote or bidirectional, or the old lines are too long.

    The old lines and the first four drafts are scored in one pass. With `versions`, so many of the likeliest
    others are then searched for, down to the probability `least`. Unless the caller is `patient`, the small
    denoiser answers while the larger is being loaded. Raises `Stopped`.
    """
    if not isinstance(model, Rewriter):
        return None
    control = replace(control_for(effort, stop), min_confidence=least, stale=not patient)
    return (yield from model.rewrite(passage, control, versions))


def control_for(effort: Effort, stop: Stop) -> Control:
    """With no deadline, and no objection to any text."""
    return Control(
        effort=effort,
        context_tokens=None,
        steps=None,
        min_confidence=0,
        fault=lambda text: None,
        enough=lambda text: False,
        stop=stop,
        overdue=bool,
    )
