"""Next edits: how they are shown, what Tab does, and that none is applied to other text than it was for."""

import pytest

from editors.nvim.tests.editor import until

NEXT = "midfill/nextEdit"
TEXT = 'pos = 0\nprint("😀", pos)\nreturn pos\n'


def edit(document, line, start, old, new, end=None, **more):
    end = end or {"line": line, "character": start + len(old)}
    span = {"start": {"line": line, "character": start}, "end": end}
    return {"textDocument": document, "range": span, "oldText": old, "text": new, **more}


def offer(server, *place, document=None, **more):
    request = server.request(NEXT)
    sent = edit(document or request["params"]["textDocument"], *place, **more)
    server.send(id=request["id"], result={"edits": [sent]})
    return sent


@pytest.fixture
def renamed(editor, server):
    """In Normal mode, with the second `pos` on offer."""
    editor.open(TEXT)
    until(lambda: editor.state() == "ready")
    editor.keys("ciwat<Esc>")
    return offer(server, 1, 12, "pos", "at", remaining=1)


def test_tab_jumps_tab_applies_and_one_undo_takes_one_back(editor, server, renamed):
    old, new = editor.screen()[1:3]
    assert old.endswith('", pos) Tab jumps here · 1 more, Alt-a previews all') and new.endswith('", at)')
    editor.keys("<Tab>")
    assert editor.screen()[1].endswith('", pos) Tab applies · 1 more, Alt-a previews all')
    editor.keys("<Tab>")
    offer(server, 2, 7, "pos", "at")
    editor.keys("<Tab><Tab>")
    assert editor.saved() == TEXT.replace("pos", "at")
    editor.keys("u")
    assert editor.saved() == TEXT.replace("pos", "at", 2)


def test_in_insert_mode_ghost_text_comes_first_and_then_keeps_out(editor, server):
    editor.open("at‸ = 0\npos += 1\nreturn pos\n")
    server.request()
    editor.keys("x")
    ghost = server.request()
    offer(server, 1, 0, "pos", "atx")
    server.answer(ghost, "y")
    assert not editor.shows("Tab")
    editor.keys("<Tab>")
    server.request()
    offer(server, 1, 0, "pos", "atxy")
    # The third comes before the next edit does.
    editor.keys("<Tab><Tab><Tab>")
    offer(server, 2, 7, "pos", "atxy")
    assert server.is_quiet()
    editor.keys("<Tab><Tab>")
    assert editor.saved() == "atxy = 0\natxy += 1\nreturn atxy\n"


@pytest.mark.parametrize(
    ("start", "result"),
    [("<CR>", "a\n    z\npos\n"), ("<Cmd>lua vim.snippet.expand('($1, $2)')<CR>", "a(, z)\npos\n")],
)
def test_indenting_and_snippets_keep_tab(editor, server, start, result):
    editor.open("a‸\npos\n")
    until(lambda: editor.state() != "loading")
    editor.keys(start)
    offer(server, len(editor.nvim.current.buffer) - 1, 0, "pos", "at")
    editor.keys("<Tab>")
    editor.keys("z")
    assert editor.saved() == result


def test_esc_dismisses_and_ctrl_i_jumps_again(editor, server, renamed):
    editor.keys("<Esc>")
    assert until(lambda: server.received("midfill/dismiss"))[0]["params"]["edit"] == renamed
    assert not editor.shows("Tab")
    editor.keys("G<C-o><Tab>")
    assert editor.nvim.current.window.cursor[0] == 3


def test_one_out_of_sight_gets_a_hint_at_the_cursor(editor, server):
    editor.open("pos\n" + "\n" * 200 + "pos\n")
    until(lambda: editor.state() == "ready")
    editor.keys("x")
    offer(server, 201, 0, "pos", "os")
    assert editor.screen()[0] == "os Tab jumps to an edit in line 202"
    editor.keys("<Tab>")
    assert editor.shows("pos Tab applies\nos")


@pytest.mark.parametrize(
    ("on_disk", "result"), [("use(pos)\r\n", "use(at)\r\n"), ("use(top)\n", "use(top)\n")]
)
def test_in_a_file_that_is_not_open(editor, server, on_disk, result):
    editor.open(TEXT)
    until(lambda: editor.state() == "ready")
    editor.path = editor.folder / "other.py"
    editor.path.write_bytes(on_disk.encode())
    editor.keys("ciwat<Esc>")
    offer(server, 0, 4, "pos", "at", document={"uri": editor.path.as_uri(), "version": None})
    assert editor.shows("Tab jumps to an edit in other.py")
    editor.keys("<Tab><Tab>:wall<CR>")
    assert editor.path.read_bytes().decode() == result


