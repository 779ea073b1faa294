import os
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from infill import MidfillError, ModelUnavailable
from infill.models.loading import DEFAULT_MODEL
from lsp_server.model import IDLE_AFTER_SECONDS
from lsp_server.settings import ModelChoice
from midfill.bench.lsp_client import AUTOMATIC
from tests.lsp_server.editing import URI, accepted, configure, flush, items, shown
from tests.lsp_server.fakes import FakeModel, until


def test_status_follows_the_load(client):
    assert client.sent("midfill/status") == [
        {"state": "loading", "message": "Loading the default model"},
        {"state": "downloading", "message": "Downloading the default model: 50%"},
        {"state": "loading", "message": "Loading the default model"},
        {"state": "ready", "message": "a fake model"},
    ]


def test_other_editors_get_a_progress_bar_and_no_status(fresh, model):
    model.may_load.clear()
    fresh.initialize(capabilities={"experimental": {}, "window": {"workDoneProgress": True}})
    fresh.wait(lambda: any(p["value"].get("percentage") == 50 for p in fresh.sent("$/progress")))
    model.may_load.set()
    fresh.wait(lambda: fresh.sent("$/progress")[-1]["value"]["kind"] == "end")
    [created] = fresh.sent("window/workDoneProgress/create")
    assert {report["token"] for report in fresh.sent("$/progress")} == {created["token"]}
    assert fresh.sent("$/progress")[0]["value"]["kind"] == "begin"
    assert fresh.sent("midfill/status") == []


def test_five_requests_cancelled_while_it_loads(fresh, model):
    model.may_load.clear()
    fresh.initialize()
    fresh.open(URI, "x = ")
    for _ in range(5):
        fresh.cancel(number := fresh.inline(URI, (0, 4)))
        assert fresh.answer(number)["error"]["code"] == -32800
    sixth = fresh.inline(URI, (0, 4))
    assert items(fresh, fresh.inline(URI, (0, 4), AUTOMATIC)) == []
    model.may_load.set()
    assert [item["insertText"] for item in items(fresh, sixth)] == ["1"]
    assert len(model.loads) == len(model.requests) == 1


def test_only_the_models_own_settings_reload_it(client, model):
    configure(client, effort="best", exclude=["*.txt"], minConfidence=0.1, contextTokens=64, deadlineMs=5)
    assert accepted(client, "x = ‸")
    assert len(model.loads) == 1
    for change in [{"model": "large"}, {"adapter": "none"}, {"device": "cpu"}, {"threads": 1}]:
        configure(client, **change)
        assert accepted(client, "x = ‸")
        assert model.loads[-1] == ModelChoice(**{**vars(model.loads[0]), **change})


def test_a_download_that_is_no_longer_wanted_is_given_up(fresh, model):
    model.may_load.clear()
    fresh.initialize({"model": "large"})
    until(lambda: model.loads)
    configure(fresh, model=DEFAULT_MODEL)
    until(lambda: len(model.loads) == 2)
    model.may_load.set()
    assert fresh.settled()["state"] == "ready"
    assert shown(fresh) == []


@pytest.mark.parametrize("error", [MidfillError("the disk is full"), OSError("the disk is full")])
def test_a_failed_load_is_shown_once_and_tried_again_on_request(fresh, model, error):
    model.load_error = error
    fresh.initialize()
    status = fresh.settled()
    assert status["state"] == "error" and "the disk is full" in status["message"]
    assert accepted(fresh, "x = ‸", trigger=AUTOMATIC) == []
    assert len(model.loads) == 1
    assert accepted(fresh, "x = ‸") == []
    assert "the disk is full" in fresh.answer(fresh.refill(URI, 1, (0, 0), (0, 1)))["error"]["message"]
    model.load_error = None
    assert accepted(fresh, "x = ‸") == ["x = 1"]
    assert fresh.settled()["state"] == "ready"
    [message] = shown(fresh)
    assert "the disk is full" in message


