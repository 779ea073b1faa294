"""The settings of the beam search."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BeamConfig:
    width: int = 1
    """The most beams in a pass."""
    margin: float = 2.0
    """A beam is dropped when it falls this far behind the leader, in log-probability."""
    head_start: float = 0.0
    """How far an open beam must be ahead of the best closed one to go on, since growing will cost it more.
    Below 0, beams go on that can only be alternatives."""
    masks: int = 4
    """After the leading beam. The others, and drafts, get as few as the layout allows."""
    draft: int = 6
    """The most drafted tokens to verify in a pass."""
    threshold: float = 0.85
    """How sure the model must be of a later mask for the same pass to commit it too."""
    max_tokens: int = 48
    patience: int = 0
    """The most passes to spend on dropped beams, when the best closed one has a penalty."""
    floor: float = 0.0
    """A beam stops growing when its probability falls below this, or is about to."""

    def __post_init__(self) -> None:
        for name, least in (
            ("width", 1),
            ("masks", 1),
            ("max_tokens", 1),
            ("margin", 0),
            ("draft", 0),
            ("patience", 0),
        ):
            if getattr(self, name) < least:
                raise ValueError(f"{name} must be at least {least}, not {getattr(self, name)}")
        for name in ("threshold", "floor"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be a probability, not {getattr(self, name)}")
