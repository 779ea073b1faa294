"""The editor at the other end: what it can take, and what we tell it unasked."""

import asyncio
import time
import uuid
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp_server.clients import Client, declares
from lsp_server.connection import Connection
from lsp_server.extensions import STATUS

T = TypeVar("T")
State = Literal["downloading", "loading", "ready", "error"]
PROGRESS_SECONDS = 1.0
"""A request that takes longer gets a progress bar."""
_REFRESH_SECONDS = 0.1


class Editor:
    def __init__(self, connection: Connection, params: types.InitializeParams) -> None:
        self.client, self.notify, self._ask = Client.of(params), connection.notify, connection.ask
        self._trace, self._capabilities = params.trace, params.capabilities
        self._tasks: set[asyncio.Task[Any]] = set()
        self._wants_status = self.can("experimental.midfillStatus")
        # An editor that follows our status draws indicators of its own.
        self._shows_progress = self.can("window.work_done_progress") and not self._wants_status
        self._cancellable: dict[int | str, asyncio.Task[Any] | None] = {}
        self._status: tuple[State, str, int | None] = ("ready", "", None)
        self._loading_bar: asyncio.Task[None] | None = None
        self._logged = ""

    def can(self, capability: str) -> bool:
        return declares(self._capabilities, capability)

    async def ask(self, method: str, params: object) -> Any:
        """None if the editor refuses."""
        try:
            return await self._ask(method, params)
        except JsonRpcException:
            return None

    def spawn(self, exchange: Coroutine[None, None, T]) -> asyncio.Task[T]:
        """Carries on an exchange with the editor in the background."""
        task = asyncio.create_task(exchange)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def register(self, method: str, options: object) -> None:
        params = types.RegistrationParams([types.Registration(f"midfill/{method}", method, options)])
        self.spawn(self.ask(types.CLIENT_REGISTER_CAPABILITY, params))

    def show(self, kind: types.MessageType, message: str) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, f"Midfill: {message}"))

    def log(self, kind: types.MessageType, message: str) -> None:
        """Writes to the editor's log, unless it repeats the line before, as every keystroke could."""
        if message != self._logged:
            self._logged = message
            self.notify(types.WINDOW_LOG_MESSAGE, types.LogMessageParams(kind, message))

    def set_trace(self, params: types.SetTraceParams) -> None:
        self._trace = params.value

    def trace(self, message: str) -> None:
        if self._trace not in (None, types.TraceValue.Off):
            self.notify(types.LOG_TRACE, types.LogTraceParams(message))

    def status(self, state: State, message: str, percent: int | None = None) -> None:
        def reports() -> Iterator[object]:
            yield types.WorkDoneProgressBegin(title="Midfill", cancellable=False)
            while self._status[0] in ("downloading", "loading"):
                yield types.WorkDoneProgressReport(message=self._status[1], percentage=self._status[2])
            yield types.WorkDoneProgressEnd(message="Ready" if self._status[0] == "ready" else "Failed")

        before, self._status = self._status, (state, message, percent)
        if self._wants_status and before != self._status:
            shown = message if percent is None else f"{message}: {percent}%"
            self.notify(STATUS, {"state": state, "message": shown})
        if state in ("downloading", "loading") and (not self._loading_bar or self._loading_bar.done()):
            self._loading_bar = self.spawn(self._show_bar(str(uuid.uuid4()), reports()))

    @contextmanager
    def working(self, title: str) -> Iterator[None]:
        """If the current request takes long, shows a progress bar with which the user can cancel it."""

        def reports() -> Iterator[object]:
            yield types.WorkDoneProgressBegin(title=title, cancellable=True)
            while token in self._cancellable:
                yield types.WorkDoneProgressReport(message=f"{time.monotonic() - began:.0f} s")
            yield types.WorkDoneProgressEnd()

        token, began, loop = str(uuid.uuid4()), time.monotonic(), asyncio.get_running_loop()
        self._cancellable[token] = asyncio.current_task()
        timer = loop.call_later(PROGRESS_SECONDS, lambda: self.spawn(self._show_bar(token, reports())))
        try:
            yield
        finally:
            timer.cancel()
            del self._cancellable[token]

    def cancel_work(self, params: types.WorkDoneProgressCancelParams) -> None:
        if request := self._cancellable.get(params.token):
            request.cancel()

    async def _show_bar(self, token: str, reports: Iterator[object]) -> None:
        if not self._shows_progress:
            return
        try:
            await self._ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token))
        except JsonRpcException:
            self._shows_progress = False
            return
        last = None
        for report in reports:
            if report != last:
                self.notify(types.PROGRESS, types.ProgressParams(token, last := report))
            if isinstance(report, types.WorkDoneProgressReport):
                await asyncio.sleep(_REFRESH_SECONDS)