def test_typing_brings_a_retry_after_a_while(fresh, model, monkeypatch):
    monkeypatch.setattr("lsp_server.model.FIRST_RETRY_SECONDS", 0.05)
    model.load_error = MidfillError("no network")
    fresh.initialize()
    assert fresh.settled()["state"] == "error"
    model.load_error = None
    assert until(lambda: accepted(fresh, "x = ‸", trigger=AUTOMATIC)) == ["x = 1"]
    assert len(model.loads) == 2


def test_the_last_good_model_stays(client, model):
    model.load_error = MidfillError("no model is called lrage")
    configure(client, model="lrage")
    client.wait(lambda: shown(client))
    assert accepted(client, "x = ‸", trigger=AUTOMATIC) == ["x = 1"]
    assert shown(client) == ["Midfill: no model is called lrage. Still using the default model as it was."]
    configure(client, model=DEFAULT_MODEL)
    flush(client)
    assert client.settled()["state"] == "ready"
    assert [choice.model for choice in model.loads] == [DEFAULT_MODEL, "lrage"]


def test_idle_time_goes_to_the_cursor_and_to_the_last_automatic_request(client, model):
    client.open(URI, "a = 1\nb = ")
    client.notify("midfill/cursor", {"textDocument": {"uri": URI}, "position": {"line": 0, "character": 5}})
    assert until(lambda: model.prepared)[0].prefix == "a = 1"
    items(client, client.inline(URI, (1, 4), AUTOMATIC))
    [prepared], [asked] = until(lambda: model.prepared[1:]), model.requests
    assert replace(prepared, deadline_ms=0) == replace(asked, deadline_ms=0)


def test_an_excluded_file_is_not_read_ahead(client, model):
    for uri in ("file:///project/.env", URI):
        client.open(uri, uri)
        client.notify(
            "midfill/cursor", {"textDocument": {"uri": uri}, "position": {"line": 0, "character": 0}}
        )
        flush(client)
        time.sleep(2 * IDLE_AFTER_SECONDS)
    assert [request.suffix for request in until(lambda: model.prepared)] == [URI]


def test_after_a_long_pause_the_model_is_unloaded_until_it_is_needed(client, model):
    configure(client, unloadMinutes=0.001)
    client.wait(lambda: any("Unloaded" in line["message"] for line in client.sent("window/logMessage")))
    configure(client, unloadMinutes=0)
    assert len(model.loads) == 1
    assert accepted(client, "x = ‸")
    assert len(model.loads) == 2


@pytest.mark.slow
def test_a_model_that_was_replaced_or_unloaded_is_let_go(fresh, model):
    def load(choice, progress):
        loaded.append(weakref.ref(pipeline := FakeModel()))
        pipeline.progress = progress
        return pipeline

    loaded, model.load = [], load
    fresh.initialize({"model": "one"})
    for name in ("one", "two"):
        configure(fresh, model=name)
        assert accepted(fresh, "x = ‸") and accepted(fresh, "x = ‸", trigger=AUTOMATIC)
    until(lambda: loaded[0]() is None, 10)
    configure(fresh, model="two", unloadMinutes=0.001)
    until(lambda: loaded[1]() is None, 10)


def test_a_remote_models_outage_is_told_once_and_ends_by_itself(client, model):
    model.error = ModelUnavailable("it does not accept the key")
    assert [accepted(client, "x = ‸") for _ in range(2)] == [[], []]
    assert (len(shown(client)), client.settled()["state"]) == (1, "error")
    model.error = None
    assert accepted(client, "x = ‸")
    assert client.settled()["state"] == "ready"


def test_a_remote_model_is_not_kept_when_its_successor_fails_to_load(client, model):
    configure(client, model="http://localhost")
    assert accepted(client, "x = ‸")
    model.load_error = MidfillError("no network")
    configure(client, model=DEFAULT_MODEL)
    assert accepted(client, "x = ‸") == []
    assert len(model.requests) == 1


