"""`midfill train` from the command line, on a tiny model."""

import json
import random
import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from engine.checkpoints import adapter, download
from engine.checkpoints.families import PRESETS
from engine.decoding.bidirectional.layout import MODERNBERT
from engine.decoding.causal.layout import BY_FORMAT
from engine.training import causal
from infill import Completer, MidfillError, Request
from infill.models.local.vocabulary import Vocabulary
from midfill.cli import main
from midfill.training import causal_examples, corpus, run
from midfill.training.corpus import TrainingWindow
from midfill.training.modernbert_examples import cut
from tests.engine.causal_models import tiny_causal
from tests.engine.tiny import tiny_checkpoint

pytestmark = pytest.mark.slow
CODE = "".join(f"def double_{n}(x):\n    y = x * 2\n    return y\n\n" for n in range(8))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_checkpoint(tmp_path_factory.mktemp("model"), real_tokenizer=True)[0]


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    for name in "abc":
        (folder / f"{name}.py").write_text(CODE)
    return folder


@pytest.fixture
def train(model, project, monkeypatch):
    monkeypatch.setattr(run, "_HELD_OUT_WINDOWS", 2)

    def train(output, *more):
        return main(
            ["train", str(project), "-o", str(output), "--model", model.name, "--rate", "0.01", *more]
        )

    return train


def test_training_lowers_the_held_out_loss_and_its_adapter_loads(train, model, tmp_path, capsys):
    assert train(tmp_path / "mine.safetensors", "--windows", "25") == 0
    before, after = map(float, re.findall(r"loss (\S+)", capsys.readouterr().out))
    assert after < before - 0.5
    completer = Completer(model.name, adapter=str(tmp_path / "mine.safetensors"))
    assert "mine.safetensors" in completer.description
    assert completer.complete(Request("def f(x):\n    ", steps=2)).passes == 2


def test_a_resumed_run_ends_as_an_unbroken_one(train, tmp_path):
    train(tmp_path / "whole", "--windows", "4")
    train(tmp_path / "parts", "--windows", "2")
    assert train(tmp_path / "parts", "--windows", "4") == 2  # not overwritten unasked
    assert train(tmp_path / "parts", "--windows", "4", "--resume") == 0
    whole, parts = (adapter.read(tmp_path / name).tensors for name in ("whole", "parts"))
    assert all((whole[name] == parts[name]).all() for name in whole)


def test_an_adapter_and_a_run_of_format_1_keep_their_layout(train, model, tmp_path, monkeypatch):
    old, further = tmp_path / "old", tmp_path / "further"
    with monkeypatch.context() as patch:
        patch.setattr(adapter, "FORMAT_VERSION", 1)
        train(old, "--windows", "1", "--adapter", "none")
    state = torch.load(run.state_file(old))
    del state["version"]  # format 1 did not write it
    torch.save(state, run.state_file(old))
    assert train(old, "--windows", "2", "--resume") == 0
    assert train(further, "--windows", "1", "--adapter", str(old)) == 0
    assert [adapter.read(path).version for path in (old, further)] == [1, 1]
    request = Request("x = 1\n", "\n", steps=1)
    sizes = [
        Completer(model.name, adapter=name).complete(request).context_tokens for name in (str(old), "none")
    ]
    assert sizes[1] - sizes[0] == MODERNBERT.hole - 3


def test_secret_and_ignored_files_are_not_trained_on(project):
    (project / ".midfillignore").write_text("b.py\n")
    (project / "c.py").write_text(
        CODE + "KEY = '''-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow" * 12 + "\n'''\n"
    )
    assert [source.path.name for source in corpus.find([project])] == ["a.py"]


@pytest.mark.parametrize("seed", range(6))
def test_the_spans_put_back_give_the_window(model, seed):
    vocabulary = Vocabulary(model)
    lines = CODE.splitlines(keepends=True)
    example = cut(TrainingWindow(lines, [True] * len(lines), 3), vocabulary, MODERNBERT, random.Random(seed))
    tokens = list(example.context)
    for start, span in reversed(example.spans):
        tokens[start : start + MODERNBERT.hole] = span
    spelled = vocabulary.spell(tokens).decode().split()
    assert spelled[:-1] == CODE.split()[: len(spelled) - 1]
    assert len(example.spans) > 1


@pytest.mark.parametrize("name", ["smol", "smol-large", "base", "large"])
def test_a_shipped_adapter_is_small_and_tied_to_its_model(name):
    path, preset = adapter.SHIPPED / f"{name}.safetensors", PRESETS[name]
    own, other = (
        download.Checkpoint(name, path.parent, each, preset.family, {}, ())
        for each in (preset.revision, "0" * 40)
    )
    assert path.stat().st_size <= 15_000_000
    assert adapter.choose("auto", own).digest == adapter.read(path).digest
    assert adapter.choose("auto", other) is None
    with pytest.raises(MidfillError, match="was made for"):
        adapter.choose(str(path), other)


