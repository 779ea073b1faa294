"""Every request gets exactly one answer. The `fresh` fixture checks that none got two."""

import json
import random
from importlib import resources

import pytest

from infill import MidfillError
from midfill.bench.lsp_client import AUTOMATIC, INVOKED
from tests.lsp_server.editing import URI, accepted, flush, items, shown
from tests.lsp_server.fakes import until

INLINE = "textDocument/inlineCompletion"
CANCELLED = -32800


def code(client, number):
    return client.answer(number)["error"]["code"]


def test_capabilities(fresh):
    capabilities = fresh.initialize()
    assert capabilities["inlineCompletionProvider"] == {}
    assert capabilities["positionEncoding"] == "utf-16"
    assert capabilities["textDocumentSync"] == {"openClose": True, "change": 2}
    assert capabilities["executeCommandProvider"] == {"commands": ["midfill.refill"]}
    assert "completionProvider" not in capabilities


def test_requests_out_of_turn_are_refused(fresh):
    assert code(fresh, fresh.inline(URI, (0, 0))) == -32002
    assert code(fresh, fresh.request("initialize", {"capabilities": 3})) == -32602
    fresh.initialize()
    assert code(fresh, fresh.request("initialize", {"capabilities": {}})) == -32600
    assert fresh.answer(fresh.request("shutdown", {}))["result"] is None
    assert code(fresh, fresh.inline(URI, (0, 0))) == -32600


def test_bad_requests_get_an_error_and_the_next_is_served(client):
    good = {
        "textDocument": {"uri": URI},
        "position": {"line": 0, "character": 0},
        "context": {"triggerKind": 1},
    }
    for params in [
        None,
        [],
        "x",
        {},
        {**good, "position": {"line": -1, "character": 0}},
        {**good, "context": {}},
    ]:
        assert code(client, client.request(INLINE, params)) == -32602
    client.send(id="no params", method=INLINE)
    assert code(client, "no params") == -32602
    client.send(id="unknown", method="textDocument/hover")
    assert code(client, "unknown") == -32601
    client.send(id="no method")
    assert code(client, "no method") == -32600
    client.send(id="old", method=INLINE, params=good, jsonrpc="1.0")
    assert code(client, "old") == -32600
    assert accepted(client, "x = ‸") == ["x = 1"]


def test_messages_without_a_usable_id_are_answered_with_a_null_one(client):
    client.write(b"Content-Length: 5\r\n\r\n{oops")
    client.write(b"Content-Length: 2\r\n\r\n[]")
    client.send(id=[1], method=INLINE)
    flush(client)
    assert [answer["error"]["code"] for answer in client.answers[None]] == [-32700, -32600, -32600]


def test_bad_notifications_are_ignored(client):
    client.notify("textDocument/didOpen", {"textDocument": 1})
    client.notify("$/cancelRequest")
    client.notify("no/suchThing")
    client.cancel(999)
    client.change("untitled:never-opened", 2, (0, 0), (0, 0), "x")
    client.send(id="never asked", result=None)
    assert accepted(client, "x = ‸") == ["x = 1"]
    assert shown(client) == []


def test_cancelling_stops_the_decoding(client, model):
    model.may_answer.clear()
    client.open(URI, "x = ")
    number = client.inline(URI, (0, 4))
    until(lambda: model.requests)
    client.cancel(number)
    assert code(client, number) == CANCELLED
    until(lambda: model.stopped)


def test_the_newest_request_wins_and_no_queue_builds_up(fresh, model):
    model.may_load.clear()
    fresh.initialize()
    fresh.open(URI, "x" * 50)
    *older, newest = [fresh.inline(URI, (0, column)) for column in range(50)]
    assert [items(fresh, number) for number in older] == [[]] * 49
    model.may_load.set()
    assert len(items(fresh, newest)) == 1
    assert [request.prefix for request in model.requests] == ["x" * 49]


