"""Sketches: masks that are only drawn, and tab stops that are completed in turn."""

import pytest

from editors.nvim.tests.script import snippet

LOOP = snippet("for ${1} in f(${2}):\n    g(${1}, '\\$1░', é)$0")
SKELETON = "for  in f():\n    g(, '$1░', é)\n"


@pytest.fixture
def sketched(editor, server):
    editor.open("‸\n")
    server.offer(LOOP, pairs=[[10, 10, ")"]])


def test_the_stops_are_drawn_as_masks_and_completed_in_turn(editor, server, sketched):
    assert editor.screen() == ["for ░ in f(░):", "    g(░, '$1░', é)"]
    editor.keys("<Tab>")
    assert editor.screen() == ["for  in f(░):", "    g(, '$1░', é)"]
    asked = server.request()["params"]
    assert (asked["position"], asked["sketches"]) == ({"line": 0, "character": 4}, False)
    editor.keys("i")
    server.offer("tem")
    editor.keys("<Tab>")
    assert editor.screen() == ["for item in f(░):", "    g(item, '$1░', é)"]
    editor.keys("<Tab>")
    server.offer(snippet("h($0)"))
    editor.keys("<Tab>x<Tab>‸<Tab>")
    assert editor.saved() == "for item in f(h(x)):\n    g(item, '$1░', é)‸  \n"


@pytest.mark.parametrize(
    ("keys", "result"),
    [
        ("<Esc>", "\n"),
        ("<Tab><Esc>", SKELETON),
        ("<Tab><Esc>u", "\n"),
        ("<Tab><Tab><Tab><Esc>u", "\n"),
        ("<Tab>ab<Esc>", "for ab in f():\n    g(ab, '$1░', é)\n"),
        ("<Tab>ab<Esc>u", SKELETON),
        ("<Tab>ab<BS><Tab>c<S-Tab>d<Tab><Tab>‸", "for ad in f(c):\n    g(ad, '$1░', é)‸\n"),
        ("<Tab><Tab>a)‸", "for  in f(a)‸:\n    g(, '$1░', é)\n"),
        ("<Tab><C-]>a", "for a in f():\n    g(, '$1░', é)\n"),
        ("<M-Right>", "for\n"),
        ("<M-Right><M-Right>‸", "for ‸\n"),
        ("<M-Down>‸", "for ‸\n"),
        ("<M-Down><M-Down><Tab>‸", "for  in f(‸):\n    g(, '$1░', é)\n"),
        ("for <Tab>a<Tab>‸", "for a in f(‸):\n    g(a, '$1░', é)\n"),
        ("for  <Tab>", "for     \n"),
    ],
)
def test_no_mask_reaches_the_file(editor, sketched, keys, result):
    editor.keys(keys)
    assert editor.saved() == result
    assert editor.screen() == [line.rstrip() for line in result.splitlines()]


def test_a_sketch_covers_an_auto_closed_bracket(editor, server):
    editor.open("describe(‸)\n")
    server.offer(snippet("'${1}', () => {$0\\})"), covers=1)
    assert editor.screen() == ["describe('░', () => {})"]
    editor.keys("<Tab>a<Tab>‸")
    assert editor.saved() == "describe('a', () => {‸})\n"


def test_a_completion_that_covers_the_sketchs_closer_is_mirrored_without_it(editor, server):
    editor.open("‸\n")
    server.offer(snippet("f(${1}) + g(${1}, ${2})$0"))
    editor.keys("<Tab>")
    server.offer("a)", covers=1)
    editor.keys("<Tab><Tab>‸")
    assert editor.saved() == "f(a) + g(a, ‸)\n"


def test_tab_is_free_once_the_cursor_leaves(editor, server):
    editor.open("x = ‸\n")
    server.offer(snippet("f(${1}, ${2})$0"))
    editor.keys("<Tab><Home>")
    server.settle()
    editor.keys("<Tab>")
    assert editor.saved() == "    x = f(, )\n"
