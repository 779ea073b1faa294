"""The real server and model, found on PATH. One editor serves all cases, so the model loads once.

The files repeat themselves so that any model has something to offer; what is saved is held against what
was shown, not against one model's answer.
"""

import ast
import re

import pytest

from editors.nvim.tests.editor import PATIENCE_S as QUICK_PATIENCE_S
from editors.nvim.tests.editor import Editor, until

pytestmark = [pytest.mark.model, pytest.mark.editor]

LOAD_PATIENCE_S = 800
"""The first run downloads the model."""
PATIENCE_S = 3 * QUICK_PATIENCE_S
ABOVE = "".join(f"def show_{name}(items):\n    print(len(items), items)\n\n\n" for name in "abc")
HEAD = ABOVE + "def show_d(items):\n    "
BELOW = "\n\n\ndef show_e(items):\n    print(len(items), items)\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("model"))
    # No line wraps, and no suggestion runs off the screen.
    editor.nvim.command("set columns=400 lines=60")
    # On a busy machine, threads that wait for each other are far slower than one.
    # A sketch's masks are shown but not saved.
    editor.setup(settings={"minConfidence": 0, "deadlineMs": 0, "threads": 1, "sketches": False})
    editor.open("\n", "first.py")
    until(lambda: editor.state() in ("ready", "error"), LOAD_PATIENCE_S)
    assert editor.state() == "ready", editor.status()
    yield editor
    editor.close()


@pytest.fixture
def editor(running):
    yield running
    running.keys("<Esc>:bwipeout!<CR>")


def offered(editor, keys, text=HEAD + "‸" + BELOW):
    editor.open(text)
    editor.keys(keys)
    return until(editor.ghost, PATIENCE_S)


def test_type_see_accept_and_undo(editor):
    ghost = offered(editor, "pri")
    assert ghost.startswith("nt")
    assert editor.shows("    pri" + ghost)
    editor.keys("<Tab>")
    assert editor.saved() == HEAD + "pri" + ghost + BELOW
    editor.keys("u")
    assert editor.saved() == HEAD + "pri" + BELOW


def test_partial_accept(editor):
    ghost = offered(editor, "pri")
    editor.keys("<M-Right>")
    assert editor.ghost() == ghost.removeprefix("nt")
    assert editor.saved() == HEAD + "print" + BELOW


def test_accept_straight_after_typing_on(editor):
    ghost = offered(editor, "pri")
    editor.keys("nt<Tab>")
    assert editor.saved() == HEAD + "pri" + ghost + BELOW


def test_cycling(editor):
    # Unlike the others, this hole has many fair answers.
    head = "def mix(a, b, c):\n    x = a + b\n    y = b * c\n    z = c - a\n    w "
    first = offered(editor, "= ", head + "‸\n    return w\n")
    editor.keys("<M-]>")
    until(lambda: editor.state() == "ready", PATIENCE_S)
    second = editor.ghost()
    assert editor.shows("(2/")
    assert second != first
    editor.keys("<Tab>")
    assert editor.saved() == head + "= " + second + "\n    return w\n"


def test_an_auto_closed_bracket(editor):
    editor.open(HEAD + "‸" + BELOW)
    editor.close_brackets()
    editor.keys("print(")
    until(editor.ghost, PATIENCE_S)
    shown = editor.screen()[HEAD.count("\n")]
    editor.keys("<Tab>")
    assert editor.saved() == HEAD.rstrip(" ") + shown + BELOW
    assert "items" in shown
    ast.parse(editor.saved())


def test_a_crlf_file(editor):
    ghost = offered(editor, "pri", (HEAD + "‸" + BELOW).replace("\n", "\r\n"))
    editor.keys("<Tab>")
    assert ghost.startswith("nt")
    assert editor.saved() == (HEAD + "pri" + ghost + BELOW).replace("\n", "\r\n")


def test_an_emoji_before_the_cursor(editor):
    line = 'log("😀é", len(items))\n'
    above = "".join(f"items.append({n})\n{line}" for n in range(3)) + "items.append(3)\n"
    head = above + 'log("😀é", len(i'
    ghost = offered(editor, "t", head + "‸))\nprint(items)\n")
    shown = editor.screen()[7]
    editor.keys("<Tab>")
    assert ghost.startswith("em")
    assert shown.startswith('log("😀é", len(item')
    assert editor.saved() == above + shown + "\nprint(items)\n"


