import pytest

from infill import MidfillError
from midfill.cli import options


def findings(out):
    return {line.split()[1]: line for line in out.decode().splitlines()}


def test_every_check_is_reported(midfill, model):
    code, out, _ = midfill("doctor")
    found = findings(out)
    assert code == 0
    assert list(found) == [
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
