"""The editor at the other end: what we tell it unasked, and whether it is still there."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable, Coroutine
from typing import Literal

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp_server.connection import Connection
from lsp_server.extensions import STATUS

State = Literal["downloading", "loading", "ready", "error"]
WATCH_SECONDS = 2


class Editor:
    def __init__(
        self, connection: Connection, capabilities: types.ClientCapabilities, trace: types.TraceValue | None
    ) -> None:
        self._trace = trace
        self._capabilities = capabilities
        self._tasks: set[asyncio.Task[None]] = set()
        self._connection = connection
        experimental = capabilities.experimental
        self._wants_status = isinstance(experimental, dict) and experimental.get("midfillStatus") is True
        # An editor that follows our status draws an indicator of its own.
        self._shows_progress = self.can("window.work_done_progress") and not self._wants_status
        self._tokens = (f"midfill-load-{number}" for number in itertools.count(1))
        self._status: tuple[State, str, int | None] = ("ready", "", None)
        self._changed = asyncio.Event()
        self._bar: asyncio.Task[None] | None = None
        self._logged = ""

    def can(self, capability: str) -> bool:
        found: object = self._capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    def spawn(self, exchange: Coroutine[None, None, None]) -> None:
        """Carries on an exchange with the editor in the background."""
        task = asyncio.create_task(exchange)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def register(self, method: str, options: object) -> None:
        async def ask() -> None:
            params = types.RegistrationParams([types.Registration(f"midfill/{method}", method, options)])
            with contextlib.suppress(JsonRpcException):
                await self._connection.ask(types.CLIENT_REGISTER_CAPABILITY, params)

        self.spawn(ask())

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

    @property
    def _busy(self) -> bool:
        return self._status[0] in ("downloading", "loading")

    async def _follow_with_a_bar(self) -> None:
        token = next(self._tokens)
        try:
            await self._connection.ask(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token)
            )
        except JsonRpcException:
            self._shows_progress = False
            return

        def send(value: object) -> None:
            self._connection.notify(types.PROGRESS, types.ProgressParams(token, value))

        send(types.WorkDoneProgressBegin(title="Midfill"))
        while self._busy:
            self._changed.clear()
            send(types.WorkDoneProgressReport(message=self._status[1], percentage=self._status[2]))
            await self._changed.wait()
        send(types.WorkDoneProgressEnd(message="Ready" if self._status[0] == "ready" else "Failed"))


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
