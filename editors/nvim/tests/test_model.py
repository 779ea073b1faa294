"""The real server and model, found on PATH. One editor serves all cases, so the model loads once.

The files repeat themselves so that any model has something to offer; what is saved is held against what
was shown, not against one model's answer.
"""

import ast

import pytest

from editors.nvim.tests.editor import Editor, until

pytestmark = [pytest.mark.model, pytest.mark.editor]

LOAD_PATIENCE_S = 800
"""The first run downloads the model."""
PATIENCE_S = 180
ABOVE = "".join(f"def show_{name}(items):\n    print(len(items), items)\n\n\n" for name in "abc")
HEAD = ABOVE + "def show_d(items):\n    "
BELOW = "\n\n\ndef show_e(items):\n    print(len(items), items)\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("model"))
    # No line wraps, and no suggestion runs off the screen.
    editor.nvim.command("set columns=400 lines=60")
    # On a busy machine, threads that wait for each other are far slower than one.
    editor.setup(settings={"minConfidence": 0, "deadlineMs": 0, "threads": 1})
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