def test_a_selection_is_refilled(editor):
    text = HEAD + "wrong(0)" + BELOW
    editor.open(text)
    row = HEAD.count("\n")
    editor.keys(f"{row + 1}GV<M-Bslash>")
    until(lambda: editor.shows("Enter applies"), PATIENCE_S)
    old, new = editor.screen()[row : row + 2]
    assert (old, editor.nvim.current.buffer[:]) == ("    wrong(0)", text.splitlines())
    editor.keys("<CR>")
    assert editor.saved() == text.replace(old, new) != text
    editor.keys("u")
    assert editor.saved() == text


def test_tab_indents_when_nothing_is_shown(editor):
    offered(editor, "pri")
    editor.keys("<C-]>")
    assert editor.ghost() == ""
    editor.keys("<Home><Tab>")
    assert editor.saved() == HEAD + "    pri" + BELOW


SCANNER = """def count_words(text):
    pos = 0
    words = 0
    while pos < len(text):
        if text[pos] == " ":
            words += 1
        pos += 1
    print("stopped at", pos)
    return words, pos
"""

CALLS = """def sync(client):
    users = client.fetch("/users")
    groups = client.fetch("/groups")
    log.step()
    roles = client.fetch("/roles")
    return users, groups, roles
"""


def take_next_edits(editor, count):
    for _ in range(count):
        until(lambda: editor.shows("Tab jumps"), PATIENCE_S)
        editor.keys("<Tab><Tab>")


def test_a_variable_with_five_uses_is_renamed_by_tab_alone_and_then_there_is_silence(editor):
    editor.open(SCANNER, "scanner.py")
    # The server must have seen the file as it was.
    until(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0, name = 'midfill' }) > 0"))
    editor.keys("2G^ciwoffset<Esc>")
    take_next_edits(editor, 5)
    assert editor.saved() == SCANNER.replace("pos", "offset")
    until(lambda: editor.lua("return not next(vim.lsp.get_clients({ name = 'midfill' })[1].requests)"))
    assert not editor.shows("Tab")


def test_an_argument_added_to_one_call_is_offered_at_two_more(editor):
    editor.open(CALLS, "calls.py")
    until(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0, name = 'midfill' }) > 0"))
    editor.keys("2G$i, timeout=30<Esc>")
    take_next_edits(editor, 2)
    assert editor.saved() == CALLS.replace('")', '", timeout=30)')


def test_an_auto_closed_tag(editor):
    head = "<table><tr>\n" + "".join(f"<td><b>{n}</b></td>\n" for n in (1, 2, 3))
    editor.open(head + "<td‸\n</tr></table>\n", "cells.html")
    editor.nvim.command("inoremap <buffer> > ><lt>/td>" + "<C-G>U<Left>" * 5)
    editor.keys(">")
    until(editor.ghost, PATIENCE_S)
    editor.keys("<Tab>")
    assert re.fullmatch(r"<td><b>[^<>]+</b></td>\n</tr></table>\n", editor.saved().removeprefix(head))


def test_a_member_name_from_the_languages_own_server(editor):
    # Midfill does not read the module, and no model would guess this name.
    project = editor.folder / "typed"
    (project / ".git").mkdir(parents=True)
    (project / ".midfillignore").write_text("shop.py\n")
    (project / "shop.py").write_text("class Cart:\n    quux_tally: int\n\n\ncart = Cart()\n")
    editor.open("from shop import cart\n\ntotal = cart‸\n", "typed/member.py")
    editor.lua("vim.lsp.start({ name = 'ty', cmd = { 'ty', 'server' }, root_dir = ... })", str(project))
    until(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0, name = 'ty' }) > 0"))
    place = "vim.lsp.util.make_position_params(0, 'utf-16')"
    editor.lua(f"vim.lsp.buf_request_sync(0, 'textDocument/hover', {place}, 60000)")
    editor.keys(".q")
    until(lambda: editor.ghost().startswith("uux_tally"), PATIENCE_S)
    editor.lua("vim.lsp.get_clients({ name = 'ty' })[1]:stop()")


def test_an_import_comes_with_its_suggestion_and_goes_with_one_undo(editor):
    (editor.folder / "reading/.git").mkdir(parents=True)
    reader = "def read_{}(text):\n    settings = json.loads(text)\n    return settings\n\n\n"
    editor.open("import json\n\n\n" + "".join(map(reader.format, "abc")), "reading/readers.py")
    head, tail = "import os\n\n\ndef read_d(text):\n    settings ", "\n    return settings\n"
    editor.open(head + "‸" + tail, "reading/imports.py")
    editor.keys("=")
    ghost = until(editor.ghost, PATIENCE_S)
    assert ghost.startswith(" json.")
    editor.keys("<Tab>")
    saved = editor.saved()
    assert saved.replace("import json\n", "") == head + "=" + ghost + tail != saved
    editor.keys("u")
    assert editor.saved() == head + "=" + tail
