"""Two models as one: a quick one while someone types, and a better one for what they wait for."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait

from engine.errors import MidfillError, Stopped
from engine.steps import Steps
from infill.models.context import Context
from infill.models.interface import Control, Likelihood, Model, Proposal

_PATIENCE_SECONDS = 3.0
"""How long someone in an editor waits for the better model to load, before the quick one answers."""
_RETRY_SECONDS = 300.0


class Pair:
    def __init__(self, quick: Model, load_better: Callable[[], Model], better_name: str) -> None:
        """The better model is loaded, and if need be downloaded, when it is first wanted."""
        self._quick, self._load_better = quick, load_better
        self._better: Future[Model] | None = None
        self._asked_at = 0.0
        self.description = f"{quick.description}; {better_name} for invoked requests"

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        return (yield from (yield from self._choose(control)).propose(context, control))

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        return (yield from (yield from self._choose(control)).prepare(context, control))

    def judge(self, context: Context, control: Control, fills: Sequence[str]) -> Steps[list[Likelihood]]:
        return self._quick.judge(context, control, fills)

    def _choose(self, control: Control) -> Steps[Model]:
        if not control.awaited or control.effort == "fast":
            return self._quick
        better = self._loading(retry=not control.interactive)
        while not wait([better], 0.02).done:
            if control.stop():
                raise Stopped
            if control.overdue() or (
                control.interactive and time.monotonic() > self._asked_at + _PATIENCE_SECONDS
            ):
                return self._quick
            yield
        if control.interactive and isinstance(better.exception(), MidfillError):
            return self._quick
        return better.result()

    def _loading(self, *, retry: bool) -> Future[Model]:
        better = self._better
        failed = better and better.done() and better.exception()
        if better and not (failed and (retry or time.monotonic() > self._asked_at + _RETRY_SECONDS)):
            return better
        fresh = self._better = Future()
        self._asked_at = time.monotonic()

        def load() -> None:
            try:
                fresh.set_result(self._load_better())
            except Exception as error:
                fresh.set_exception(error)

        # Not an executor's thread, which would keep the process alive until the download had ended.
        threading.Thread(target=load, name="midfill-load", daemon=True).start()
        return fresh
