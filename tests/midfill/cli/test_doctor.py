from types import SimpleNamespace

import pytest

from engine.checkpoints import download
from infill import MidfillError
from midfill.cli import options


def findings(out):
    return {line.split()[1]: line for line in out.decode().splitlines()}


def test_every_check_is_reported(midfill, model):
    code, out, _ = midfill("doctor")
    found = findings(out)
    assert code == 0
    assert list(found)[:8] == [
        "install",
        "command",
        "packages",
        "kernel",
        "grammars",
        "cache",
        "model",
        "completion",
    ]
    assert "a fake" in found["model"]
    assert "'1' in 1 ms, 2 passes" in found["completion"]


def test_a_broken_grammar_does_not_stop_the_other_checks(midfill, model, monkeypatch):
    def load(name):
        if name == "go":
            raise ImportError("no such wheel")

    monkeypatch.setattr("infill.syntax.load_grammar", load)
    code, out, _ = midfill("doctor")
    found = findings(out)
    assert code == 1
    assert found["grammars"].startswith("FAILED")
    assert found["grammars"].endswith("cannot load go (no such wheel)")
    assert found["completion"].startswith("ok")


@pytest.mark.parametrize("error", [MidfillError("no network"), ImportError("no libtorch")])
def test_a_model_that_cannot_load_is_a_finding(midfill, monkeypatch, error):
    def fail(args):
        raise error

    monkeypatch.setattr(options, "load_completer", fail)
    code, out, err = midfill("doctor")
    assert (code, err) == (1, "")
    assert findings(out)["model"].startswith("FAILED")
    assert findings(out)["model"].endswith(str(error))


@pytest.mark.parametrize(("gigabytes", "offered"), [(16, True), (4, False)])
def test_the_larger_verifier_is_offered_with_its_size_where_it_fits(
    midfill, model, monkeypatch, gigabytes, offered
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9))
    monkeypatch.setattr(download, "cached", lambda model: None)
    assert ("--model smol-xl (a download of 3.4 GB)" in midfill("doctor")[1].decode()) == offered
