"""An editor's side of a document, written as plainly as possible to check the server's against."""

import re

from midfill.bench.lsp_client import AUTOMATIC, INVOKED, position, span

CURSOR = "‸"
URI = "untitled:1"
ENCODINGS = ["utf-8", "utf-16", "utf-32"]


def columns(text, encoding="utf-16"):
    if encoding == "utf-8":
        return len(text.encode())
    return len(text) + (sum(ord(c) > 0xFFFF for c in text) if encoding == "utf-16" else 0)


def position_of(text, offset, encoding="utf-16"):
    lines = re.split("\r\n|\r|\n", text[:offset])
    return len(lines) - 1, columns(lines[-1], encoding)


def places(text):
    """Every offset where a cursor can be: not between a CR and its LF."""
    return [at for at in range(len(text) + 1) if text[max(at - 1, 0) : at + 1] != "\r\n"]


def applied(text, range, new, encoding="utf-16"):
    offsets = {position_of(text, at, encoding): at for at in places(text)}
    start, end = (offsets[range[side]["line"], range[side]["character"]] for side in ("start", "end"))
    return text[:start] + new + text[end:]


def items(client, number):
    return client.answer(number)["result"]["items"]


def open_marked(client, marked, uri=URI, language="python", encoding="utf-16"):
    """Opens the text without its cursor mark, and gives the cursor's position."""
    text = marked.replace(CURSOR, "")
    client.open(uri, text, language)
    return position_of(text, marked.index(CURSOR), encoding)


def accepted(client, marked, uri=URI, language="python", encoding="utf-16", trigger=INVOKED, **context):
    """The document after accepting each item offered at the mark."""
    at = open_marked(client, marked, uri, language, encoding)
    text = marked.replace(CURSOR, "")
    offered = items(client, client.inline(uri, at, trigger, **context))
    return [applied(text, item["range"], item["insertText"], encoding) for item in offered]


def configure(client, **settings):
    client.notify("workspace/didChangeConfiguration", {"settings": {"midfill": settings}})


def flush(client):
    """Returns once the server has handled all that was sent before."""
    client.answer(client.request("no/suchMethod"))


def shown(client):
    return [params["message"] for params in client.sent("window/showMessage")]


def shared(one, other):
    return next(
        (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )


class Typist:
    """An open document that is edited by showing how it reads afterwards, with its cursor mark."""

    def __init__(self, client, marked, uri=URI, language="python", *, whole=False):
        self.client, self.uri, self.version, self._whole = client, uri, 1, whole
        self.text, self.at = marked.replace(CURSOR, ""), open_marked(client, marked, uri, language)

    @property
    def document(self):
        return {"uri": self.uri, "version": self.version}

    def make(self, marked):
        old, new = self.text, marked.replace(CURSOR, "")
        self.text, self.at, self.version = new, position_of(new, marked.index(CURSOR)), self.version + 1
        head = shared(old, new)
        tail = shared(old[head:][::-1], new[head:][::-1])
        replaced = span(position_of(old, head), position_of(old, len(old) - tail))
        change = {"text": new} if self._whole else {"range": replaced, "text": new[head : len(new) - tail]}
        self.client.notify(
            "textDocument/didChange", {"textDocument": self.document, "contentChanges": [change]}
        )
        return self

    def tell(self, method, **params):
        self.client.notify(
            method, {"textDocument": {"uri": self.uri}, "position": position(self.at), **params}
        )
        return self

    def offered(self, trigger=AUTOMATIC):
        return [
            item["insertText"] for item in items(self.client, self.client.inline(self.uri, self.at, trigger))
        ]
