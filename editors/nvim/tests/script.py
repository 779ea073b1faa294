"""The test's end of the fake server."""

import json
import sys
from pathlib import Path

from editors.nvim.tests.editor import until

INLINE = "textDocument/inlineCompletion"
COMMAND = "workspace/executeCommand"


def snippet(value):
    return {"kind": "snippet", "value": value}


class Script:
    def __init__(self, editor, name="midfill"):
        self.editor = editor
        self.name = name
        self.log = editor.folder / f"{name}.jsonl"
        self.log.touch()
        self.taken = 0

    def command(self, role="ready"):
        return [sys.executable, "-IS", str(Path(__file__).with_name("fake_server.py")), str(self.log), role]

    def setup(self, role="ready", **options):
        self.editor.setup(**{"cmd": self.command(role), "debounce_ms": 0, **options})

    def attach(self, role):
        """Starts it as the language's own server."""
        self.editor.lua("vim.lsp.start(...)", {"name": self.name, "cmd": self.command(role)})
        until(lambda: self.received("textDocument/didOpen"))

    def received(self, method):
        lines = self.log.read_text(encoding="utf-8").split("\n")[:-1]
        return [message for message in map(json.loads, lines) if message.get("method") == method]

    def request(self, method=INLINE):
        """Waits for a request that has not been taken yet, and that the editor is waiting for."""
        pending = (
            "local client = vim.lsp.get_clients({ name = select(2, ...) })[1] "
            "return client and vim.tbl_get(client.requests, ..., 'type') == 'pending'"
        )

        def latest():
            found = self.received(method)[self.taken :] if method == INLINE else self.received(method)
            return found and self.editor.lua(pending, found[-1]["id"], self.name) and found[-1]

        request = until(latest)
        if method == INLINE:
            self.taken = len(self.received(INLINE))
        return request

    def notify(self, method, params):
        self.editor.lua(
            "local name, method, params = ... vim.lsp.get_clients({ name = name })[1]:notify(method, params)",
            self.name,
            method,
            params,
        )

    def send(self, **message):
        self.notify("test/send", {"json": json.dumps(message)})
        self.settle()

    def settle(self):
        """Returns after the editor's timers have run and both sides have read what was sent so far."""
        self.editor.lua(
            "vim.wait(50) vim.lsp.get_clients({ name = ... })[1]:request_sync('test/ping', {}, 60000)",
            self.name,
        )

    def reply(self, method, result):
        self.send(id=self.request(method)["id"], result=result)

    def answer(self, request, *texts, covers=0, **fields):
        start = request["params"]["position"]
        span = {"start": start, "end": {**start, "character": start["character"] + covers}}
        items = [{"insertText": text, "range": span, **fields} for text in texts]
        self.send(id=request["id"], result={"items": items})

    def offer(self, *texts, **options):
        self.answer(self.request(), *texts, **options)

    def report(self, state, message):
        self.send(method="midfill/status", params={"state": state, "message": message})

    def is_quiet(self):
        """Whether every request for a suggestion has been taken."""
        self.settle()
        return len(self.received(INLINE)) == self.taken
