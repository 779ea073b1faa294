"""The command line over a model that costs nothing. Run as a module, it is that command in a process."""

import signal
import sys
import threading
import zlib

import pytest

from infill import Result, Suggestion
from midfill.cli import main, options

HANG = "# hang here"


class FakeCompleter:
    description = "a fake"

    def __init__(self):
        self.answer = lambda request: "1"
        self.requests = []
        self.loads = 0

    def load(self, args, **more):
        self.loads += 1
        return self

    def begin(self, request, *, stop=None):
        yield from ()
        return self.complete(request)

    def complete(self, request, *, stop=None, trace=None):
        self.requests.append(request)
        answer = self.answer(request)
        if isinstance(answer, Result):
            return answer
        if trace:
            trace(1, [None, answer[1:], None])
            trace(2, [answer[:1], answer[1:]])
        return Result((Suggestion(answer, 0.75, "valid"),), ms=1.0, passes=2)


def checksum(request):
    """An answer that any change in the request, but for its line ends, would change."""
    text = f"{request.prefix}|{request.suffix}".replace("\r\n", "\n").replace("\r", "\n")
    return str(zlib.crc32(text.encode()))


@pytest.fixture
def model(monkeypatch):
    fake = FakeCompleter()
    monkeypatch.setattr(options, "load_completer", fake.load)
    return fake


@pytest.fixture
def midfill(capsysbinary, monkeypatch, tmp_path):
    """Runs the command in an empty folder; gives its exit code, its output's bytes and its messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*argv):
        try:
            code = main([str(word) for word in argv])
        except SystemExit as refusal:
            code = refusal.code
        out, err = capsysbinary.readouterr()
        return code, out, err.decode()

    return run


def _answer_or_hang(request):
    if HANG in request.prefix:
        print("hanging", file=sys.stderr, flush=True)
        threading.Event().wait(60)
    return checksum(request)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    _fake = FakeCompleter()
    _fake.answer = _answer_or_hang
    options.load_completer = _fake.load
    sys.exit(main())
