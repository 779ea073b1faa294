"""The server asks the language's own server through the editor, and the editor's secret store for a key."""

import os

import pytest

from lsp_server.hint_sources import call_start, name_start, names_in, signature_in
from midfill.bench.lsp_client import AUTOMATIC, INVOKED, position
from tests.lsp_server.editing import Typist, accepted, configure, flush, items
from tests.lsp_server.fakes import suggestion, until

NAMES = [[{"label": "total"}, {"label": "size"}]]


@pytest.mark.parametrize(
    "marked", ["cart.‸to", "a::‸", "p->‸é$", "from a import b, ‸c", "use a::{‸", "import a as b", "x = y", ""]
)
def test_where_names_are_asked_for(marked):
    assert name_start(marked.replace("‸", "")) == (marked.index("‸") if "‸" in marked else None)


@pytest.mark.parametrize("marked", ["f(‸", "f(‸g(1), ", "f(g(‸", "f(1)", ""])
def test_where_a_signature_is_asked_for(marked):
    assert call_start(marked.replace("‸", "")) == (marked.index("‸") if "‸" in marked else None)


def test_what_is_taken_from_the_answers():
    entries = [
        {"label": "f(int)", "filterText": ".total"},
        {"label": "size?"},
        {"label": "for", "kind": 15},
        3,
    ]
    assert names_in([{"isIncomplete": True, "items": entries}, [{"label": "size"}], None]) == [
        "total",
        "size",
    ]
    assert names_in([*NAMES, {"isIncomplete": True, "items": [{"label": "a"}] * 100}]) == []
    signatures = [{"label": "add()"}, {"label": "add(item)"}]
    assert signature_in([None, {"signatures": signatures, "activeSignature": 1}]) == "add(item)"
    assert signature_in([{"signatures": signatures, "activeSignature": 7}]) == "add()"


@pytest.fixture
def editor(fresh, monkeypatch):
    """One that leaves the server's own requests for the test to answer."""
    send = fresh.send
    monkeypatch.setattr(fresh, "send", lambda **message: "result" in message or send(**message))

    def reply(method, result, number=0):
        asked = fresh.wait(lambda: [each for each in fresh.received if each["method"] == method][number:])[0]
        send(id=asked["id"], result=result)
        return asked["params"]

    fresh.reply = reply
    fresh.initialize(
        capabilities={"experimental": dict.fromkeys(["midfillStatus", "midfillRelay", "midfillKeys"], True)}
    )
    fresh.settled()
    return fresh


@pytest.mark.parametrize(
    ("text", "trigger", "is_replaced"),
    [("um()", AUTOMATIC, True), ("ize()", AUTOMATIC, False), ("um()", INVOKED, False)],
)
def test_late_names_replace_an_automatic_suggestion_that_is_none_of_them(
    editor, model, text, trigger, is_replaced
):
    model.suggestions = [suggestion(text)]
    typist = Typist(editor, "😀 = cart.s‸")
    assert typist.offered(trigger) == [text]
    asked = editor.reply("midfill/relay", NAMES)
    assert (asked["method"], asked["position"]) == ("textDocument/completion", position((0, 10)))
    until(lambda: flush(editor) or editor.sent("midfill/askAgain") or not is_replaced, 10)
    until(lambda: typist.offered(INVOKED) and model.requests[-1].names == ("total", "size"), 10)
    assert len(editor.sent("midfill/askAgain")) == is_replaced
    assert len(editor.sent("midfill/relay")) == 1


def test_with_nothing_to_show_the_names_are_waited_for(editor, model):
    model.suggestions = []
    typist = Typist(editor, "cart.‸")
    number = editor.inline(typist.uri, typist.at, AUTOMATIC)
    until(lambda: model.prepared)
    model.suggestions = [suggestion("total")]
    editor.reply("midfill/relay", NAMES)
    assert [item["insertText"] for item in items(editor, number)] == ["total"]
    assert [request.names for request in model.requests] == [(), ("total", "size")]


def test_typing_along_to_a_dot_asks_too(editor, model):
    model.suggestions = [suggestion("cart.sum()")]
    typist = Typist(editor, "x = ‸")
    typist.offered()
    typist.make("x = cart.‸").tell("midfill/cursor")
    editor.reply("midfill/relay", NAMES)
    assert editor.wait(lambda: editor.sent("midfill/askAgain")) == [{"textDocument": {"uri": typist.uri}}]


def test_names_for_text_that_has_changed_are_dropped(editor, model):
    typist = Typist(editor, "a = 1\ncart.‸")
    typist.offered()
    typist.make("a = 2\ncart.‸")
    editor.reply("midfill/relay", NAMES)
    typist.offered(), typist.offered()
    assert [request.names for request in model.requests] == [(), (), ()]


def test_a_late_server_is_asked_again_and_its_signature_is_read(editor, model):
    def has_signature():
        return typist.offered() and any("add(item)" in each.text for each in model.requests[-1].related)

    typist = Typist(editor, "add(‸")
    typist.offered()
    assert editor.reply("midfill/relay", None)["method"] == "textDocument/signatureHelp"
    until(lambda: typist.offered() and len(editor.sent("midfill/relay")) == 2, 10)
    editor.reply("midfill/relay", [{"signatures": [{"label": "add(item)"}]}], 1)
    until(has_signature, 10)


def test_a_stored_key_reaches_only_its_own_service(editor, model, monkeypatch):
    def load(choice, progress):
        keys.append(os.environ.get("MIDFILL_API_KEY"))
        return model

    monkeypatch.delenv("MIDFILL_API_KEY", raising=False)
    keys, model.load = [], load
    for number, (port, key) in enumerate([(1, "first"), (2, None)]):
        configure(editor, model=f"http://LOCALHOST:{port}/v1#coder")
        assert editor.reply("midfill/key", key, number) == {"service": f"http://localhost:{port}"}
        assert accepted(editor, "x = ‸")
    assert keys == ["first", None]
    assert editor.answer(editor.request("midfill/model"))["result"]["service"] == "http://localhost:2"
