"""The server as a process of its own."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from midfill.bench.lsp_client import MIDFILL, start
from tests.lsp_server.editing import URI, accepted, flush, shown
from tests.lsp_server.fakes import until

pytestmark = pytest.mark.slow

NOISY = (sys.executable, "-m", "tests.lsp_server.fakes")


@pytest.fixture
def launch(tmp_path):
    """Starts a server, and gives its process, a client, and a function that reads its standard error."""
    started, log = [], tmp_path / "stderr"

    def launch(command, **environment):
        with log.open("wb") as stderr:
            options = {"stderr": stderr, "cwd": Path(__file__).parents[2], "env": os.environ | environment}
            process, client = start(command, **options)
        started.append(process)
        return process, client, log.read_text

    yield launch
    for process in started:
        with process:
            process.kill()


def test_only_lsp_reaches_stdout_and_no_code_reaches_the_log(launch):
    process, client, log = launch(NOISY)
    client.initialize()
    assert accepted(client, "x = ‸") == ["x = 1"]
    assert accepted(client, "fail = canary + ‸") == []
    assert "error" in client.answer(client.refill(URI, 1, (0, 16), (0, 16)))
    client.notify("textDocument/didOpen", {"textDocument": {"text": "canary"}})

    client.answer(client.request("shutdown"))
    client.notify("exit")
    assert process.wait(60) == 0
    assert client.wait(lambda: client.ended) == "the server closed its output"
    assert log().count("noise from") == 9
    assert "canary" not in log() + repr(client.received) + repr(client.answers)


def test_it_exits_when_its_input_ends_in_mid_request(launch):
    process, client, log = launch(NOISY)
    client.initialize()
    client.open(URI, "hang")
    client.inline(URI, (0, 4))
    until(lambda: "noise" in log())
    process.stdin.close()
    assert process.wait(60) == 1


def test_it_idles_and_exits_when_the_editor_is_killed_in_mid_request(launch):
    process, client, log = launch(NOISY)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        client.initialize(processId=editor.pid)
        client.open(URI, "hang")
        client.inline(URI, (0, 4))
        until(lambda: "noise" in log())

        before = sum(psutil.Process(process.pid).cpu_times()[:2])
        time.sleep(1)
        assert sum(psutil.Process(process.pid).cpu_times()[:2]) - before < 0.1

        editor.kill()
        assert process.wait(60) == 1


def test_an_editors_id_from_another_machine_is_not_watched(fresh):
    fresh.initialize(processId=2**31 - 1)
    assert accepted(fresh, "x = ‸") == ["x = 1"]


def test_initialize_is_answered_before_torch_is_imported_and_an_unknown_model_is_one_message(
    launch, tmp_path
):
    _, client, log = launch((MIDFILL, "lsp"), PYTHONPROFILEIMPORTTIME="1", HF_HUB_OFFLINE="1")
    params = {"capabilities": {}, "initializationOptions": {"model": str(tmp_path / "no-such-model")}}
    assert client.answer(client.request("initialize", params))["result"]["serverInfo"]["name"] == "midfill"
    flush(client)
    imported = {line.split("|")[-1].strip() for line in log().splitlines()}
    assert "pygls" in imported and not {"torch", "transformers"} & imported

    client.notify("initialized", {})
    [message] = client.wait(lambda: shown(client))
    assert "no-such-model" in message and "Traceback" not in message + log()
