"""Finding, configuring and restarting the server."""

import shutil
import sys

import pytest

from editors.nvim.tests.editor import PLUGIN, Editor, until
from editors.nvim.tests.script import Script


@pytest.fixture
def bare(tmp_path):
    """An editor whose PATH, home and clone have no `midfill`."""
    plugin = shutil.copytree(PLUGIN / "lua", tmp_path / "clone/editors/nvim/lua").parent
    editor = Editor(tmp_path, plugin)
    editor.lua("vim.env.PATH, vim.env.HOME = ..., ...", str(tmp_path / "home"))
    yield editor
    editor.close()


def test_a_missing_command_gives_one_message(bare):
    bare.lua("require('midfill').setup()")
    for name in ["a.py", "b.py"]:
        bare.open("‸\n", name)
        bare.keys("<Tab>x")
        assert bare.saved() == "    x\n"
    assert bare.notices() == ["Midfill: `midfill` not found; run :Midfill install"]
    assert bare.state() == "error"
    bare.nvim.command("checkhealth midfill")
    until(lambda: "ERROR `midfill` not found" in "".join(bare.nvim.current.buffer))


def test_installing_says_what_is_wrong_and_then_starts_the_server(bare):
    def told(ending):
        bare.lua("notices = {}")
        bare.keys(":Midfill install<CR>")
        return until(
            lambda: [notice for notice in bare.notices() if notice.endswith(ending)] and bare.notices()
        )

    bare.lua("require('midfill').setup()")
    bare.open("\n")
    until(bare.notices)
    script = bare.folder / "clone/install.py"
    script.write_text("import sys; print('noise', file=sys.stderr); sys.exit('No network.')")
    assert told("again") == ["Midfill: install Python 3.11 or newer, then run :Midfill install again"]

    (bare.folder / "home").mkdir()
    (bare.folder / "home/python3").symlink_to(sys.executable)
    assert told("log") == ["Midfill: No network. See :Midfill log"]

    python, _, *arguments = Script(bare).command()
    command = bare.folder / "clone/.venv/bin/midfill"
    command.parent.mkdir(parents=True)
    launcher = f'#!/bin/sh\nexec "{python}" "' + '" "'.join(arguments) + '"\n'
    script.write_text(
        "import pathlib, sys; assert '--lean' in sys.argv; print('Building...')\n"
        f"command = pathlib.Path({str(command)!r}); command.write_text({launcher!r}); command.chmod(0o755)"
    )
    assert told("installed") == ["Midfill: Building...", "Midfill: installed"]
    until(lambda: bare.state() == "ready")


@pytest.mark.parametrize("place", ["home/midfill", "home/.local/bin/midfill", "clone/.venv/bin/midfill"])
def test_a_command_installed_later_is_found(bare, place):
    bare.lua("require('midfill').setup()")
    bare.open("‸\n")
    until(bare.notices)
    python, _, *arguments = Script(bare).command()
    command = bare.folder / place
    command.parent.mkdir(parents=True)
    command.write_text(f'#!/bin/sh\n[ "$1" = lsp ] && exec "{python}" "' + '" "'.join(arguments) + '"\n')
    command.chmod(0o755)
    bare.keys("x")
    until(lambda: bare.state() in ("ready", "working"))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"effort": "fast"}, "unknown option effort"),
        ({"cmd": "midfill lsp"}, "cmd must be a list"),
        ({"debounce_ms": -1}, "debounce_ms must be"),
        ({"filetypes": ["python"]}, "filetypes must be"),
        ({"keys": {"acept": "<C-l>"}}, "keys must be"),
        ({"cmd": ["/no/such/midfill"]}, "cannot run /no/such/midfill"),
    ],
)
def test_a_wrong_option_is_named(editor, options, named):
    editor.setup(**options)
    editor.open("‸\n")
    [notice] = until(editor.notices)
    assert named in notice


def test_a_crash_is_mended_quietly(editor, server):
    editor.open("x = ‸\n")
    server.request()
    server.notify("test/crash", {})
    until(lambda: len(server.received("textDocument/didOpen")) == 2)
    server.offer("1")
    assert editor.ghost() == "1"
    assert editor.notices() == []


