"""A small seeded sample on the real default model. The floors are a little under what it scores."""

import random
import shutil
from pathlib import Path

import pytest

from midfill.evaluation import savings
from midfill.evaluation.commits import Commit, FileChange, Hunk
from midfill.evaluation.holes import make_holes
from midfill.evaluation.retyping import Run, Typist, retype
from midfill.evaluation.runner import run_tasks

pytestmark = pytest.mark.model
SAMPLE = Path(__file__).parents[2] / "engine" / "sample.txt"


class Nowhere:
    root = Path()


def test_retyping_saves_keys_with_suggestions_that_are_mostly_right(completer):
    lines, done = SAMPLE.read_text().split("\n"), []
    starts = [at for at in range(60, len(lines) - 3) if all(each.strip() for each in lines[at : at + 3])]
    for at in random.Random(0).sample(starts, 8):
        hunk = Hunk(range(at, at), range(at, at + 3))
        change = FileChange("sample.py", "python", lines[:at] + lines[at + 3 :], lines, [hunk])
        run = Run(Commit("0", [change]), change, hunk)
        typist = Typist(run, Nowhere, {"min_confidence": 0.5}, project=False)
        done.append(retype(run, typist, completer.complete))
    assert savings.summarise(done)[-1].net.value > 0.21
    # A block is offered when it is nearly right, so only lines count here.
    offers = [offer for each in done for offer in each.offers if "\n" not in offer.text]
    assert sum(offer.right for offer in offers) > 0.75 * len(offers)  # two in three without the copy prior


def test_the_rest_of_a_line_comes_back(completer, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "sample.py")
    tasks = make_holes([tmp_path], kinds=["rest"], sample=10, project=False)
    assert sum(each.exact for each in run_tasks(tasks, completer.complete, {"context_tokens": 320})) >= 4
