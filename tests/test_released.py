"""The names that scripts, settings and key bindings rely on. One goes only with a step in the changelog."""

import inspect
import json
import re
from operator import attrgetter
from pathlib import Path

import pytest

import infill
import midfill
from engine.checkpoints.families import PRESETS
from lsp_server.settings import Settings, read_settings
from midfill.cli import main
from midfill.http.app import create_app
from midfill.http.dispatcher import Dispatcher
from tests.lsp_server.conftest import fresh, model  # noqa: F401
from tests.lsp_server.editing import URI, accepted
from tests.lsp_server.fakes import until

EDITORS = Path(__file__).parents[1] / "editors"
MODEL = "--model --adapter --device --threads"
REQUEST = "--span --effort --steps --context-tokens"
FLAGS = {
    "fill": f"--at --diff --write --trace --language --encoding --no-project {REQUEST} {MODEL}",
    "batch": "-o --output --resume --overwrite --seed --language --project --parallel --ray --workers "
    f"{REQUEST} {MODEL}",
    "lsp": f"--stdio {MODEL}",
    "eval": "--sample --lines --execute --holes --language --no-project --json -o --output --overwrite "
    f"--min-confidence --seed {REQUEST} {MODEL}",
    "train": f"-o --output --held-out --windows --minutes --rate --resume --seed {MODEL}",
    "bench": f"--sample --effort --invoked --typing-only --json --seed {MODEL}",
    "serve": f"--port --host --token-file --parallel --queue --language {REQUEST} {MODEL}",
    "models": "--help",
    "doctor": MODEL,
    "next": "--diff --write --patch --undo",
}
SETTINGS = {
    "model": "large",
    "adapter": "none",
    "device": "cpu",
    "threads": 1,
    "effort": "best",
    "contextTokens": 64,
    "deadlineMs": 5,
    "minConfidence": 0.123,
    "exclude": ["a"],
    "completionMenu": True,
    "unloadMinutes": 1,
    "nextEdits": False,
}
PARAMETERS = {
    "Completer": ("model", "adapter device threads contexts progress"),
    "Completer.complete": ("self request", "stop trace"),
    "Completer.begin": ("self request", "stop"),
    "Completer.prepare": ("self request", "stop"),
    "Request": (
        "prefix suffix",
        "language path span effort steps max_tokens context_tokens deadline_ms min_confidence automatic "
        "may_cover unfinished limit related names",
    ),
    "Result": ("suggestions", "ms passes tokens context_tokens reason"),
    "Snippet": ("path text", "kind"),
    "Suggestion": ("text confidence syntax covers", ""),
}
"""Those that may be given by position, in order; and those given by name."""


def missing(released, found):
    return set(released.split()) - set(found)


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    listed = re.findall(r"^  (-.*?)(?:  |$)", capsys.readouterr().out, re.MULTILINE)
    assert not missing(FLAGS[command], re.split(r"[ ,]+", " ".join(listed)))


def test_models():
    assert not missing("smol smol-large smol-xl qwen-coder qwen-coder-large", PRESETS)
    assert not missing("base large open-dcoder mdlm-coder mdlm-qwen3 dream-coder dreamon llada", PRESETS)


@pytest.mark.parametrize("key", SETTINGS)
def test_settings(key):
    settings, problems = read_settings({key: SETTINGS[key]}, Settings())
    assert settings != Settings() and not problems


def test_routes():
    app = create_app(Dispatcher(1, 0), "base", None, {})
    routes = [f"{method}:{route.path}" for route in app.routes for method in route.methods]
    posts = "POST:/v1/fim/completions POST:/v1/completions POST:/infill"
    assert not missing(
        f"{posts} GET:/v1/models GET:/v1/fim/completions/models GET:/health GET:/metrics", routes
    )


def test_lsp_methods(fresh, model):  # noqa: F811
    capabilities = fresh.initialize()
    assert "midfill.refill" in capabilities["executeCommandProvider"]["commands"]
    assert fresh.settled().keys() >= {"state", "message"}
    assert accepted(fresh, "x = ‸") == ["x = 1"]
    at = {"textDocument": {"uri": URI, "version": 1}, "position": {"line": 0, "character": 4}}
    for method in ("textDocument/completion", "midfill/nextEdit", "textDocument/copilotInlineEdit"):
        assert fresh.answer(fresh.request(method, at))["result"]
    assert fresh.answer(fresh.refill(URI, 1, (0, 4), (0, 4)))["result"]["documentChanges"]
    fresh.notify("midfill/cursor", at)
    assert until(lambda: model.prepared)


def test_vscode_commands_and_settings():
    contributes = json.loads((EDITORS / "vscode/package.json").read_text("utf-8"))["contributes"]
    commands = [each["command"].removeprefix("midfill.") for each in contributes["commands"]]
    assert not missing(
        "trigger refillSelection applyRefill discardRefill toggle toggleLanguage showMenu "
        "showOutput restart setKey",
        commands,
    )
    settings = [key.removeprefix("midfill.") for key in contributes["configuration"]["properties"]]
    passed_on = " ".join(SETTINGS.keys() - {"completionMenu"})
    assert not missing(f"enabled disabledLanguages path {passed_on}", settings)


@pytest.mark.parametrize(
    ("file", "pattern", "released"),
    [
        (
            "init",
            r"function M\.(\w+)",
            "setup accept accept_word accept_line dismiss next previous trigger refill status statusline",
        ),
        ("command", r"function subcommands\.(\w+)", "status enable disable toggle set refill restart log"),
        ("config", r"(?m)^  (\w+) = \{ is", "cmd enabled filetypes debounce_ms keys settings"),
        ("config", r'(\w+) = "<', "accept accept_word accept_line dismiss next previous trigger refill"),
    ],
    ids=["functions", "commands", "options", "keys"],
)
def test_neovim(file, pattern, released):
    source = (EDITORS / f"nvim/lua/midfill/{file}.lua").read_text("utf-8")
    assert not missing(released, re.findall(pattern, source))


def test_api_names():
    names = "Completer MidfillError ModelUnavailable Request Result Snippet Suggestion"
    assert not missing(names, infill.__all__)
    assert all(getattr(midfill, name) is getattr(infill, name) for name in names.split())
    assert issubclass(infill.ModelUnavailable, infill.MidfillError)
    assert isinstance(infill.Completer.description, property) and infill.Result(()).completion == ""


@pytest.mark.parametrize("name", PARAMETERS)
def test_api_parameters(name):
    parameters = inspect.signature(attrgetter(name)(infill)).parameters
    positional = [key for key, each in parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD]
    in_order, by_name = PARAMETERS[name]
    assert positional[: len(in_order.split())] == in_order.split()
    assert not missing(by_name, parameters)
    added = parameters.keys() - in_order.split()
    assert all(parameters[key].default is not inspect.Parameter.empty for key in added)