def test_format_1_opens_and_other_files_are_refused_by_name(tmp_path):
    def write(name, version):
        about = {"version": version, "base": "b", "revision": None, "notes": {}}
        tensors = {"end.weight": torch.ones(4), "end.bias": torch.ones(1)}
        save_file(tensors, tmp_path / name, {"midfill": json.dumps(about)})
        return tmp_path / name

    assert adapter.read(write("one", 1)).base == "b"
    (tmp_path / "text").write_text("hello")
    for path, message in [
        (write("later", adapter.CAUSAL_FORMAT + 1), "newer"),
        (tmp_path / "text", "not a Midfill"),
        (tmp_path / "x", "no such"),
    ]:
        with pytest.raises(MidfillError, match=message):
            adapter.read(path)


@pytest.mark.parametrize("kind", ["Llama", "Qwen2"])
def test_a_causal_model_is_converted_and_its_adapter_names_it(kind, project, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(run, "_HELD_OUT_WINDOWS", 2)
    (folder := tmp_path / "model").mkdir()
    tiny_causal(folder, kind)
    with pytest.raises(MidfillError, match="midfill train"):
        Completer(str(folder))
    output = str(tmp_path / "mine.safetensors")
    command = ["train", str(project), "-o", output, "--rate", "0.01"]
    assert main([*command, "--model", str(folder), "--windows", "20"]) == 0
    assert main([*command, "--windows", "43", "--resume"]) == 0  # 30 of gaps, and the rest of edits
    first, *_, last = adapter.read(Path(output)).notes["curve"]
    assert last["loss"] < first["loss"] - 1 and last["agreement"][0] > max(0.3, first["agreement"][0])
    completer = Completer(adapter=output)
    assert str(folder) in completer.description
    assert completer.complete(Request("def f(x):\n    ", steps=2)).passes == 2


@pytest.mark.parametrize("seed", range(4))
def test_a_causal_gap_goes_on_from_what_it_sees_and_never_sees_itself(model, seed):
    vocabulary, lines = Vocabulary(model), [f"value_{n} = {n}\n" for n in range(100, 130)]
    example = causal_examples.cut(
        TrainingWindow(lines, [True] * 30, 10), vocabulary, BY_FORMAT[4], random.Random(seed)
    )
    assert len(example.gaps) > 2
    shared = [token for each in example.shared for token in each.tokens]
    for gap in example.gaps:
        parts = shared[: gap.seen], gap.canvas.tokens, gap.below.tokens, example.further.tokens
        above, text, *others = (vocabulary.spell(each).decode() for each in parts)
        assert above + text in "".join(lines)
        assert text.split("\n")[1] + "\n" not in "|".join([above, *others])


def test_a_run_that_only_gets_worse_hands_over_what_it_began_with_and_says_so(train, tmp_path, capsys):
    assert train(tmp_path / "mine", "--windows", "3", "--rate", "300") == 0
    assert "made nothing better" in capsys.readouterr().out
    assert adapter.read(tmp_path / "mine").notes["steps"] == 0


def test_a_resumed_run_compares_no_scores_of_other_held_out_windows(train, tmp_path, capsys, monkeypatch):
    train(tmp_path / "mine", "--windows", "2")
    monkeypatch.setattr(run, "_HELD_OUT_WINDOWS", 3)
    capsys.readouterr()
    train(tmp_path / "mine", "--windows", "4", "--resume")
    before, after = re.findall(r"window (\d+); (\d+) held-out", capsys.readouterr().out)
    assert (before[0], before[1]) == ("2", after[1])


def test_a_causal_run_of_format_3_is_resumed_in_its_layout_and_its_adapter_trains_on(
    project, tmp_path, monkeypatch
):
    monkeypatch.setattr(run, "_HELD_OUT_WINDOWS", 1)
    (folder := tmp_path / "model").mkdir()
    tiny_causal(folder)
    old, further = tmp_path / "old", tmp_path / "further"

    def train(output, *more):
        assert main(["train", str(project), "-o", str(output), "--model", str(folder), *more]) == 0
        return adapter.read(output)

    with monkeypatch.context() as patch:
        patch.setattr(adapter, "CAUSAL_FORMAT", 3)
        train(old, "--windows", "1")
    with monkeypatch.context() as patch:  # as when an upgrade ships an adapter of another rank
        patch.setattr(causal, "_RANK", 6)
        train(upgraded := tmp_path / "upgraded", "--windows", "1")
    resumed, grown = (
        train(old, "--windows", "2", "--resume", "--adapter", str(upgraded)),
        train(further, "--windows", "1", "--adapter", str(old)),
    )
    assert [(each.version, len(each.tensors["masks"])) for each in (resumed, grown)] == [(3, 3), (4, 8)]
    assert {len(each) for name, each in resumed.tensors.items() if name.endswith(".a")} == {16}
    assert Completer(adapter=str(old)).complete(Request("def f(x):\n    ", steps=2)).passes == 2
