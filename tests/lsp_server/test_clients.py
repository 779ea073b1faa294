"""Other people's clients, with messages shaped as their source makes them."""

import pytest

from midfill.bench.lsp_client import AUTOMATIC, position
from tests.lsp_server.editing import URI, Typist, applied, items, open_marked
from tests.lsp_server.fakes import suggestion, until

NEOVIM = {
    "clientInfo": {"name": "Neovim", "version": "0.12.2"},
    "capabilities": {"general": {"positionEncodings": ["utf-8", "utf-16", "utf-32"]}},
}
LSP4IJ = {
    "clientInfo": {"name": "PyCharm 2025.1", "version": "PyCharm (build PY-251.23774.444)"},
    "capabilities": {
        "general": {"positionEncodings": ["utf-16"]},
        "textDocument": {
            "completion": {"completionItem": {"snippetSupport": True}},
            "inlineCompletion": {"dynamicRegistration": True},
        },
    },
}
COUNT = 'def count(s):\n    pos‸ = 0\n    print("é😀", pos)\n    return pos\n'


def copilot_edits(fresh, tmp_path, **more):
    assert fresh.initialize(**NEOVIM, rootUri=tmp_path.as_uri())["positionEncoding"] == "utf-16"
    fresh.settled()
    typist = Typist(fresh, COUNT, (tmp_path / "a.py").as_uri()).make(COUNT.replace("pos‸", "offset‸"))
    fresh.notify("textDocument/didFocus", {"textDocument": {"uri": typist.uri}})
    params = {"textDocument": typist.document, "position": position(typist.at), **more}
    return typist, fresh.answer(fresh.request("textDocument/copilotInlineEdit", params))["result"]["edits"]


def test_copilot_lsp_applies_the_first_edit_in_utf16_whatever_was_agreed(fresh, tmp_path):
    typist, edits = copilot_edits(fresh, tmp_path)
    fresh.notify("textDocument/didShowInlineEdit", {"item": {}})
    assert 'print("é😀", offset)\n' in applied(typist.text, edits[0]["range"], edits[0]["text"], "utf-16")


def test_sidekick_applies_every_edit_that_has_the_buffers_version(fresh, tmp_path):
    typist, edits = copilot_edits(fresh, tmp_path, context={"triggerKind": 2})
    assert [(edit["textDocument"], edit["text"]) for edit in edits] == [(typist.document, "offset")]


@pytest.mark.parametrize(
    ("marked", "text", "covers", "result"),
    [
        ("print(‸)", "len(xs))", 1, "print(len(xs))"),
        ('if f("‸")', 'a", 1):', 2, 'if f("a")'),
        ("f(‸)", "a) + g(b)", 1, "f(a) + g(b)"),
        ("f(‸)", ") + 1", 1, None),
    ],
)
def test_lsp4ij_keeps_the_text_after_the_cursor(fresh, model, marked, text, covers, result):
    fresh.initialize(**LSP4IJ)
    fresh.settled()
    model.suggestions = [suggestion(text, covers)]
    at = open_marked(fresh, marked)
    offered = items(fresh, fresh.inline(URI, at, AUTOMATIC))
    assert [marked.replace("‸", item["insertText"]) for item in offered] == [result] * bool(result)
    assert all(item["range"]["end"] == position(at) for item in offered)


def test_a_long_fill_has_a_progress_bar_that_cancels_it(fresh, model, monkeypatch):
    def bars(kind):
        return [each for each in fresh.sent("$/progress") if each["value"]["kind"] == kind]

    monkeypatch.setattr("lsp_server.editor.PROGRESS_SECONDS", 0.01)
    model.may_answer.clear()
    fresh.initialize(capabilities={"experimental": {}, "window": {"workDoneProgress": True}})
    number = fresh.inline(URI, open_marked(fresh, "x = ‸"))
    [bar] = fresh.wait(lambda: [each for each in bars("begin") if each["value"]["cancellable"]])
    until(lambda: model.requests)
    fresh.notify("window/workDoneProgress/cancel", {"token": bar["token"]})
    assert fresh.answer(number)["error"]["code"] == -32800
    fresh.wait(lambda: bar["token"] in [each["token"] for each in bars("end")])
    until(lambda: model.stopped)
