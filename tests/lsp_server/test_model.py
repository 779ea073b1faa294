import time

import pytest

from infill import MidfillError, ModelUnavailable
from lsp_server.settings import ModelChoice
from lsp_server.worker import IDLE_AFTER_SECONDS
from midfill.bench.lsp_client import AUTOMATIC
from tests.lsp_server.editing import URI, accepted, configure, flush, items, shown
from tests.lsp_server.fakes import until


def test_status_follows_the_load(client):
    assert client.sent("midfill/status") == [
        {"state": "loading", "message": "Loading base"},
        {"state": "downloading", "message": "Downloading base: 50%"},
        {"state": "loading", "message": "Loading base"},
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
    configure(fresh, model="base")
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
    assert shown(client) == ["Midfill: no model is called lrage. Still using base as it was."]
    configure(client, model="base")
    flush(client)
    assert client.settled()["state"] == "ready"
    assert [choice.model for choice in model.loads] == ["base", "lrage"]


def test_idle_time_goes_to_the_cursor_and_to_the_last_automatic_request(client, model):
    client.open(URI, "a = 1\nb = ")
    client.notify("midfill/cursor", {"textDocument": {"uri": URI}, "position": {"line": 0, "character": 5}})
    assert until(lambda: model.prepared)[0].prefix == "a = 1"
    items(client, client.inline(URI, (1, 4), AUTOMATIC))
    assert until(lambda: model.prepared[1:]) == model.requests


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
    configure(client, model="base")
    assert accepted(client, "x = ‸") == []
    assert len(model.requests) == 1
