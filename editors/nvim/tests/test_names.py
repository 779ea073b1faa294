"""What the language's own server knows is passed on, and an import comes with its suggestion."""

import pytest

from editors.nvim.tests.editor import until
from editors.nvim.tests.script import Script

COMPLETION = "textDocument/completion"


@pytest.fixture
def language(editor, server):
    editor.open("😀 = cart.‸\n")
    server.offer("sum()")
    language = Script(editor, "language")
    language.attach("slow")
    return language


def relay(editor, server, timeout_ms=60_000):
    place = {"textDocument": {"uri": editor.path.as_uri()}, "position": {"line": 0, "character": 10}}
    params = {"method": COMPLETION, **place, "timeoutMs": timeout_ms}
    server.send(id="asked", method="midfill/relay", params=params)


def relayed(server):
    return until(lambda: [each for each in server.received(None) if each["id"] == "asked"])[0]["result"]


def test_a_question_reaches_the_languages_server_in_its_own_units(editor, server, language):
    editor.lua("vim.lsp.get_clients({ name = 'language' })[1].offset_encoding = 'utf-8'")
    relay(editor, server)
    assert language.request(COMPLETION)["params"]["position"] == {"line": 0, "character": 12}
    assert editor.ghost() == "sum()"
    language.reply(COMPLETION, [{"label": "total"}])
    assert relayed(server) == [[{"label": "total"}]]


def test_a_server_that_does_not_answer_is_let_off(editor, server, language):
    relay(editor, server, 10)
    assert relayed(server) is None
    until(lambda: language.received("$/cancelRequest"))


def test_one_option_keeps_the_questions_back(editor, server, language):
    server.setup(language_hints=False)
    relay(editor, server)
    assert relayed(server) == language.received(COMPLETION) == []


def test_a_suggestion_that_is_ruled_out_is_replaced(editor, server):
    editor.open("x = ‸\n")
    server.offer("cart.sum()")
    editor.keys("cart.")
    until(
        lambda: [
            each for each in server.received("midfill/cursor") if each["params"]["position"]["character"] == 9
        ]
    )
    server.send(method="midfill/askAgain", params={"textDocument": {"uri": editor.path.as_uri()}})
    server.offer("total()")
    assert editor.ghost() == "total()"


@pytest.mark.parametrize("keys", ["<Tab>", "<M-Right><M-Right>"])
def test_an_import_is_added_with_the_end_of_its_suggestion(editor, server, keys):
    editor.open("import re\nx = ‸\n")
    request = server.request()
    here, top = request["params"]["position"], {"line": 0, "character": 0}
    added = {"range": {"start": top, "end": top}, "newText": "import os\n"}
    item = {"insertText": "os.sep", "range": {"start": here, "end": here}, "additionalTextEdits": [added]}
    server.send(id=request["id"], result={"items": [item]})
    assert editor.shows("x = os.sep + import os")
    editor.keys(keys + "!")
    assert editor.saved() == "import os\nimport re\nx = os.sep!\n"
    editor.keys("uu")
    assert editor.saved() == ("import re\nx = \n" if keys == "<Tab>" else "import re\nx = os\n")


def test_a_dismissal_is_reported(editor, server):
    editor.open("x = ‸\n")
    server.offer("1")
    editor.keys("<C-]>")
    [told] = until(lambda: server.received("midfill/dismiss"))
    assert told["params"] == {"textDocument": {"uri": editor.path.as_uri()}}
