"""From an item to the screen and the saved file."""

import pytest

from editors.nvim.tests.editor import until
from editors.nvim.tests.script import snippet


@pytest.mark.parametrize(
    ("text", "item", "covers", "result"),
    [
        ("x = ‸\n", "1 + 2", 0, "x = 1 + 2‸\n"),
        ("f(‸, 2)\n", "one", 0, "f(one‸, 2)\n"),
        ("print(‸)\n", "len(xs))", 1, "print(len(xs))‸\n"),
        ('if f("‸")\n', 'a", 1):', 2, 'if f("a", 1):‸\n'),
        ("f(‸)  # é\n", ") + 1", 1, "f() + 1‸  # é\n"),
        ('s = "😀é" + f(‸) + t\n', '"秒")', 1, 's = "😀é" + f("秒")‸ + t\n'),
        ("if x:‸\nz\n", "\n    a()\n    b()", 0, "if x:\n    a()\n    b()‸\nz\n"),
        ("xs = [‸]  # all of them\n", "\n    1,\n]", 1, "xs = [\n    1,\n]‸  # all of them\n"),
        ("f(‸)\n", "a,\n  b", 0, "f(a,\n  b‸)\n"),
        ("if x:\n\t‸\n", "if y:\n\t\tb(\t1)", 0, "if x:\n\tif y:\n\t\tb(\t1)‸\n"),
        ("if x:‸\r\nz\r\n", "\r\n    a()", 0, "if x:\r\n    a()‸\r\nz\r\n"),
        ("‸\n", "<Esc> %s \\", 0, "<Esc> %s \\‸\n"),
    ],
)
def test_what_is_shown_is_what_is_saved(editor, server, text, item, covers, result):
    editor.open(text)
    server.offer(item, covers=covers)
    assert editor.screen() == result.replace("‸", "").expandtabs(4).splitlines()
    editor.keys("<Tab>‸")
    assert editor.saved() == result


def test_nothing_is_hidden_unannounced(editor, server):
    editor.open("if x:‸\n")
    editor.nvim.options["columns"] = 30
    editor.nvim.options["lines"] = 5
    server.offer("\n" + "a" * 29 + "秒\nb\nc")
    assert editor.screen() == ["if x: (2 more below)", "a" * 29, "秒"]


def test_positions_count_utf16_units(editor, server):
    editor.open("# a\n😀é‸\n")
    assert server.request()["params"]["position"] == {"line": 1, "character": 3}


def test_words_and_lines_are_taken_without_asking_again(editor, server):
    editor.open("‸\n")
    server.offer("if größe.ok():\n    a = 1\n    b = 2")
    lines = []
    for key in ["<M-Right>"] * 5 + ["<M-Down>"]:
        editor.keys(key)
        lines.append(editor.nvim.current.line)
    assert lines == ["if", "if größe", "if größe.ok", "if größe.ok():", "    a", "    a = 1"]
    assert editor.ghost() == "\n    b = 2"
    assert server.is_quiet()
    assert editor.status()["accepted"] == 1


def test_words_step_over_a_covered_closer(editor, server):
    editor.open("x = f(‸)\n")
    server.offer("a) + b", covers=1)
    editor.keys("<M-Right>")
    assert editor.nvim.current.line == "x = f(a)"
    editor.keys("<M-Right>")
    assert editor.saved() == "x = f(a) + b\n"


def test_typing_along_keeps_the_suggestion(editor, server):
    editor.open("x = ‸\n")
    server.offer("alpha beta")
    for key, ghost in [("a", "lpha beta"), ("l", "pha beta"), ("<BS>", "lpha beta")]:
        editor.keys(key)
        assert editor.ghost() == ghost
    assert server.is_quiet()
    assert editor.status()["shown"] == 1


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("al<Tab>", "x = alpha(b, c)"),
        ("<Tab> + 1", "x = alpha(b, c) + 1"),
        ("alpha(b<Tab>", "x = alpha(b, c)"),
        ("ax<BS><Tab>", "x = alpha(b, c)"),
        ("ax<Tab>", "x = ax  "),
        ("<BS><BS><Tab>", "x   "),
        ("alpha(b, c)<Tab>", "x = alpha(b, c) "),
    ],
)
def test_keys_that_arrive_together(editor, server, keys, line):
    editor.open("x = ‸\n")
    editor.close_brackets()
    server.offer("alpha(b, c)")
    editor.keys(keys)
    assert editor.saved() == line + "\n"


def test_typing_along_over_a_line_end(editor, server):
    editor.open("if x:‸\n")
    server.offer("\n    return 1")
    editor.keys("<CR>re")
    assert editor.ghost() == "turn 1"
    editor.keys("<Tab>")
    assert editor.saved() == "if x:\n    return 1\n"


def test_an_accept_is_one_undo_step(editor, server):
    editor.open("‸\n")
    editor.keys("if")
    server.offer(" x:\n    a()")
    editor.keys("<Tab> # ok<Esc>u")
    assert editor.saved() == "if x:\n    a()\n"
    editor.keys("u")
    assert editor.saved() == "if\n"
    editor.keys("u")
    assert editor.saved() == "\n"


