"""A scripted model. Run as a module, this is the server's process with one that hangs and makes noise."""

import os
import sys
import threading
import time

from infill import Result, Suggestion


def suggestion(text, covers=0):
    return Suggestion(text, 0.9, "valid", covers)


class FakeModel:
    """Both the loader and the pipeline that it loads. Clear one of its events to hold it there."""

    description = "a fake model"

    def __init__(self):
        self.suggestions = [suggestion("1")]
        self.script = {}
        """Other suggestions, for these prefixes."""
        self.load_error = self.error = None
        self.loads, self.requests, self.stopped, self.prepared = [], [], [], []
        self.may_load, self.may_answer = threading.Event(), threading.Event()
        self.may_load.set()
        self.may_answer.set()

    @property
    def model(self):
        return self

    def load(self, choice, progress):
        self.loads.append(choice)
        self.progress = progress
        progress("downloading", 0.5)
        while not self.may_load.wait(0.005):
            progress("downloading", 0.5)
        if self.load_error:
            raise self.load_error
        progress("loading", None)
        return self

    def prepare(self, request, stop):
        self.prepared.append(request)
        yield

    def steps(self, request, stop, remember=True):
        self.requests.append(request)
        try:
            while not self.may_answer.wait(0.005):
                yield
        except GeneratorExit:
            self.stopped.append(request)
            raise
        if self.error:
            raise self.error
        return Result(tuple(self.script.get(request.prefix, self.suggestions)[: request.limit]))


def until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


class _Noisy(FakeModel):
    def steps(self, request, stop, remember=True):
        print("noise from Python")
        print("noise from the first stdout", file=sys.__stdout__, flush=True)
        os.write(1, b"noise from native code\n")
        assert os.read(0, 1) == b""
        if "hang" in request.prefix:
            threading.Event().wait()
        if "fail" in request.prefix:
            raise ValueError(request.prefix)
        return super().steps(request, stop)


if __name__ == "__main__":
    import lsp_server

    lsp_server.main(_Noisy().load)
