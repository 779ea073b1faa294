"""What users stored with a release opens whole. The releases' own code wrote the files in stored/."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from engine.checkpoints import adapter
from infill import Completer, Request
from midfill.training import run
from tests.midfill.cli.fake import midfill, model  # noqa: F401

# ruff: noqa: F811 (the fixtures above)
STORED = Path(__file__).with_name("stored")
BATCH = ("batch", STORED / "batch-input.jsonl", "-o", "out.jsonl", "--language", "python", "--resume")


def fields(value, path=""):
    """The path of every field in some JSON."""
    if isinstance(value, list):
        return {found for each in value for found in fields(each, path)}
    named = value.items() if isinstance(value, dict) else ()
    return {path} | {found for name, each in named for found in fields(each, f"{path}.{name}")}


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    for name in "abc":
        (folder / f"{name}.py").write_text("def double(x):\n    y = x * 2\n    return y\n\n" * 8)
    return folder


@pytest.mark.parametrize(("name", "seed"), [("batch-1", ()), ("batch-1-seed", ("--seed", "3141592653"))])
def test_a_batch_is_resumed_by_the_command_that_began_it(midfill, model, name, seed):
    begun = b"".join((STORED / f"{name}.jsonl").read_bytes().splitlines(keepends=True)[:2])
    output = Path("out.jsonl")
    output.write_bytes(begun + b'{"version": 1, "i')
    assert "other options" in midfill(*BATCH, *seed, "--effort", "best")[2]
    assert "(2 done earlier): 2 completed, 0 empty, 1 failed" in midfill(*BATCH, *seed, "--effort", "fast")[2]
    assert "(3 done earlier)" in midfill(*BATCH, *seed, "--effort", "fast")[2]
    assert output.read_bytes().startswith(begun)
    assert [request.prefix for request in model.requests] == ["a = 1\nb = "]
    assert fields(lines(output)[-1]) >= fields(lines(STORED / f"{name}.jsonl")[-1])


def test_a_batch_that_is_refused_for_its_seed_says_what_to_add(midfill, model):
    shutil.copy(STORED / "batch-1-seed.jsonl", "out.jsonl")
    code, _, err = midfill(*BATCH, "--effort", "fast")
    assert (code, "--seed" in err) == (2, True)
    assert "--seed needs --resume" in midfill(*BATCH[:-1], "--overwrite", "--seed", "1")[2]


def test_eval_writes_every_field_of_format_1(midfill, model, project):
    options = ("--sample", "2", "--holes", "line,automatic", "--json", "-o", "out.jsonl")
    report, stored = json.loads(midfill("eval", project, *options)[1]), (STORED / "eval-1.json").read_text()
    assert report["version"] == 1
    assert fields(report) >= fields(json.loads(stored))
    assert fields(lines("out.jsonl")) >= fields(lines(STORED / "eval-1-results.jsonl"))


@pytest.mark.slow
@pytest.mark.parametrize(("version", "base"), [(2, "modernbert"), (3, "llama"), (4, "llama")])
def test_an_adapter_runs_and_its_training_goes_on(midfill, project, monkeypatch, version, base):
    monkeypatch.setattr(run, "_HELD_OUT_WINDOWS", 1)
    stored, output = STORED / f"format-{version}.safetensors", Path("adapter")
    shutil.copytree(STORED / base, base)
    assert Completer(adapter=str(stored)).complete(Request("def f(x):\n    ", steps=2)).passes

    # With no window left to train on, the state alone must give the adapter that was written beside it.
    shutil.copy(run.state_file(stored), run.state_file(output))
    train = ("train", project, "-o", output, "--model", base, "--resume", "--windows")
    assert midfill(*train, "2")[0] == 0
    expected, found = adapter.read(stored), adapter.read(output)
    assert (found.version, found.tensors.keys()) == (version, expected.tensors.keys())
    for name, tensor in expected.tensors.items():
        np.testing.assert_allclose(found.tensors[name], tensor, rtol=2e-3, atol=1e-6, err_msg=name)

    assert midfill(*train, "3")[0] == 0
    state = torch.load(run.state_file(output))
    assert (state["version"], state["steps"]) == (version, 3)
    assert max(each["step"] for each in state["optimizer"]["state"].values()) == 3
