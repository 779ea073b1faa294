"""A small LSP client on a pair of streams, which keeps all that the server sends. It checks the framing."""

import itertools
import json
import os
import shutil
import subprocess
import sysconfig
import threading
from collections.abc import Callable, Sequence
from typing import IO, Any, TypeVar

T = TypeVar("T")
Message = dict[str, Any]
MIDFILL = shutil.which("midfill", path=sysconfig.get_path("scripts")) or "midfill"
INVOKED, AUTOMATIC = 1, 2


class LspClient:
    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self.answers: dict[int | str | None, list[Message]] = {}
        """Every answer by its request's id, so that a second one shows."""
        self.received: list[Message] = []
        """The server's notifications and requests."""
        self.configuration: object = None
        """What `workspace/configuration` is answered with."""
        self.ended: str | None = None
        """Why no more will come."""
        self._sink = sink
        self._ids = itertools.count(1)
        self._arrived = threading.Condition()
        self._writing = threading.Lock()
        threading.Thread(target=self._read, args=(source,), daemon=True).start()

    def write(self, data: bytes) -> None:
        with self._writing:
            self._sink.write(data)
            self._sink.flush()

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, params: object = None) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, params: object = None) -> int:
        """Gives the id, without waiting."""
        number = next(self._ids)
        self.send(id=number, method=method, params=params)
        return number

    def answer(self, number: int | str | None, timeout: float = 120) -> Message:
        return self.wait(lambda: self.answers.get(number), timeout)[0]

    def wait(self, find: Callable[[], T | None], timeout: float = 120) -> T:
        """Blocks until `find`, tried after each message, gives something."""
        with self._arrived:
            self._arrived.wait_for(lambda: find() or self.ended, timeout)
            if found := find():
                return found
        raise TimeoutError(self.ended or f"the server did not send it in {timeout} s")

    def sent(self, method: str) -> list[Any]:
        """The params of each message of that method from the server."""
        return [message.get("params") for message in self.received if message["method"] == method]

    def initialize(
        self, settings: object = None, capabilities: Message | None = None, **params: object
    ) -> Any:
        """Sends `initialize` and `initialized`, and gives the server's capabilities."""
        capabilities = {"experimental": {"midfillStatus": True}, **(capabilities or {})}
        params = {"processId": os.getpid(), "initializationOptions": settings, **params}
        answer = self.answer(self.request("initialize", {"capabilities": capabilities, **params}))
        self.notify("initialized", {})
        return answer["result"]["capabilities"]

    def settled(self, timeout: float = 900) -> Message:
        """Waits until the model is ready or has failed, and gives that status."""

        def last() -> Message | None:
            statuses = self.sent("midfill/status")
            return statuses[-1] if statuses and statuses[-1]["state"] in ("ready", "error") else None

        return self.wait(last, timeout)

    def open(self, uri: str, text: str, language: str = "python") -> None:
        item = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, uri: str, version: int, start: Sequence[int], end: Sequence[int], text: str) -> None:
        changes = [{"range": span(start, end), "text": text}]
        document = {"uri": uri, "version": version}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def inline(self, uri: str, at: Sequence[int], trigger: int = INVOKED, **context: object) -> int:
        params = {"textDocument": {"uri": uri}, "position": position(at)}
        return self.request(
            "textDocument/inlineCompletion", {**params, "context": {"triggerKind": trigger, **context}}
        )

    def refill(self, uri: str, version: int, start: Sequence[int], end: Sequence[int]) -> int:
        argument = {"textDocument": {"uri": uri, "version": version}, "range": span(start, end)}
        return self.request(
            "workspace/executeCommand", {"command": "midfill.refill", "arguments": [argument]}
        )

    def cancel(self, number: int) -> None:
        self.notify("$/cancelRequest", {"id": number})

    def _read(self, source: IO[bytes]) -> None:
        ended = "the server closed its output"
        try:
            while (message := _read_message(source)) is not None:
                if "method" in message and "id" in message:
                    pulled = message["method"] == "workspace/configuration"
                    self.send(id=message["id"], result=[self.configuration] if pulled else None)
                with self._arrived:
                    if "method" in message:
                        self.received.append(message)
                    else:
                        self.answers.setdefault(message["id"], []).append(message)
                    self._arrived.notify_all()
        except (OSError, ValueError, KeyError) as error:
            ended = f"the server's output is not LSP: {error!r}"
        with self._arrived:
            self.ended = ended
            self._arrived.notify_all()


def start(
    command: Sequence[str] = (MIDFILL, "lsp"), **options: Any
) -> tuple[subprocess.Popen[bytes], LspClient]:
    """A server's process, and a client connected to it. `options` go to `Popen`."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
    assert process.stdout and process.stdin
    return process, LspClient(process.stdout, process.stdin)


def position(at: Sequence[int]) -> Message:
    return {"line": at[0], "character": at[1]}


def span(start: Sequence[int], end: Sequence[int]) -> Message:
    return {"start": position(start), "end": position(end)}


def _read_message(source: IO[bytes]) -> Message | None:
    headers = {}
    while (line := source.readline()) != b"\r\n":
        if not line:
            return None
        name, _, value = line.partition(b": ")
        if name not in (b"Content-Length", b"Content-Type"):
            raise ValueError(line)
        headers[name] = value
    message: Message = json.loads(source.read(int(headers[b"Content-Length"])))
    return message
