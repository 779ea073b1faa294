"""Edits to learn from: what is read of commits, what is made up, and that decoding sees what training did."""

import math
import random
import subprocess

import pytest
import torch

from engine.checkpoints import adapter
from engine.checkpoints.download import fetch
from engine.decoding import scoring
from engine.decoding.causal.layout import BY_FORMAT
from engine.errors import MidfillError
from engine.steps import finish
from engine.training.causal import CausalTrainer
from infill.models.loading import load_model
from infill.models.local.causal import diff
from infill.models.local.causal.prompt import sample
from infill.models.local.vocabulary import Vocabulary
from infill.models.passage import Passage
from midfill.training import edit_examples, patches
from midfill.training.made_up_patches import made_up
from midfill.training.patches import Patch

CODE = """def area(width, height):
    check(width, height)
    size = scale(width) * scale(height)
    log(scale(size))
    return size
print(area(2, 3))"""
LINES = CODE.split("\n")


def test_commits_give_their_edits_but_not_those_of_excluded_files(tmp_path):
    def commit(text):
        for name in ("open.py", "private.py"):
            (tmp_path / name).write_text(text.replace("NAME", name))
        git = ["git", "-C", str(tmp_path), "-c", "user.name=t", "-c", "user.email=t@example.com"]
        for command in (["init"], ["add", "-A"], ["commit", "-m", "change"]):
            subprocess.run([*git, *command], check=True, capture_output=True)

    (tmp_path / ".midfillignore").write_text("private.py\n")
    commit("a = 'NAME'\nb = 2\nc = 3\n")
    commit("x = 'NAME'\nb = 2\nc = 3\nd = 4\n")
    [patch] = patches.commits(tmp_path)
    edits = [patch.pairs[at] for at in patch.changed]
    assert edits == [(("a = 'open.py'",), ("x = 'open.py'",)), ((), ("d = 4",))]


def test_a_folder_without_commits_is_named(tmp_path):
    with pytest.raises(MidfillError, match=f"commits of {tmp_path}"):
        patches.commits(tmp_path / "none")


def test_a_made_up_patch_has_the_real_code_on_one_side():
    found = [*filter(None, (made_up(LINES, random.Random(seed)) for seed in range(300)))]
    for patch in found:
        assert LINES in [[line for pair in patch.pairs for line in pair[side]] for side in (0, 1)]
    befores = {old for patch in found for old, _ in patch.pairs}
    assert {("def area(width):",), ("    log(size)",), ()} <= befores


@pytest.mark.parametrize("seed", range(8))
def test_no_place_is_shown_its_own_outcome(seed):
    pairs = [((f"old{n} = 1",), (f"new{n} = 1" if n % 3 == 0 else f"old{n} = 1",)) for n in range(20)]
    found = [*edit_examples.outcomes(Patch(pairs), random.Random(seed))]
    assert {passage.old == new for passage, new in found} == {True, False}
    for passage, new in found:
        seen = [*passage.above, *passage.below, *(line for _, made in passage.edits for line in made)]
        assert new == passage.old or new[0] not in seen


@pytest.mark.model
def test_training_scores_a_version_as_decoding_does():
    checkpoint = fetch("smol", lambda stage, fraction: None)
    vocabulary, shipped = Vocabulary(checkpoint), adapter.choose("auto", checkpoint)
    edits, new = ((("def area(w):",), ("def area(w, h):",)),), ("print(area(w, h))",)
    passage = Passage(("w, h = size()",), ("print(area(w))",), ("exit(0)",), edits=edits)
    example = edit_examples.lay_out([(passage, new)], vocabulary, BY_FORMAT[4])
    trainer = CausalTrainer(checkpoint, torch.device("cpu"), sample(vocabulary), shipped, 4, 0, 0)
    with torch.no_grad():
        loss = trainer.edit_loss([example])
    *above, lead = *diff.edits(edits, vocabulary), *diff.hunk(passage, vocabulary)
    with load_model("smol").quick.reader.lend_for_a_diff(above, diff.below(passage, vocabulary)) as context:
        finish(context.read(lambda: True))
        branch = lead, *diff.span(new, vocabulary), vocabulary.newline
        [chances] = finish(scoring.chances(context.tree, [branch], 1, lambda: True))
    assert -sum(map(math.log, chances)) == pytest.approx(loss, abs=0.15)
