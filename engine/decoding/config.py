"""The settings of the denoising loop."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class DenoisingConfig:
    max_tokens: int = 48
    steps: int | None = None
    """The most passes. What they leave of the span is taken from the masks as they stand."""

    masks: int = 4
    """In a block."""
    draft: int = 14
    """The most guessed tokens that one pass checks."""
    copies: bool = True
    """Whether the guide's copies are drafts, beside the masks' guesses."""
    draft_threshold: float = 0.22
    """A guess gets a row if it is this likely to be accepted, with those before it."""
    block_threshold: float = 0.5
    """A block of masks goes wherever the accepted draft is this likely to end."""
    unmask_threshold: float = 0.85
    """A mask that is surer than this is a token in the next block, though masks come before it."""
    commit_threshold: float = 1.0
    """A guess that is surer than this is committed without a pass to check it."""

    width: int = 1
    """The most beams."""
    diversity: float = 0.0
    """In choosing the beams, each loses this much log-probability for every better one that starts alike."""
    margin: float = 4.0
    """A beam is dropped when it falls this far behind the leader, in log-probability."""
    reach: float = math.inf
    """Or this far behind the likeliest beam that has closed."""
    places: int = 0
    """Or behind so many closed ones that add a token; 0 for any number."""
    floor: float = 0.0
    """A beam stops growing when its probability falls below this."""

    def __post_init__(self) -> None:
        least = {"width": 1, "max_tokens": 1, "margin": 0, "masks": 0, "draft": 0, "places": 0}
        for name, value in vars(self).items():
            if name in least and value < least[name]:
                raise ValueError(f"{name} must be at least {least[name]}, not {value}")
            if name.endswith(("threshold", "floor")) and not 0 <= value <= 1:
                raise ValueError(f"{name} must be a probability, not {value}")
