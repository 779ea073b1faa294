"""Beside the user's mappings, snippets, another server and the completion menu."""

import pytest

from editors.nvim.tests.editor import until
from editors.nvim.tests.script import INLINE, Script


@pytest.fixture
def menu(editor, server):
    """A file whose language server has opened the menu, while Midfill is being asked."""
    editor.nvim.options["completeopt"] = "menuone,noselect"
    editor.open("x = ‸\n")
    language = Script(editor, "language")
    editor.lua(
        """vim.lsp.start({ name = "language", cmd = ..., on_attach = function(client, buf)
          vim.lsp.completion.enable(true, client.id, buf)
        end })""",
        language.command("language"),
    )
    until(lambda: language.received("textDocument/didOpen"))
    editor.keys("to<Cmd>lua vim.lsp.completion.get()<CR>")
    until(editor.nvim.funcs.pumvisible)
    editor.keys("t")
    server.offer("al_cost * 2")
    assert editor.nvim.funcs.pumvisible()


def test_accepting_closes_the_menu(editor, menu):
    assert editor.ghost() == "al_cost * 2"
    editor.keys("<Tab>")
    assert not editor.nvim.funcs.pumvisible()
    editor.keys(" + 1")
    assert editor.saved() == "x = total_cost * 2 + 1\n"


def test_a_selected_item_has_the_keys(editor, menu):
    editor.nvim.command("inoremap <expr> <Tab> pumvisible() ? '<C-n>' : '<Tab>'")
    editor.keys("<C-n>")
    assert editor.ghost() == ""
    editor.keys("<Tab><C-y>")
    assert editor.saved() == "x = total_weight\n"


def test_the_suggestion_goes_on_after_the_menus_item(editor, menu):
    editor.keys("<C-n><C-y>")
    assert until(editor.ghost) == " * 2"
    editor.keys("<Tab>")
    assert editor.saved() == "x = total_cost * 2\n"


def test_with_autocomplete(editor, server):
    editor.nvim.options["autocomplete"] = True
    editor.open("total_weight = 1\n‸\n")
    editor.keys("to")
    until(editor.nvim.funcs.pumvisible)
    server.offer("tal = 2")
    editor.keys("t")
    assert editor.ghost() == "al = 2"
    editor.keys("<Tab>")
    assert editor.saved() == "total_weight = 1\ntotal = 2\n"


@pytest.mark.parametrize("scope", ["", "<buffer>"])
def test_the_users_tab_comes_back(editor, server, scope):
    editor.open("‸\n")
    editor.nvim.command(f"imap {scope} <expr> <Tab> col('.') > 2 ? 'mine' : '<Tab>'")
    server.offer("one")
    editor.keys("<Tab><Tab>")
    server.offer("two")
    editor.keys("x<Tab>")
    assert editor.saved() == "oneminexmine\n"


def test_tab_still_jumps_in_a_snippet(editor, server):
    editor.open("‸\n")
    editor.keys("<Cmd>lua vim.snippet.expand('f($1, $2)')<CR>")
    server.offer("one")
    editor.keys("<Tab>")
    editor.keys("<Tab>")
    editor.keys("two")
    assert editor.saved() == "f(one, two)\n"


def test_a_standing_key_of_the_users_is_left_alone(editor):
    editor.nvim.command("inoremap <M-]> mine")
    Script(editor).setup()
    editor.open("‸\n")
    editor.keys("<M-]>")
    assert editor.saved() == "mine\n"
    editor.nvim.command("checkhealth midfill")
    until(lambda: "<M-]> was already mapped" in "".join(editor.nvim.current.buffer))


def test_the_built_in_inline_completion_stays_out(editor, server):
    editor.lua("vim.lsp.inline_completion.enable()")
    editor.open("x = ‸\n")
    server.offer("alpha")
    editor.keys("a")
    # Longer than its debounce.
    editor.lua("vim.wait(400)")
    server.settle()
    assert len(server.received(INLINE)) == 1
    assert editor.screen() == ["x = alpha"]
