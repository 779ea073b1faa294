import json

import pytest

from lsp_server.framing import UNREADABLE, read_messages

FIRST = {"id": 1, "text": "é} Content-Length: 5\r\n\r\n{}"}
SECOND = {"id": 2}


def framed(message, header="Content-Length: {}\r\n", off_by=0):
    body = json.dumps(message, ensure_ascii=False).encode()
    return header.format(len(body) + off_by).encode() + b"\r\n" + body


class Trickle:
    def __init__(self, data, size):
        self.chunks = (data[at : at + size] for at in range(0, len(data), size))

    def read(self, _):
        return next(self.chunks, b"")


@pytest.fixture(params=[1, 7, 1000])
def read(request):
    return lambda data: list(read_messages(Trickle(data, request.param)))


@pytest.mark.parametrize(
    "header",
    [
        "Content-Length: {}\r\n",
        "content-length:{}\r\n",
        "Content-Length: {}\n",
        "Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: {}\r\n",
        "Content-Length: {}\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n",
        "Content-Length: many\r\n",
        "a stray line\nContent-Length: {}\r\n",
    ],
)
def test_headers(read, header):
    assert read(framed(FIRST, header) + framed(SECOND, header)) == [FIRST, SECOND]


@pytest.mark.parametrize("off_by", [-100, -20, -1, 1, 20, 10**9])
def test_a_wrong_length_loses_nothing(read, off_by):
    assert read(framed(FIRST, off_by=off_by) + framed(SECOND)) == [FIRST, SECOND]
    assert read(framed(FIRST, off_by=off_by)) == [FIRST]


@pytest.mark.parametrize("body", [b"{oops", b"", b"[" * 2000])
def test_a_body_that_is_not_json_costs_only_itself(read, body):
    assert read(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) + framed(SECOND)) == [UNREADABLE, SECOND]


def test_an_illegal_byte_stays_one_character(read):
    assert read(b'Content-Length: 10\r\n\r\n{"t": "\xe9"}') == [{"t": "\udce9"}]
