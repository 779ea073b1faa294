"""The editor at the other end: what we tell it unasked, and whether it is still there."""

import asyncio
import itertools
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, TypeVar

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp_server.clients import Client, declares
from lsp_server.connection import Connection
from lsp_server.extensions import STATUS

T = TypeVar("T")
State = Literal["downloading", "loading", "ready", "error"]
WATCH_SECONDS = 2
PROGRESS_SECONDS = 1.0


class Editor:
    def __init__(self, connection: Connection, params: types.InitializeParams) -> None:
        self.client = Client.of(params)
        self._trace = params.trace
        self._capabilities = params.capabilities
        self._tasks: set[asyncio.Task[Any]] = set()
        self._connection = connection
        self._wants_status = self.can("experimental.midfillStatus")
        # An editor that follows our status draws indicators of its own.
        self._shows_progress = self.can("window.work_done_progress") and not self._wants_status
        self._tokens = (f"midfill-{number}" for number in itertools.count(1))
        self._cancellable: dict[int | str, asyncio.Task[Any]] = {}
        self._status: tuple[State, str, int | None] = ("ready", "", None)
        self._changed = asyncio.Event()
        self._bar: asyncio.Task[None] | None = None
        self._logged = ""

    def can(self, capability: str) -> bool:
        return declares(self._capabilities, capability)

    async def ask(self, method: str, params: object) -> Any:
        """None if the editor refuses."""
        try:
            return await self._connection.ask(method, params)
        except JsonRpcException:
            return None

    def spawn(self, exchange: Coroutine[None, None, T]) -> asyncio.Task[T]:
        """Carries on an exchange with the editor in the background."""
        task = asyncio.create_task(exchange)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def notify(self, method: str, params: object) -> None:
        self._connection.notify(method, params)

    def register(self, method: str, options: object) -> None:
        params = types.RegistrationParams([types.Registration(f"midfill/{method}", method, options)])
        self.spawn(self.ask(types.CLIENT_REGISTER_CAPABILITY, params))

    def show(self, kind: types.MessageType, message: str) -> None:
        self._connection.notify(
            types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, f"Midfill: {message}")
        )

    def log(self, kind: types.MessageType, message: str) -> None:
        """Writes to the editor's log, unless it repeats the line before, as every keystroke could."""
        if message != self._logged:
            self._logged = message
            self._connection.notify(types.WINDOW_LOG_MESSAGE, types.LogMessageParams(kind, message))

    def set_trace(self, params: types.SetTraceParams) -> None:
        self._trace = params.value

    def trace(self, message: str) -> None:
        if self._trace not in (None, types.TraceValue.Off):
            self._connection.notify(types.LOG_TRACE, types.LogTraceParams(message))

    def status(self, state: State, message: str, percent: int | None = None) -> None:
        if (state, message, percent) == self._status:
            return
        self._status = (state, message, percent)
        self._changed.set()
        if self._wants_status:
            shown = message if percent is None else f"{message}: {percent}%"
            self._connection.notify(STATUS, {"state": state, "message": shown})
        if self._shows_progress and self._busy and (not self._bar or self._bar.done()):
            self._bar = asyncio.create_task(self._follow_with_a_bar())

    @contextmanager
    def working(self, title: str) -> Iterator[None]:
        """If the current request takes long, shows a progress bar with which the user can cancel it."""
        request, token, done = asyncio.current_task(), next(self._tokens), asyncio.Event()

        async def count_seconds() -> None:
            if await _is_set_within(done, PROGRESS_SECONDS) or not await self._begin_bar(token, title, True):
                return
            began = time.monotonic() - PROGRESS_SECONDS
            while not await _is_set_within(done, PROGRESS_SECONDS):
                self._send(token, types.WorkDoneProgressReport(message=f"{time.monotonic() - began:.0f} s"))
            self._send(token, types.WorkDoneProgressEnd())

        if request and self._shows_progress:
            self._cancellable[token] = request
            self.spawn(count_seconds())
        try:
            yield
        finally:
            self._cancellable.pop(token, None)
            done.set()

    def cancel_work(self, params: types.WorkDoneProgressCancelParams) -> None:
        if request := self._cancellable.get(params.token):
            request.cancel()

    @property
    def _busy(self) -> bool:
        return self._status[0] in ("downloading", "loading")

    async def _follow_with_a_bar(self) -> None:
        token = next(self._tokens)
        if not await self._begin_bar(token, "Midfill", False):
            return
        while self._busy:
            self._changed.clear()
            self._send(
                token, types.WorkDoneProgressReport(message=self._status[1], percentage=self._status[2])
            )
            await self._changed.wait()
        self._send(
            token, types.WorkDoneProgressEnd(message="Ready" if self._status[0] == "ready" else "Failed")
        )

    async def _begin_bar(self, token: str, title: str, cancellable: bool) -> bool:
        try:
            await self._connection.ask(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token)
            )
        except JsonRpcException:
            self._shows_progress = False
            return False
        self._send(token, types.WorkDoneProgressBegin(title=title, cancellable=cancellable))
        return True

    def _send(self, token: str, progress: object) -> None:
        self._connection.notify(types.PROGRESS, types.ProgressParams(token, progress))


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


def watch(process_id: int, on_exit: Callable[[], None]) -> None:
    """Blocks until the editor's process ends. Its pipes may stay open then, if a child inherited them."""
    try:
        editor = psutil.Process(process_id)
    except (psutil.Error, ValueError):
        return  # the id is from another machine or container; the end of the input still ends us
    try:
        while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    except psutil.AccessDenied:
        return
    except psutil.NoSuchProcess:
        pass
    on_exit()
