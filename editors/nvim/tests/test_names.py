"""What the language's own server knows is passed on, and an import comes with its suggestion."""

import pytest

from editors.nvim.tests.editor import until
from editors.nvim.tests.script import Script

HINTS = "midfill/hints"


@pytest.fixture
def language(editor, server):
    editor.open("x = cart‸\n")
    server.request()
    language = Script(editor, "language")
    language.attach("slow")
    return language


def test_names_hold_nothing_up_and_replace_a_wrong_suggestion(editor, server, language):
    editor.keys(".")
    server.offer("sum()")
    assert editor.ghost() == "sum()"
    items = [
        {"label": "total(int)", "filterText": ".total"},
        {"label": "size?"},
        {"label": "for", "kind": 15},
    ]
    language.reply("textDocument/completion", {"isIncomplete": True, "items": items})
    server.offer("total()")
    assert editor.ghost() == "total()"
    [told] = server.received(HINTS)
    assert told["params"]["names"] == ["total", "size"]
    assert told["params"]["position"] == {"line": 0, "character": 9}


def test_a_suggestion_that_is_among_them_stays(editor, server, language):
    editor.keys(".t")
    server.offer("otal()")
    language.reply("textDocument/completion", [{"label": "total"}])
    until(lambda: server.received(HINTS))
    assert server.is_quiet()
    assert editor.ghost() == "otal()"


def test_a_list_that_was_cut_short_is_kept_back_but_a_signature_is_not(editor, server, language):
    editor.keys(".")
    items = [{"label": f"name{n}"} for n in range(100)]
    language.reply("textDocument/completion", {"isIncomplete": True, "items": items})
    editor.keys("add(f(1), ")
    signatures = [{"label": "add()"}, {"label": "add(item, count)"}]
    language.reply("textDocument/signatureHelp", {"signatures": signatures, "activeSignature": 1})
    [told] = until(lambda: server.received(HINTS))
    assert told["params"]["signature"] == "add(item, count)"
    assert told["params"]["position"]["character"] == len("x = cart.add(")


def test_a_server_that_does_not_answer_is_let_off(editor, language):
    editor.keys(".")
    until(lambda: language.received("$/cancelRequest"))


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
