"""When the verifier may take a pass. Someone who types gets the denoiser's answer rather than a late one."""

import time
from dataclasses import dataclass

from engine.decoding.canvas import Ask, Branch, Canvas
from engine.steps import Steps
from infill.models.interface import Control
from infill.models.local.reading import CachedReading

_BUDGET_SECONDS = 0.4
"""For all of the verifier's passes after one key."""
_RECOVERY = 0.9
"""Each pass that is left out is expected to be so much quicker, so that it is tried again."""


@dataclass
class Pace:
    """What the verifier's passes have lately taken, on this machine and under its load."""

    seconds: float = 0.0


class VerifierReading:
    """An engine `DraftChecker`, for one request."""

    def __init__(self, reading: CachedReading, control: Control, pace: Pace) -> None:
        self.reading, self._control, self._pace, self._spent = reading, control, pace, 0.0

    @property
    def canvas(self) -> Canvas:
        return self.reading.canvas

    def check(self, branch: Branch, predictions: int) -> Steps[bool]:
        control, pace = self._control, self._pace
        # While someone types, its context is read in idle time only.
        if not (yield from self.reading.read(lambda: control.in_time() and not control.stale)):
            return False
        left = control.seconds_left()
        if control.stale and left < float("inf") and pace.seconds > min(left, _BUDGET_SECONDS - self._spent):
            pace.seconds *= _RECOVERY
            return False
        began = time.perf_counter()
        yield from self.canvas.predict([Ask(branch, predictions)])
        self._spent += (taken := time.perf_counter() - began)
        pace.seconds = (pace.seconds + taken) / 2
        return True