def test_typing_while_there_is_no_server_does_not_break_the_sync(editor, server):
    editor.open("x = ‸\n")
    server.request()
    editor.keys("<Cmd>Midfill disable<CR>")
    until(lambda: editor.lua("return #vim.lsp.get_clients() == 0"))
    editor.keys("1<Cmd>Midfill enable<CR>")
    server.request()
    editor.keys("2")
    server.request()
    assert server.received("textDocument/didChange")[-1]["params"]["contentChanges"] == [{"text": "x = 12\n"}]


def test_crashes_back_off_and_end_in_one_message(editor):
    editor.lua(
        """_G.delays = {}
        local defer = vim.defer_fn
        vim.defer_fn = function(callback, ms) table.insert(delays, ms) return defer(callback, ms / 100) end"""
    )
    server = Script(editor)
    server.setup("broken")
    editor.open("‸\n")
    until(lambda: editor.state() == "error")
    editor.keys("typing does not start it")
    assert editor.lua("vim.wait(200) return delays") == [500, 1000, 2000, 4000, 8000]
    assert len(server.received("initialize")) == 6
    assert editor.notices() == ["Midfill: the server keeps crashing; see :Midfill log, then :Midfill restart"]
    editor.keys("<Esc>:Midfill restart<CR>")
    until(lambda: len(server.received("initialize")) > 6)


@pytest.mark.parametrize("command", ["Midfill restart", "lsp restart midfill"])
def test_restarting_leaves_one_server(editor, server, command):
    editor.open("x = \n")
    until(lambda: editor.state() == "ready")
    editor.keys(f":{command}<CR>")
    until(lambda: len(server.received("textDocument/didOpen")) == 2)
    until(lambda: editor.lua("return #vim.lsp.get_clients() == 1"))
    editor.keys("A")
    server.offer("1")
    assert editor.ghost() == "1"


def test_a_server_that_was_stopped_stays_stopped(editor, server):
    editor.open("x = \n")
    until(lambda: editor.state() == "ready")
    editor.keys(":lsp stop midfill<CR>")
    until(lambda: editor.state() == "off")
    editor.keys("A1")
    assert editor.lua("vim.wait(700) return require('midfill').status().state") == "off"


def test_a_server_in_error_is_still_asked_since_that_makes_it_retry(editor, server):
    editor.open("\n")
    until(lambda: editor.state() == "ready")
    server.report("error", "no network")
    assert (editor.state(), editor.status()["message"]) == ("error", "no network")
    server.send(method="window/showMessage", params={"type": 1, "message": "Midfill: no network"})
    assert editor.notices() == ["Midfill: no network"]
    editor.keys("i")
    assert server.request()


def test_settings_change_without_a_restart(editor, server):
    server.setup(settings={"effort": "best"})
    editor.open("\n")
    until(lambda: editor.state() == "ready")

    def pushed():
        server.settle()
        return server.received("workspace/didChangeConfiguration")[-1]["params"]["settings"]["midfill"]

    editor.keys(":Midfill set minConfidence 0.2<CR>:Midfill set effort fast<CR>")
    assert pushed() == {"effort": "fast", "minConfidence": 0.2}
    editor.keys(":Midfill set effort<CR>")
    assert pushed() == {"minConfidence": 0.2}
    server.setup()
    assert pushed() == {}
    [initialize] = server.received("initialize")
    assert initialize["params"]["initializationOptions"] == {"effort": "best"}
    assert initialize["params"]["capabilities"]["experimental"] == {
        "midfillStatus": True,
        "midfillSnippets": True,
        "midfillRelay": True,
    }


def test_projects_share_one_server(editor, server):
    for project in ["one", "two"]:
        (editor.folder / project / ".git").mkdir(parents=True)
    for name in ["one/a.py", "two/src/b.py", "two/c.py"]:
        editor.open("‸\n", name)
        server.request()
    [initialize] = server.received("initialize")
    [change] = server.received("workspace/didChangeWorkspaceFolders")
    folders = initialize["params"]["workspaceFolders"] + change["params"]["event"]["added"]
    assert [folder["uri"] for folder in folders] == [
        (editor.folder / name).as_uri() for name in ["one", "two"]
    ]


def test_the_server_learns_a_new_name_or_language(editor, server):
    def opened():
        documents = [message["params"]["textDocument"] for message in server.received("textDocument/didOpen")]
        return [(document["uri"].rpartition("/")[2], document["languageId"]) for document in documents]

    editor.open("x\n", "a.py")
    until(opened)
    editor.keys(":file b.py<CR>")
    until(lambda: opened()[-1] == ("b.py", "python"))
    editor.keys(":set filetype=ruby<CR>")
    until(lambda: opened()[-1] == ("b.py", "ruby"))
    assert len(server.received("textDocument/didClose")) == len(opened()) - 1


