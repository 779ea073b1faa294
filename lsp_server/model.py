"""Loads the model in the background, keeps the last one that worked, and tries again after a failure.

After a long pause it gives the memory back, since each editor window has a server of its own.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeVar

from lsprotocol.types import MessageType

from engine.backends.memory import release_memory
from infill import MidfillError, ModelUnavailable
from infill.models.remote.endpoint import endpoint
from lsp_server.connection import describe
from lsp_server.editor import Editor
from lsp_server.settings import ModelChoice
from lsp_server.worker import Stop, Superseded, Worker

if TYPE_CHECKING:
    from infill import Completer

T = TypeVar("T")
Stage = Literal["downloading", "loading"]
Progress = Callable[[Stage, float | None], None]
Loader = Callable[[ModelChoice, Progress], "Completer"]

FIRST_RETRY_SECONDS = 15.0
LAST_RETRY_SECONDS = 600.0


class Unavailable(MidfillError):
    """There is no model to ask just now. The user has been told why."""


def load_completer(choice: ModelChoice, progress: Progress) -> "Completer":
    from infill import Completer

    return Completer(
        choice.model, adapter=choice.adapter, device=choice.device, threads=choice.threads, progress=progress
    )


class Model:
    def __init__(self, editor: Editor, load: Loader) -> None:
        self._editor = editor
        self._load = load
        self._worker = Worker()
        self._wanted: ModelChoice | None = None
        self._loading: asyncio.Task[None] | None = None
        self._loaded: tuple[ModelChoice, Completer] | None = None
        """Set only by the worker thread."""
        self._failure: str | None = None
        self._retry_at = self._retry_delay = 0.0
        self._unload_seconds = 0.0
        self._unloading: asyncio.TimerHandle | None = None
        self._unloaded = False
        self._outage: str | None = None
        """Why a remote model does not answer."""

    def choose(self, choice: ModelChoice, unload_seconds: float) -> None:
        self._unload_seconds = unload_seconds
        self._put_off_unloading()
        if choice != self._wanted:
            self._wanted, self._failure, self._retry_delay = choice, None, 0
            self._start_loading(choice)

    async def run(self, work: Callable[["Completer", Stop], T], *, wait: bool) -> T:
        """Runs `work` on the worker thread. Raises `Superseded` if a newer request comes first."""
        self._wake(insist=wait)
        if not wait and (self._loading or not self._loaded):
            raise Unavailable(self._failure or "The model is still loading.")

        def with_the_model(stop: Stop) -> T:
            if not self._loaded:
                raise Unavailable(self._failure or "The model could not be loaded.")
            return work(self._loaded[1], stop)

        try:
            result = await self._worker.run("request", with_the_model)
        except ModelUnavailable as error:
            if not self._outage:
                self._editor.show(MessageType.Error, str(error))
            self._outage = str(error)
            self._editor.status("error", self._outage)
            raise Unavailable(self._outage) from None
        if self._outage and self._loaded and result:
            self._outage = None
            self._editor.status("ready", self._loaded[1].description)
        return result

    def when_idle(self, work: Callable[["Completer", Stop], object]) -> None:
        """Any other work stops it, and nobody hears how it went."""
        self._wake(insist=False)
        done = self._worker.run("idle", lambda stop: self._loaded and work(self._loaded[1], stop))
        done.add_done_callback(lambda done: done.exception())

    def abandon(self) -> None:
        """Ends the current request as a newer one would."""
        self._worker.displace("request")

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
            self._unloading = asyncio.get_running_loop().call_later(self._unload_seconds, self._unload)

    def _unload(self) -> None:
        def drop(_: Stop) -> None:
            self._loaded = None
            release_memory()

        if self._loading or self._failure:  # after a failure, this model might not come back
            return self._put_off_unloading()
        self._unloaded = True
        self._worker.run("load", drop).add_done_callback(lambda done: done.exception())
        self._editor.log(MessageType.Info, "Unloaded the model after a long pause.")

    def _start_loading(self, choice: ModelChoice) -> None:
        self._unloaded, self._outage = False, None
        self._report(choice, "loading", None)
        answer = self._worker.run("load", lambda stop: self._load_on_the_worker(choice, stop))
        self._loading = asyncio.create_task(self._finish_loading(answer))

    async def _finish_loading(self, answer: "asyncio.Future[str]") -> None:
        failure = None
        try:
            description = await answer
        except Superseded:
            return
        except MidfillError as error:
            failure = str(error)
        except Exception as error:
            # No code of the user's is involved in loading, so the message is safe to show.
            failure = f"The model could not be loaded: {type(error).__name__}: {error}"
            self._editor.log(MessageType.Error, describe(error))
        if self._loading is not asyncio.current_task():
            return
        self._loading = None
        if failure is None:
            self._failure = None
            self._editor.status("ready", description)
            self._editor.log(MessageType.Info, f"Ready: {description}")
        else:
            self._failed(failure)

    def _failed(self, failure: str) -> None:
        if self._loaded:
            failure = f"{failure.rstrip('.')}. Still using {self._loaded[0].model} as it was."
        if self._failure is None:
            self._editor.show(MessageType.Error, failure)
        self._failure = failure
        self._editor.status("error", failure)
        self._retry_delay = min(self._retry_delay * 2 or FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS)
        self._retry_at = time.monotonic() + self._retry_delay

    def _report(self, choice: ModelChoice, stage: Stage, fraction: float | None) -> None:
        percent = None if fraction is None else min(max(int(fraction * 100), 0), 100)
        self._editor.status(stage, f"{stage.capitalize()} {choice.model}", percent)

    def _load_on_the_worker(self, choice: ModelChoice, stop: Stop) -> str:
        worker = threading.current_thread()

        def report(stage: Stage, fraction: float | None) -> None:
            if not stop():
                self._report(choice, stage, fraction)

        def progress(stage: Stage, fraction: float | None) -> None:
            if stop() and threading.current_thread() is worker:
                raise Superseded  # do not finish downloading a model that nobody wants any more
            self._worker.post(lambda: report(stage, fraction))

        if not self._loaded or self._loaded[0] != choice:
            if self._loaded and endpoint(self._loaded[0].model):
                self._loaded = None  # it must get no more code, even if its successor fails to load
            self._loaded = (choice, self._load(choice, progress))
            release_memory()  # of the model before this one
        return self._loaded[1].description