@pytest.mark.parametrize(
    ("line", "end", "old", "new", "result"),
    [(2, 2, "", "d\r\n", "\r\nb\r\nd\r\nc\r\n"), (2, 3, "c\r\n", "", "\r\nb\r\n")],
)
def test_whole_lines_come_and_go(editor, server, line, end, old, new, result):
    editor.open("a\r\nb\r\nc\r\n")
    until(lambda: editor.state() == "ready")
    editor.keys("x")
    offer(server, line, 0, old, new, end={"line": end, "character": 0})
    assert editor.shows(new.strip())
    editor.keys("<Tab><Tab>")
    assert editor.saved() == result


def test_an_edit_for_an_old_version_is_never_applied(editor, server, renamed):
    editor.keys("<Tab>")
    editor.keys("A#<Esc><Tab>")
    offer(server, 1, 12, "pos", "at", document=renamed["textDocument"])
    editor.keys("<Tab><Tab>")
    assert editor.saved().count("pos") == 2


@pytest.mark.parametrize(("keys", "left"), [("<CR>", 0), ("<Esc>", 2), ("<C-w>pggO<Esc><C-w>p<CR>", 2)])
@pytest.mark.parametrize("ask", [":Midfill edits<CR>", "<M-a>"])
def test_all_of_a_kind_after_a_preview(editor, server, renamed, ask, keys, left):
    editor.keys(ask)
    request = server.request(NEXT)
    assert request["params"]["all"]
    both = [renamed, edit(renamed["textDocument"], 2, 7, "pos", "at")]
    server.send(id=request["id"], result={"edits": both})
    assert editor.nvim.current.buffer[-2:] == ['+print("😀", at)', "+return at"]
    editor.keys(keys)
    assert editor.saved().count("pos") == left
    editor.keys("u")
    assert editor.saved().count("pos") == 2 or left


def test_the_cursor_goes_to_the_hole_that_an_edit_leaves(editor, server):
    editor.open("def f(a‸): ...\nf(1)\n")
    until(lambda: editor.state() != "loading")
    editor.keys(", b")
    offer(server, 1, 2, "", "b=, ", cursor=2)
    editor.keys("<Tab><Tab>2")
    assert editor.saved() == "def f(a, b): ...\nf(b=2, 1)\n"


def test_one_setting_turns_it_off(editor, server, renamed):
    editor.keys(":Midfill set nextEdits false<CR>")
    assert not editor.shows("Tab")
    asked = len(server.received(NEXT))
    editor.keys("x")
    server.settle()
    assert len(server.received(NEXT)) == asked


def test_diagnostics_bring_a_new_request_and_go_with_it(editor, server):
    editor.open(TEXT)
    until(lambda: editor.state() == "ready")
    editor.keys("ciwat<Esc>")
    server.reply(NEXT, {"edits": []})
    found = [
        {"lnum": 2, "col": 7, "end_col": 10, "message": "far", "severity": 2},
        {"lnum": 1, "col": 14, "end_col": 17, "message": "near"},
        {"lnum": 0, "col": 0, "message": "a hint", "severity": 4},
    ]
    editor.lua("vim.diagnostic.set(vim.api.nvim_create_namespace('test'), 0, ...)", found)
    near, far = server.request(NEXT)["params"]["diagnostics"]
    span = {"start": {"line": 1, "character": 12}, "end": {"line": 1, "character": 15}}
    assert near == {"range": span, "message": "near", "severity": 1}
    assert (far["message"], far["severity"]) == ("far", 2)


def test_the_first_five_lines_that_the_cursor_rests_on_bring_a_request(editor, server):
    editor.open("pos\n" * 8)
    until(lambda: editor.state() == "ready")
    editor.keys("ciwat<Esc>")
    for line in range(6):
        request = server.request(NEXT)
        assert request["params"]["position"]["line"] == line
        server.send(id=request["id"], result={"edits": []})
        editor.keys("j")
    editor.lua("vim.wait(500)")
    server.settle()
    assert server.received(NEXT)[-1] == request