@pytest.mark.parametrize("command", ["edit!", "bdelete | edit example.py", "bwipeout | edit example.py"])
def test_a_reloaded_file_is_followed(editor, server, command):
    editor.open("x = ‸\n")
    server.request()
    editor.keys(f"<Esc>:{command}<CR>A")
    server.request()
    editor.keys("1")
    server.request()
    assert server.received("textDocument/didChange")[-1]["params"]["contentChanges"] == [{"text": "x = 1\n"}]


def test_unnamed_buffers_do_not_mix(editor, server):
    for text in ["one", "two"]:
        editor.keys(f"<Esc>:new<CR>:set filetype=python<CR>i{text}")
        server.request()
    editor.keys("<Esc><C-w>wA")
    server.request()
    assert server.received("textDocument/didOpen")[-1]["params"]["textDocument"]["text"] == "one\n"
    assert len(server.received("textDocument/didClose")) == len(server.received("textDocument/didOpen")) - 1


def test_the_help_file_is_indexed(editor):
    doc = shutil.copytree(PLUGIN / "doc", editor.folder / "doc")
    editor.nvim.command(f"helptags {doc}")
    assert (doc / "tags").read_text() == (PLUGIN / "doc/tags").read_text()
    editor.nvim.command("help :Midfill")
    assert editor.nvim.current.buffer.name.endswith("midfill.txt")


@pytest.mark.parametrize("options", [{}, {"cmd": ["midfill", "lsp"]}, {"cmd": ["./midfill", "lsp"]}])
def test_no_program_is_run_from_the_current_folder(bare, options):
    """Relative entries of PATH stand for Windows, where the current folder is always searched."""
    for name in ("midfill", "python3"):
        (bare.folder / name).write_text(f"#!/bin/sh\n: > {bare.folder}/was-run\n")
        (bare.folder / name).chmod(0o755)
    (bare.folder / "clone/install.py").touch()
    bare.lua("vim.env.PATH = '.::'")
    bare.setup(**options)
    bare.open("\n", "example.js")
    until(bare.notices)
    bare.keys(":Midfill install<CR>")
    assert "install Python" in bare.notices()[-1]
    assert not (bare.folder / "was-run").exists()


def test_the_context_is_shown_in_a_buffer_that_the_server_is_not_sent(editor, server):
    editor.open("x = 1\n")
    editor.keys("$:Midfill context<CR>")
    assert server.request("midfill/context")["params"]["position"] == {"line": 0, "character": 4}
    server.reply("midfill/context", {"text": "a\r\nb"})
    assert editor.nvim.current.buffer[:] == ["a", "b"]
    assert len(server.received("textDocument/didOpen")) == 1
    editor.keys("q")
    assert editor.nvim.current.line == "x = 1"


def test_an_older_server_must_be_updated(editor):
    Script(editor).setup("old")
    editor.open("\n")
    assert until(editor.notices) == ["Midfill: the server is older than this plugin; run :Midfill install"]
    assert editor.state() == "error"


@pytest.mark.parametrize(("choice", "models"), [(1, ["smol-xl"]), (2, [])])
def test_a_larger_model_is_offered_with_its_size_and_set_only_if_chosen(editor, server, choice, models):
    upgrade = {"model": "smol-xl", "title": "smol-xl (3.4 GB)"}
    editor.lua(
        "local n = ... vim.ui.select = function(items, _, done) shown = items done(items[n], n) end", choice
    )
    editor.open("\n")
    until(lambda: editor.state() == "ready")
    editor.keys(":Midfill upgrade<CR>")
    server.settle()
    server.reply("midfill/model", {"upgrade": upgrade})
    assert editor.lua("return shown")[0] == "Use smol-xl (3.4 GB)"
    pushed = [
        each["params"]["settings"]["midfill"] for each in server.received("workspace/didChangeConfiguration")
    ]
    assert [each["model"] for each in pushed if each] == models
    editor.keys(":Midfill<CR>")
    assert editor.notices()[-1].endswith(":Midfill upgrade offers smol-xl (3.4 GB)")
