"""When requests are sent, and which replies are shown."""

import pytest

from editors.nvim.tests.editor import until
from editors.nvim.tests.script import INLINE, Script


def test_typing_cancels_and_a_stale_reply_is_not_shown(editor, server):
    editor.open("x = ‸\n")
    old = server.request()
    editor.keys("b")
    new = server.request()
    assert [message["params"]["id"] for message in server.received("$/cancelRequest")] == [old["id"]]
    assert editor.state() == "working"
    server.answer(new, "eta")
    server.answer(old, "bad")
    assert editor.screen() == ["x = beta"]
    assert editor.state() == "ready"


@pytest.mark.parametrize("leave", ["<Esc>", "<C-c>", "<C-]>", "<Left>", "<Cmd>new<CR>"])
def test_leaving_removes_the_suggestion(editor, server, leave):
    editor.open("x = ‸\n")
    server.offer("alpha")
    editor.keys(leave)
    assert server.is_quiet()
    assert editor.lua("return vim.api.nvim_buf_get_extmarks(vim.fn.bufnr('example.py'), -1, 0, -1, {})") == []
    assert not editor.lua("return require('midfill').accept()")


def test_a_reply_after_leaving_is_not_shown(editor, server):
    editor.open("x = ‸\n")
    request = server.request()
    editor.keys("<Esc>")
    server.answer(request, "alpha")
    assert editor.screen() == ["x ="]


def test_the_debounce_is_the_users(editor, server):
    server.setup(debounce_ms=600_000)
    editor.open("‸\n")
    until(lambda: editor.state() == "ready")
    editor.keys("x")
    assert server.is_quiet()
    server.setup(debounce_ms=0)
    assert server.request()["params"]["context"] == {"triggerKind": 2}


def test_cycling_fetches_alternatives_once(editor, server):
    editor.open("x = ‸\n")
    server.offer("alpha")
    editor.keys("a<M-]>")
    request = server.request()
    assert request["params"]["context"] == {"triggerKind": 1}
    server.answer(request, "nt", "lpha", "xe")
    assert editor.screen() == ["x = ant (2/3)"]
    for key, row in [("<M-]>", "x = axe (3/3)"), ("<M-]>", "x = alpha (1/3)"), ("<M-[>", "x = axe (3/3)")]:
        editor.keys(key)
        assert editor.screen() == [row]
    editor.keys("n")
    assert editor.screen() == ["x = ant"]
    editor.keys("<M-]>")
    assert editor.screen() == ["x = ant (no alternative)"]
    assert server.is_quiet()
    editor.keys("<Tab>")
    assert editor.saved() == "x = ant\n"


def test_by_hand_it_says_when_there_is_nothing(editor, server):
    editor.open("x =‸\n")
    server.offer()
    assert editor.screen() == ["x ="]
    editor.keys("<M-Bslash>")
    server.offer()
    assert editor.screen() == ["x = (no suggestion)"]
    editor.keys("<M-Bslash>")
    server.send(id=server.request()["id"], error={"code": -32803, "message": "no model"})
    assert editor.screen() == ["x = (no model)"]
    editor.keys("1")
    assert editor.screen() == ["x =1"]


def test_when_off_nothing_starts_until_asked_by_hand(editor, server):
    server.setup(enabled=False)
    editor.open("x = ‸\n")
    assert editor.state() == "off"
    assert editor.lua("vim.wait(50) return require('midfill.server').client() == nil")
    editor.keys("<M-Bslash>")
    server.offer("1")
    editor.keys("<Tab>")
    assert server.is_quiet()
    assert editor.saved() == "x = 1\n"


def test_it_asks_when_the_model_becomes_ready(editor):
    server = Script(editor)
    server.setup("loading")
    editor.open("x =‸\n")
    until(lambda: editor.status()["message"] == "a fake")
    editor.keys(" ")
    server.offer()
    server.report("downloading", "10%")
    server.report("downloading", "20%")
    assert editor.lua("return require('midfill').statusline()") == "Midfill: downloading"
    assert len(editor.notices()) == 1
    assert server.is_quiet()
    server.report("ready", "base")
    server.offer("1")
    assert editor.ghost() == "1"


def test_toggles(editor, server):
    editor.open("x = ‸\n")
    server.offer("1")
    for off, on in [("disable", "enable"), ("toggle", "toggle"), ("toggle python", "toggle %")]:
        editor.keys(f"<Cmd>Midfill {off}<CR> ")
        editor.lua("vim.wait(100)")
        assert (editor.state(), editor.ghost(), len(server.received(INLINE))) == ("off", "", server.taken)
        editor.keys(f"<Cmd>Midfill {on}<CR>")
        server.offer("2")
        assert editor.ghost() == "2"


def test_filetypes_that_are_off_and_huge_files_are_not_sent(editor, server):
    server.setup(filetypes={"lua": False})
    editor.open(("#" * 99 + "\n") * 60_000, "huge.py")
    for name in ["a.lua", "b.md", "c.py"]:
        editor.open("x = ‸\n", name)
    server.request()
    opened = [message["params"]["textDocument"]["uri"] for message in server.received("textDocument/didOpen")]
    assert opened == [editor.path.as_uri()]


def test_nothing_is_offered_while_recording_a_macro(editor, server):
    editor.open("x\n")
    until(lambda: editor.state() == "ready")
    editor.keys("qaA = ")
    assert server.is_quiet()
    editor.keys("<Esc>qA")
    assert server.request()


def test_counts(editor, server):
    editor.open("x = ‸\n")
    server.offer("1")
    editor.keys("2")
    server.offer("3")
    editor.keys("<Tab><Esc>:Midfill status<CR>")
    assert editor.notices() == [
        f"Midfill: ready (a fake)\n2 shown, 1 accepted, median {editor.status()['latency_ms']} ms"
    ]


def test_the_server_is_told_where_the_cursor_rests(editor, server):
    editor.open("a = 1\nb = 22\n")
    until(lambda: server.received("midfill/cursor"))
    editor.keys("j")
    until(lambda: server.received("midfill/cursor")[-1]["params"]["position"] == {"line": 1, "character": 6})
    assert server.is_quiet()
