"""The span after a pass, for people to watch. It holds only what was computed."""

from collections.abc import Callable
from itertools import takewhile
from typing import Literal

from engine.decoding.drafts import Drafts
from engine.decoding.span import Beam

Mark = Literal["committed", "guessed", "kept", "refused"]
Frame = list[tuple[int, Mark] | None]
"""None is a mask."""
Watch = Callable[[Frame], None]
_SHOWN = 0.5
"""A mask that is less sure of its guess is drawn as a mask."""


def after_denoising(beam: Beam, drafts: Drafts) -> Frame:
    frame: Frame = [(token, "committed") for token in beam.tokens]
    span, ahead = beam.tokens, 0
    while not beam.done and (found := drafts.mask(span, ahead)):
        guess = (None if ahead else drafts.guess(span)) or found[0].best
        frame.append((guess.token, "guessed") if guess.chance >= _SHOWN else None)
        span, ahead = ((*span, guess.token), 0) if frame[-1] and not ahead else (span, ahead + 1)
    return frame


def after_verifying(draft: Beam, verified: Beam) -> Frame:
    """What it kept, what it refused, and the token that takes the place of that."""
    kept = len(
        [*takewhile(lambda pair: pair[0] == pair[1], zip(draft.tokens, verified.tokens, strict=False))]
    )
    frame: Frame = [(token, "kept") for token in draft.tokens[:kept]]
    frame += [(token, "refused") for token in draft.tokens[kept:]]
    frame += [(token, "committed") for token in verified.tokens[kept:]]
    return frame
