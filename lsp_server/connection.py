"""The one place that answers, cancels and catches: every request gets exactly one answer.

pygls writes the messages and matches the editor's responses. Its dispatch is left out, which drops a request
with bad params and costs more than the rest of a keystroke. So is its `LanguageServer`, whose workspace
splits lines where LSP does not, and reads unopened files from disk.
"""

import asyncio
import contextlib
import enum
import functools
import inspect
import logging
import threading
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types
from pygls import exceptions as errors
from pygls.protocol import JsonRPCProtocol, default_converter
from pygls.server import JsonRPCServer

from lsp_server import extensions
from lsp_server.framing import UNREADABLE, read_messages

T = TypeVar("T")
Handler = Callable[[Any], object]

# pygls logs whole messages, and with them the user's code.
logging.getLogger("pygls").setLevel(logging.CRITICAL)
log = logging.getLogger(__name__)


class Connection:
    """Handlers run on the main loop in the order of the messages, each up to its first wait."""

    def __init__(self, sink: BinaryIO) -> None:
        self._loop, self._sink = asyncio.get_running_loop(), sink
        self._inbox: asyncio.Queue[object] = asyncio.Queue()
        self._rpc = _Server(_Protocol, _converter)
        self._rpc.protocol.set_writer(self)
        self.notify = self._rpc.protocol.notify
        self.requests: dict[str, Handler] = {types.SHUTDOWN: self._shutdown}
        self.notifications: dict[str, Handler] = {types.CANCEL_REQUEST: self._cancel}
        self._running: dict[asyncio.Task[object], int | str] = {}
        self._initialized = self._shut_down = False

    async def ask(self, method: str, params: object) -> Any:
        """Sends a request to the editor. Raises `JsonRpcException` if it refuses."""
        return await self._rpc.protocol.send_request_async(method, params)

    def write(self, data: bytes) -> None:
        """For pygls."""
        try:
            self._sink.write(data)
            self._sink.flush()
        except OSError:  # the editor is gone
            self.close()

    def close(self) -> None:
        """Ends `serve` after the messages already received. Any thread may call it."""
        self._post(None)

    async def serve(self, source: BinaryIO) -> int:
        """Runs until `exit` or the end of the input, and gives the exit code that LSP asks for."""
        threading.Thread(target=self._read, args=(source,), name="midfill-input", daemon=True).start()
        while (message := await self._inbox.get()) is not None:
            if isinstance(message, dict) and message.get("method") == types.EXIT:
                break
            self._receive(message)
            if self._running:
                # Let a request take its snapshot before the next message changes the document.
                await asyncio.sleep(0)
        code = 0 if self._shut_down else 1
        await self._shutdown(None)
        return code

    def _read(self, source: BinaryIO) -> None:
        try:
            with contextlib.suppress(OSError):
                for message in read_messages(source):
                    self._post(message)
        finally:
            self.close()

    def _post(self, message: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(self._inbox.put_nowait, message)

    def _receive(self, message: object) -> None:
        if message is UNREADABLE:
            self._refuse(None, errors.JsonRpcParseError("A message was not JSON"))
        elif not isinstance(message, dict):
            self._refuse(None, errors.JsonRpcInvalidRequest("A message must be a JSON object"))
        elif "method" not in message and ("result" in message or "error" in message):
            with contextlib.suppress(Exception):
                self._rpc.protocol.handle_message(self._rpc.protocol.structure_message(message))
        elif "id" in message:
            self._request(message)
        elif self._initialized and not self._shut_down and str(message.get("method")) in self.notifications:
            self._notification(message["method"], message.get("params"))

    def _notification(self, method: str, value: object) -> None:
        try:
            self.notifications[method](_params(method, value))
        except errors.JsonRpcInvalidParams:
            log.warning("ignored a malformed %s", method)
        except Exception as error:
            log.error("%s failed: %s", method, describe(error))

    def _request(self, message: dict[str, Any]) -> None:
        number, method = message["id"], message.get("method")
        if type(number) not in (int, str):
            self._refuse(None, errors.JsonRpcInvalidRequest("A request's id must be an integer or a string"))
        elif not isinstance(method, str) or message.get("jsonrpc") != "2.0" or "error" in message:
            self._refuse(number, errors.JsonRpcInvalidRequest("Not a JSON-RPC 2.0 request"))
        elif self._shut_down:
            self._refuse(number, errors.JsonRpcInvalidRequest("The server was shut down"))
        elif not self._initialized and method != types.INITIALIZE:
            self._refuse(number, errors.JsonRpcServerNotInitialized("initialize must come first"))
        elif self._initialized and method == types.INITIALIZE:
            self._refuse(number, errors.JsonRpcInvalidRequest("The server is already initialized"))
        elif method not in self.requests:
            self._refuse(number, errors.JsonRpcMethodNotFound.of(method))
        else:
            try:
                params = _params(method, message.get("params"))
            except errors.JsonRpcInvalidParams as error:
                return self._refuse(number, error)
            self._initialized = True
            task = asyncio.create_task(self._handle(method, params))
            self._running[task] = number
            task.add_done_callback(self._answer)

    async def _handle(self, method: str, params: object) -> object:
        try:
            result = self.requests[method](params)
            return await result if inspect.isawaitable(result) else result
        except errors.JsonRpcException:
            raise
        except Exception as error:
            log.error("%s failed: %s", method, describe(error))
            raise errors.JsonRpcInternalError(f"Midfill failed with {type(error).__name__}") from None

    def _answer(self, task: asyncio.Task[object]) -> None:
        number = self._running.pop(task)
        if task.cancelled():
            self._refuse(number, errors.JsonRpcRequestCancelled("The request was cancelled"))
        elif isinstance(error := task.exception(), errors.JsonRpcException):
            self._refuse(number, error)
        else:
            self._rpc.protocol._send_data({"jsonrpc": "2.0", "id": number, "result": task.result()})

    def _cancel(self, params: types.CancelParams) -> None:
        for task, number in self._running.items():
            if number == params.id:
                task.cancel()

    def _refuse(self, number: int | str | None, error: errors.JsonRpcException) -> None:
        # Plain data, because lsprotocol's type leaves out a null id.
        body = {"code": error.code, "message": error.message}
        self._rpc.protocol._send_data({"jsonrpc": "2.0", "id": number, "error": body})

    async def _shutdown(self, _: object) -> None:
        self._shut_down = True
        others = self._running.keys() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


def structure(value: object, kind: type[T]) -> T:
    """Reads JSON as one of lsprotocol's types."""
    result: T = _converter().structure(value, kind)
    return result


def _params(method: str, value: object) -> object:
    kind = extensions.PARAMS[method] if method in extensions.PARAMS else types.METHOD_TO_TYPES[method][2]
    try:
        return kind and _converter().structure(value, kind)
    except Exception:
        raise errors.JsonRpcInvalidParams(f"The params of {method} are malformed") from None


def describe(error: BaseException) -> str:
    """An unexpected error's type and place. Its message is left out, since it may quote the user's code."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__)).rstrip()}"


@functools.cache
def _converter() -> Any:
    converter = default_converter()  # type: ignore[no-untyped-call]
    partial, whole = types.TextDocumentContentChangePartial, types.TextDocumentContentChangeWholeDocument

    def change(value: dict[str, Any], _: object) -> object:
        """Some clients write a null range for the whole document. A dropped change would corrupt our copy."""
        return converter.structure(value, partial if value.get("range") else whole)

    def member(value: object, kind: type[enum.Enum]) -> object:
        """A newer client may send a value that we do not know, and LSP says to bear with it."""
        if not isinstance(value, int | str):
            raise TypeError(kind)
        return next((each for each in kind if each.value == value), value)

    converter.register_structure_hook(partial | whole, change)
    for kind in vars(types).values():
        if isinstance(kind, enum.EnumType):
            converter.register_structure_hook(kind, member)
    return converter


class _Protocol(JsonRPCProtocol):
    def get_result_type(self, method: str) -> type[Any] | None:
        return types.METHOD_TO_TYPES.get(method, (None, extensions.Response))[1]


class _Server(JsonRPCServer):
    def report_server_error(self, error: Exception, source: object) -> None:
        """Nothing to add: the handlers have answered or logged it."""
