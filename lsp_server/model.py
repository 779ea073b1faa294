"""Loads the model in the background, keeps the last one that worked, and tries again after a failure.

After a long pause it gives the memory back, since each editor window has a server of its own.
"""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeVar

from lsprotocol.types import MessageType

from engine.backends.memory import release_memory, trim_heap
from engine.errors import MidfillError, ModelUnavailable
from engine.steps import Steps, Stop
from infill.suggesting.pipeline import Pipeline
from lsp_server.connection import describe
from lsp_server.editor import Editor
from lsp_server.loading import Load, Loading, Stage
from lsp_server.priority import low_priority
from lsp_server.settings import ModelChoice
from lsp_server.worker import Worker

T = TypeVar("T")
ModelJob = Callable[[Pipeline, Stop], Steps[T]]

FIRST_RETRY_SECONDS = 15.0
LAST_RETRY_SECONDS = 600.0
IDLE_AFTER_SECONDS = 0.2
"""Longer than the gap between two keys, so that idle work is seldom in a request's way."""


class NotLoaded(MidfillError):
    """There is no model to ask just now. The user has been told why."""


class ResidentModel:
    def __init__(self, editor: Editor, load: Load) -> None:
        self._editor = editor
        self._load = load
        self._loop = asyncio.get_running_loop()
        self._worker = Worker()
        self._wanted: ModelChoice | None = None
        self._loading: Loading | None = None
        self._loaded: tuple[ModelChoice, Pipeline] | None = None
        self._failure: str | None = None
        self._retry_at = self._retry_delay = 0.0
        self._unload_seconds = 0.0
        self._unloading: asyncio.TimerHandle | None = None
        self._unloaded = False
        self._idling: asyncio.TimerHandle | None = None
        self._outage: str | None = None
        """Why a remote model does not answer."""
        self._outages_shown: set[str] = set()

    def choose(self, choice: ModelChoice, unload_seconds: float) -> None:
        self._unload_seconds = unload_seconds
        self._put_off_unloading()
        if choice != self._wanted:
            self._wanted, self._failure, self._retry_delay = choice, None, 0
            self._start_loading(choice)

    async def run(self, work: ModelJob[T], *, wait: bool) -> T:
        """Runs `work` on the worker thread, before all else. Raises `Superseded` if a newer request comes."""
        self._require(wait=wait)
        self.stop_idling()
        try:
            answer = await self._worker.run("request", partial(self._with_the_model, work))
        except ModelUnavailable as error:
            if not self._outage and str(error) not in self._outages_shown:
                self._outages_shown.add(str(error))
                self._editor.show(MessageType.Error, str(error))
            self._outage = str(error)
            self._editor.status("error", self._outage)
            raise NotLoaded(self._outage) from None
        if answer and self._outage and self._loaded:
            self._outage = None
            self._editor.status("ready", self._loaded[1].model.description)
        return answer

    async def run_between_requests(self, work: ModelJob[T]) -> T:
        """As `run`, but a request interrupts `work`, which then begins again."""
        self._require(wait=False)
        return await self._worker.run("edit", partial(self._with_the_model, work))

    def when_idle(self, work: ModelJob[None], *, at_once: bool = False) -> None:
        """The next request ends it, and nobody hears how it went."""

        def quietly(stop: Stop) -> Steps[None]:
            with low_priority():
                yield from self._with_the_model(work, stop)
            trim_heap()  # a long suggestion leaves tens of megabytes free

        def begin() -> None:
            self._worker.run("idle", quietly).add_done_callback(lambda done: done.exception())

        self._wake(insist=False)
        self.stop_idling()
        self._idling = self._loop.call_later(0 if at_once else IDLE_AFTER_SECONDS, begin)

    def stop_idling(self) -> None:
        if self._idling:
            self._idling.cancel()
        self._worker.displace("idle")

    def abandon(self, lane: Literal["request", "edit"]) -> None:
        """Ends that job as a newer one would."""
        self._worker.displace(lane)

    def _with_the_model(self, work: ModelJob[T], stop: Stop) -> Steps[T]:
        if not (loaded := self._loaded):
            raise NotLoaded(self._failure or "The model could not be loaded.")
        return work(loaded[1], stop)

    def _require(self, *, wait: bool) -> None:
        self._wake(insist=wait)
        if not wait and (not self._loaded or (self._loading and self._worker.is_busy("load"))):
            raise NotLoaded(self._failure or "The model is still loading.")

    def _wake(self, *, insist: bool) -> None:
        # Only use brings a retry, so an idle server stays idle.
        due = time.monotonic() >= self._retry_at or (insist and not self._loaded)
        if self._wanted and not self._loading and (self._unloaded or (self._failure and due)):
            self._start_loading(self._wanted)
        self._put_off_unloading()

    def _put_off_unloading(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        if self._unload_seconds:
            self._unloading = self._loop.call_later(self._unload_seconds, self._unload)

    def _unload(self) -> None:
        # After a failure, this model might not come back.
        if self._loading or self._failure or self._worker.is_busy("request"):
            return self._put_off_unloading()
        self._unloaded = True
        self._replace(None)
        self._editor.log(MessageType.Info, "Unloaded the model after a long pause.")

    def _replace(self, loaded: tuple[ModelChoice, Pipeline] | None) -> None:
        def release(_: Stop) -> Steps[None]:
            yield
            release_memory()

        old, self._loaded = self._loaded, loaded
        if old and not (loaded and loaded[1] is old[1]):
            self._worker.run("load", release)

    def _start_loading(self, choice: ModelChoice) -> None:
        self._unloaded, self._outage = False, None
        self._outages_shown.clear()
        kept = self._loaded[1] if self._loaded and self._loaded[0] == choice else None
        if self._loaded and self._loaded[0].is_remote and not kept:
            self._loaded = None  # it must get no more code, even if its successor fails to load
        if self._loading:
            self._loading.abandon()
        load = (lambda *_: kept) if kept else self._load
        loading = self._loading = Loading(load, choice, partial(self._report, choice), self._worker.post)
        loading.outcome.add_done_callback(partial(self._finish_loading, choice))
        # The old model can answer during a download only if that has a thread of its own.
        aside = bool(self._loaded and self._loaded[0].model != choice.model)
        self._worker.run("load", lambda _: loading.hold_the_worker(aside=aside))
        self._report(choice, "loading", None)

    def _finish_loading(self, choice: ModelChoice, answer: "asyncio.Future[Pipeline]") -> None:
        error = answer.exception()
        if not self._loading or answer is not self._loading.outcome:
            return
        self._loading = None
        self._worker.displace("load")
        if error is None:
            self._failure, description = None, answer.result().model.description
            self._replace((choice, answer.result()))
            self._editor.status("ready", description)
            self._editor.log(MessageType.Info, f"Ready: {description}")
        elif isinstance(error, MidfillError):
            self._failed(str(error))
        else:
            # No code of the user's is involved in loading, so the message is safe to show.
            self._editor.log(MessageType.Error, describe(error))
            self._failed(f"The model could not be loaded: {type(error).__name__}: {error}")

    def _failed(self, failure: str) -> None:
        if self._loaded:
            failure = f"{failure.rstrip('.')}. Still using {self._loaded[0].title} as it was."
        if self._failure is None:
            self._editor.show(MessageType.Error, failure)
        self._failure = failure
        self._editor.status("error", failure)
        self._retry_delay = min(self._retry_delay * 2 or FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS)
        self._retry_at = time.monotonic() + self._retry_delay

    def _report(self, choice: ModelChoice, stage: Stage, fraction: float | None) -> None:
        """A loaded model reports while it fetches a part, or its server loads it, until ("loading", 1)."""
        if choice != self._wanted or self._unloaded:
            return
        if not self._loading and self._loaded and (stage, fraction) == ("loading", 1):
            self._editor.status(
                "error" if self._outage else "ready", self._outage or self._loaded[1].model.description
            )
        elif self._loading or (self._loaded and not self._failure):
            if self._loading and self._loaded and stage == "downloading":
                self._worker.displace("load")  # the old model answers meanwhile
            percent = None if fraction is None else min(max(int(fraction * 100), 0), 100)
            self._editor.status(stage, f"{stage.capitalize()} {choice.title}", percent)
