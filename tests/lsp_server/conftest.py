"""The whole server in a thread, on real pipes, with a scripted model."""

import asyncio
import os
import threading

import pytest

from lsp_server.server import serve
from lsp_server.settings import Settings
from midfill.bench.lsp_client import LspClient
from tests.lsp_server.fakes import FakeModel


@pytest.fixture
def model():
    fake = FakeModel()
    yield fake
    fake.may_load.set()
    fake.may_answer.set()


@pytest.fixture
def fresh(model):
    """A client that has not sent `initialize` yet."""
    (server_in, client_out), (client_in, server_out) = os.pipe(), os.pipe()

    def run():
        with os.fdopen(server_out, "wb") as sink:
            asyncio.run(serve(source, sink, lambda *args: model.load(*args), Settings()))

    with os.fdopen(server_in, "rb", buffering=0) as source, os.fdopen(client_in, "rb") as answers:
        server = threading.Thread(target=run, daemon=True)
        server.start()
        with os.fdopen(client_out, "wb") as requests:
            client = LspClient(answers, requests)
            yield client
        server.join(60)
        assert client.wait(lambda: client.ended) == "the server closed its output"
    assert all(len(answers) == 1 for number, answers in client.answers.items() if number is not None)


@pytest.fixture
def client(fresh, tmp_path):
    """A client whose server is ready, with `tmp_path` as its workspace."""
    fresh.initialize(rootUri=tmp_path.as_uri())
    assert fresh.settled()["state"] == "ready"
    return fresh