def test_a_newer_request_stops_the_one_being_decoded(client, model):
    model.may_answer.clear()
    client.open(URI, "ab")
    older = client.inline(URI, (0, 1), AUTOMATIC)
    until(lambda: model.requests)
    newer = client.inline(URI, (0, 2), AUTOMATIC)
    assert items(client, older) == []
    assert until(lambda: model.stopped)[0].prefix == "a"
    model.may_answer.set()
    assert len(items(client, newer)) == 1


def test_a_request_sees_the_text_as_it_was_when_it_arrived(fresh, model):
    model.may_load.clear()
    fresh.initialize()
    fresh.open(URI, "x = ")
    number = fresh.inline(URI, (0, 4))
    fresh.change(URI, 2, (0, 0), (0, 4), "other")
    flush(fresh)
    model.may_load.set()
    assert items(fresh, number)
    assert model.requests[0].prefix == "x = "


def test_a_cancel_storm(client):
    rng = random.Random(0)
    client.open(URI, "x = ")
    numbers = []
    for _ in range(500):
        numbers.append(client.inline(URI, (0, 4), rng.choice([AUTOMATIC, INVOKED])))
        for _ in range(rng.randrange(3)):
            client.cancel(rng.choice(numbers[-3:]))
    for number in numbers:
        answer = client.answer(number)
        assert "result" in answer or answer["error"]["code"] == CANCELLED
    assert accepted(client, "x = ‸") == ["x = 1"]


def test_shutdown_answers_what_is_still_open(client, model):
    model.may_answer.clear()
    client.open(URI, "x = ")
    number = client.inline(URI, (0, 4))
    assert client.answer(client.request("shutdown"))["result"] is None
    assert code(client, number) == CANCELLED


@pytest.mark.parametrize(
    "error", [ValueError("private"), MidfillError("too deep"), SystemExit(), StopIteration()]
)
def test_a_failing_engine_gives_an_empty_list_and_no_toast(client, model, error):
    model.error = error
    assert accepted(client, "x = ‸") == []
    logged = client.sent("window/logMessage")[-1]["message"]
    assert logged == "too deep" or (logged.startswith("A completion failed") and "private" not in logged)
    assert shown(client) == []
    model.error = None
    assert accepted(client, "x = ‸") == ["x = 1"]


def test_a_whole_document_change_may_carry_a_null_range(client, model):
    client.open(URI, "old")
    params = {"textDocument": {"uri": URI, "version": 2}, "contentChanges": [{"range": None, "text": "new"}]}
    client.notify("textDocument/didChange", params)
    assert items(client, client.inline(URI, (0, 3)))
    assert model.requests[0].prefix == "new"


@pytest.mark.parametrize("name", ["emacs_v29.1", "neovim_v0.11.0", "visual_studio_code_v1.65.2"])
def test_real_editors_capabilities_are_understood(fresh, name):
    recorded = json.loads(resources.files("pytest_lsp.clients").joinpath(f"{name}.json").read_text())
    encoding = fresh.initialize(capabilities=recorded["capabilities"])["positionEncoding"]
    assert accepted(fresh, "é = ‸", encoding=encoding) == ["é = 1"]


def test_values_from_a_newer_protocol_are_borne_with(fresh):
    symbols = {"symbolKind": {"valueSet": [1, 27]}, "tagSupport": {"valueSet": [1, 2]}}
    completion = {"completionItem": {"documentationFormat": ["asciidoc"]}, "insertTextMode": 9}
    capabilities = {
        "workspace": {"symbol": symbols, "workspaceEdit": {"failureHandling": "new"}},
        "textDocument": {"documentSymbol": symbols, "completion": completion},
    }
    fresh.initialize({"completionMenu": True}, capabilities, trace="compact")
    assert accepted(fresh, "x = ‸") == ["x = 1"]
    params = {"textDocument": {"uri": URI}, "position": {"line": 0, "character": 4}}
    assert items(fresh, fresh.request("textDocument/completion", {**params, "context": {"triggerKind": 7}}))