def test_an_outage_that_comes_and_goes_is_still_told_once(client, model):
    for error in [ModelUnavailable("it cannot fill the middle"), None] * 2:
        model.error = error
        accepted(client, "x = ‸")
        assert client.settled()["state"] == ("error" if error else "ready")
    assert shown(client) == ["Midfill: it cannot fill the middle"]


def test_a_part_that_is_downloaded_later_shows_in_the_status_and_holds_no_request_up(client, model):
    model.progress("downloading", 0.25)
    client.wait(lambda: client.sent("midfill/status")[-1]["message"].endswith("25%"))
    assert accepted(client, "x = ‸", trigger=AUTOMATIC) == ["x = 1"]
    model.progress("loading", 1.0)
    assert client.settled() == {"state": "ready", "message": "a fake model"}


def test_an_adapter_alone_is_loaded_with_the_default_model(client, model):
    configure(client, adapter="mine.safetensors")
    assert accepted(client, "x = ‸")
    assert (model.loads[-1].model, model.loads[-1].adapter) == (DEFAULT_MODEL, "mine.safetensors")


def test_an_automatic_request_is_answered_though_the_worker_is_stuck_and_the_reading_goes_on(client, model):
    def stuck(request, stop):
        released.wait()
        yield

    model.steps, released = stuck, threading.Event()
    configure(client, deadlineMs=20)
    try:
        assert accepted(client, "x = ‸", trigger=AUTOMATIC) == []
        assert accepted(client, "y = ‸", trigger=AUTOMATIC) == []
    finally:
        released.set()
    assert until(lambda: [request for request in model.prepared if request.prefix == "y = "])


def test_reading_ahead_gives_way_and_leaves_no_thread_at_low_priority(client, model):
    def policy():
        return os.sched_getscheduler(0) if sys.platform == "linux" else None

    def endless(request, stop):
        compute.submit(bool).result()
        policies.append(policy())
        try:
            while True:
                yield time.sleep(0.002)
        finally:
            policies.append("closed")

    def steps(request, stop):
        policies.extend([policy(), compute.submit(policy).result()])
        return answer(request, stop)

    policies, answer, usual = [], model.steps, policy()
    with ThreadPoolExecutor(1) as compute:
        model.prepare = endless
        accepted(client, "x = ‸", trigger=AUTOMATIC)
        until(lambda: policies)
        model.steps = steps
        assert accepted(client, "y = ‸") == ["y = 1"]
    assert policies == [getattr(os, "SCHED_BATCH", None), "closed", usual, usual]


def test_the_old_model_answers_while_its_successor_is_downloaded(client, model):
    model.may_load.clear()
    configure(client, model="smol-large")
    client.wait(lambda: client.sent("midfill/status")[-1]["message"] == "Downloading smol-large: 50%")
    assert (
        until(lambda: accepted(client, "x = ‸", trigger=AUTOMATIC), 10)
        == accepted(client, "x = ‸")
        == ["x = 1"]
    )
    model.load_error = MidfillError("its weights are damaged")
    model.may_load.set()
    assert client.settled()["message"] == "its weights are damaged. Still using the default model as it was."
    assert accepted(client, "x = ‸", trigger=AUTOMATIC) == ["x = 1"]


@pytest.mark.parametrize("error", [None, ModelUnavailable("it does not answer")])
def test_the_status_says_that_a_remote_server_is_loading_its_model(fresh, model, error):
    fresh.initialize({"model": "ollama:coder"})
    fresh.settled()
    model.error = error
    accepted(fresh, "x = ‸")
    model.progress("loading", None)
    fresh.wait(
        lambda: fresh.sent("midfill/status")[-1] == {"state": "loading", "message": "Loading ollama:coder"}
    )
    model.progress("loading", 1.0)
    assert fresh.settled()["state"] == ("error" if error else "ready")