def test_dot_repeats_accepted_text(editor, server):
    editor.open("a = ‸\nb = \n")
    editor.close_brackets()
    editor.keys("f(")
    server.offer("one, two)", covers=1)
    editor.keys("<Tab><Esc>j.")
    assert editor.saved() == "a = f(one, two)\nb = f(one, two)\n"


def test_accepted_text_is_not_wrapped_or_expanded(editor, server):
    editor.open("# ‸\n")
    editor.nvim.command("setlocal textwidth=10 formatoptions+=tc | iabbrev one WRONG")
    server.offer("one two three four five")
    editor.keys("<Tab>")
    assert editor.saved() == "# one two three four five\n"


@pytest.mark.parametrize("expr", [True, False])
def test_accept_in_a_mapping_of_the_users(editor, server, expr):
    editor.lua(
        """_G.answers = {}
        vim.keymap.set("i", "<C-l>", function()
          table.insert(answers, require("midfill").accept())
        end, ...)""",
        {"expr": expr},
    )
    editor.open("x = ‸\n")
    server.offer("alpha")
    editor.keys("a<C-l>!<C-l>")
    assert editor.lua("return answers") == [True, False]
    assert editor.saved() == "x = alpha!\n"


def test_plug_mappings_work_without_the_default_keys(editor, server):
    server.setup(keys=False)
    editor.nvim.command("imap <C-l> <Plug>(midfill-accept-word)")
    editor.open("‸\n")
    server.offer("ab cd")
    editor.keys("<C-l><Tab>")
    assert editor.saved() == "ab  \n"
    assert editor.nvim.funcs.maparg("<M-]>", "i") == ""


@pytest.mark.parametrize(
    ("text", "item", "covers", "pairs", "lines"),
    [
        (
            "‸",
            'é("a", [b]) + c',
            0,
            [[3, 4, '"'], [8, 9, "]"], [2, 10, ")"]],
            ["é", 'é("a")', 'é("a", [b])', 'é("a", [b]) + c'],
        ),
        ("f(‸)", "a) + b + g(c)", 1, [[0, 1, ")"], [11, 12, ")"]], ["f(a)", "f(a) + b", "f(a) + b + g"]),
    ],
)
def test_a_part_closes_what_it_opens(editor, server, text, item, covers, pairs, lines):
    editor.open(text + "\n")
    server.offer(item, covers=covers, pairs=pairs)
    for line in lines:
        editor.keys("<M-Right>")
        assert editor.nvim.current.line == line
    editor.keys("<Tab>" * bool(editor.ghost()) + "‸")
    assert editor.saved() == text.partition("‸")[0] + item + "‸\n"


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("<Tab>", "join(a, '‸')"),
        ("<M-Right><M-Right><M-Right>", "join(a, '‸')"),
        ("join(a<Tab>", "join(a, '‸')"),
        ("join(a, '<Tab>", "join(a, '‸')"),
        ("<Tab>b') + c", "join(a, 'b') + c‸"),
        ("<Tab>b\\'c', f(d))", "join(a, 'b\\'c', f(d))‸"),
    ],
)
@pytest.mark.parametrize("auto_pairs", [False, True])
def test_the_cursor_stays_inside_closers_and_none_is_doubled(editor, server, keys, line, auto_pairs):
    editor.open("x = ‸\n")
    if auto_pairs:
        editor.close_brackets()
    server.offer(snippet("join(a, '$0')"))
    assert editor.ghost() == "join(a, '')"
    editor.keys(keys + "‸")
    assert editor.saved() == f"x = {line}\n"


@pytest.mark.parametrize(
    ("value", "result"),
    [(r"f(\$0, {'\\d$0'\})", "f($0, {'\\d‸'})"), ("{\r\n  f($0)\r\n\\}", "{\n  f(‸)\n}")],
)
def test_a_snippets_text_is_text(editor, server, value, result):
    editor.open("  ‸ # end\n")
    server.offer(snippet(value))
    editor.keys("<Tab>‸")
    assert editor.saved() == f"  {result} # end\n"


def test_closers_are_undone_and_repeated_with_their_suggestion(editor, server):
    editor.open("a = ‸\nb = \n")
    server.offer(snippet("f($0)"))
    editor.keys("<Tab>")
    assert server.request()["params"]["position"]["character"] == len("a = f(")
    editor.keys("1<Esc>j$.")
    assert editor.saved() == "a = f(1)\nb = f(1)\n"
    editor.keys("uuu")
    assert editor.saved() == "a = \nb = \n"


def test_a_long_fill_counts_seconds_and_can_be_cancelled(editor, server):
    server.setup(enabled=False)
    editor.open("x = ‸\n")
    editor.keys("<M-Bslash>")
    request = server.request()
    until(lambda: editor.shows(" s, Ctrl-] cancels"))
    editor.keys("<C-]>")
    assert until(lambda: server.received("$/cancelRequest"))[0]["params"]["id"] == request["id"]
    assert editor.screen() == ["x ="]
