"""A language server that logs what it is sent and leaves the answering to the test.

The test answers by having the editor send `test/send`, whose parameters come straight back as a message.
"""

import json
import os
import sys
from pathlib import Path


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()


def serve(log, role):
    """The roles "language" and "slow" stand for a language's own server; the first answers by itself."""
    language = {"completionProvider": {}, "signatureHelpProvider": {}}
    offered = language if role in ("language", "slow") else {"inlineCompletionProvider": True}
    for message in messages():
        with log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(message) + "\n")
        match message.get("method"):
            case "initialize" if role == "broken":
                sys.exit(3)
            case "initialize":
                old = {"serverInfo": {"name": "midfill", "version": "0.1.0"}} if role == "old" else {}
                send(id=message["id"], result={"capabilities": {"textDocumentSync": 1, **offered}, **old})
            case "initialized" if role in ("ready", "loading"):
                send(method="midfill/status", params={"state": role, "message": "a fake"})
            case "textDocument/completion" if role == "language":
                send(id=message["id"], result=[{"label": "total_cost"}, {"label": "total_weight"}])
            case "shutdown" | "test/ping":
                send(id=message["id"], result=None)
            case "exit":
                return
            case "test/send":
                send(**json.loads(message["params"]["json"]))
            case "test/crash":
                os._exit(1)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2])
