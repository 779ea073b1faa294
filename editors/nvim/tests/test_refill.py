"""A selection's refill is previewed, and applied only to the text it was made for."""

import pytest

from editors.nvim.tests.script import COMMAND

TEXT = 'if x:\n    s = "😀" + größé\n    t = 2\n'


def reply(server, text, **more):
    request = server.request(COMMAND)
    [asked] = request["params"]["arguments"]
    change = {"textDocument": asked["textDocument"], "edits": [{"range": asked["range"], "newText": text}]}
    server.send(id=request["id"], result={"documentChanges": [change], **more})
    return asked


@pytest.mark.parametrize(
    ("keys", "result"),
    [
        ("2G$viw<M-Bslash>", 'if x:\n    s = "😀" + NEW\n    t = 2\n'),
        ("2G$viw:Midfill refill<CR>", 'if x:\n    s = "😀" + NEW\n    t = 2\n'),
        ("2Gf+v$<M-Bslash>", 'if x:\n    s = "😀" NEW\n    t = 2\n'),
        ("3GVk<M-Bslash>", "if x:\n    NEW\n"),
        ("2G$viw<Esc>:2,2Midfill refill<CR>", "if x:\n    NEW\n    t = 2\n"),
        ("3G:Midfill refill<CR>", 'if x:\n    s = "😀" + größé\n    NEW\n'),
    ],
)
def test_the_selection_is_replaced_in_one_undo_step(editor, server, keys, result):
    editor.open(TEXT)
    editor.keys(keys)
    reply(server, "NEW")
    assert editor.shows("NEW")
    assert editor.nvim.current.buffer[:] == TEXT.splitlines()
    editor.keys("<CR>")
    assert editor.saved() == result
    editor.keys("u")
    assert editor.saved() == TEXT


def test_the_preview_is_a_diff(editor, server):
    editor.open("a\r\nb\r\nc\r\n")
    editor.keys("Vj<M-Bslash>")
    reply(server, "a\r\nx\r\ny")
    assert editor.screen() == ["a", "b", "x", "y", "Enter applies this, Esc discards it", "c"]
    editor.keys("<Tab>")
    assert editor.saved() == "a\r\nx\r\ny\r\nc\r\n"


def test_a_preview_at_the_foot_of_the_window_is_scrolled_into_view(editor, server):
    editor.open("a\n" * 100)
    editor.keys("GV<M-Bslash>")
    reply(server, "NEW")
    assert editor.screen()[-2:] == ["NEW", "Enter applies this, Esc discards it"]


@pytest.mark.parametrize(("keys", "result"), [("<Esc>", "a\nb\n"), ("ggOz<Esc>", "z\na\nb\n"), ("dd", "b\n")])
def test_a_preview_ends_unapplied(editor, server, keys, result):
    editor.open("a\nb\n")
    editor.keys("V<M-Bslash>")
    reply(server, "NEW")
    editor.keys(keys)
    editor.keys("<CR>")
    assert not editor.shows("NEW")
    assert editor.saved() == result


def test_an_edit_meanwhile_cancels_the_request(editor, server):
    editor.open("a\nb\n")
    editor.keys("V<M-Bslash>")
    request = server.request(COMMAND)
    editor.keys("dd")
    server.settle()
    assert server.received("$/cancelRequest")[0]["params"] == {"id": request["id"]}
    assert editor.screen() == ["b"]


def test_the_alternatives_are_stepped_through(editor, server):
    editor.open("a\nb\n")
    editor.keys("V<M-Bslash>")
    reply(server, "x", alternatives=["x", "y"])
    assert editor.screen()[1:3] == ["x", "(1/2) Enter applies this, Esc discards it"]
    editor.keys("<M-]><CR>")
    assert editor.saved() == "y\nb\n"


def test_every_failure_is_explained(editor, server):
    editor.open("a\nb\n")
    editor.keys("V<M-Bslash>")
    server.send(id=server.request(COMMAND)["id"], result=None)
    editor.keys("<C-v><M-Bslash>V<M-Bslash>")
    server.send(id=server.request(COMMAND)["id"], error={"code": -32803, "message": "too long"})
    assert editor.notices() == [
        "Midfill: no fill for this selection",
        "Midfill: select characters or lines to refill, not a block",
        "Midfill: too long",
    ]
    assert editor.screen() == ["a", "b"]
