import json
import subprocess

import pytest

from infill import MidfillError, Result, Suggestion
from midfill.cli import main, options
from midfill.evaluation import savings
from midfill.evaluation.commits import Repository
from midfill.evaluation.retyping import Typist, retype, runs

pytestmark = pytest.mark.slow
OLD = "class Point:\n    def __init__(self, x, y, z):\n        self.x = x\n"
ADDED = "        self.y = y\n        self.z = z\n"


def commit(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    git = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "core.autocrlf=false",
    ]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "change"]):
        subprocess.run([*git, *command], check=True)


@pytest.fixture(params=["\n", "\r\n"], ids=["lf", "crlf"])
def repository(tmp_path, request):
    def saved(text):
        return ("\ufeff" + text).replace("\n", request.param)

    commit(tmp_path, {"point.py": saved("#\n" + OLD), "zoo.py": "a = 1\n"})
    commit(tmp_path, {"point.py": saved("#\nimport os\n" + OLD + ADDED), "zoo.py": "a = 2\n"})
    commit(tmp_path, {"notes.txt": "no\ncode\n"})
    return Repository(tmp_path)


def typed_with(repository, suggest):
    (run,) = runs(repository, 5, seed=0)

    def complete(request):
        text = suggest(request.prefix.removeprefix("#\nimport os\n" + OLD))
        return Result((Suggestion(text, 0.9, "valid"),) if text else ())

    with repository.checkout() as checkout:
        return retype(run, Typist(run, checkout, {}), complete)


def test_the_typist_sees_the_earlier_hunks_and_nothing_of_the_future(repository):
    (run,) = runs(repository, 5, seed=0)
    with repository.checkout() as checkout:
        request = Typist(run, checkout, {}).request("  ")
        assert (checkout.root / "zoo.py").read_text() == "a = 1\n"
        assert "self.y" not in (checkout.root / "point.py").read_text("utf-8")
    assert (request.prefix, request.suffix) == ("#\nimport os\n" + OLD + "  ", "\n")


@pytest.mark.parametrize(
    ("suggest", "net", "offers"),
    [
        (lambda typed: "", 0, 0),
        (lambda typed: ADDED.rstrip()[len(typed) :], 18 / 20, 1),
        (lambda typed: ADDED[len(typed) :].partition("\n")[0], 16 / 20, 2),
        (lambda typed: ADDED[len(typed) :][:2] * typed.endswith(" s"), 0, 2),
        # A wrong one costs a key once, however long it is typed along.
        (lambda typed: "        self.y = 0"[len(typed) :], -1 / 20, 1),
    ],
)
def test_net_keys_saved(repository, suggest, net, offers):
    done = typed_with(repository, suggest)
    (row,) = savings.summarise([done])
    assert (row.characters, row.net.value, len(done.offers)) == (20, pytest.approx(net), offers)


@pytest.mark.parametrize(
    ("typed_first", "whole"), [("        ", 1), ("        self", 1), ("        self.", 0)]
)
def test_a_line_comes_whole_if_one_tab_writes_all_after_its_first_word(repository, typed_first, whole):
    done = typed_with(
        repository, lambda typed: ADDED[len(typed) :].partition("\n")[0] * (typed == typed_first)
    )
    assert (done.long_lines, done.whole_lines) == (2, whole)


def test_a_folder_that_is_no_repository_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(MidfillError, match="not a git repository"):
        Repository(tmp_path)


@pytest.mark.model
def test_the_default_model_saves_most_keys_of_an_easy_commit(repository, completer, monkeypatch, capsys):
    monkeypatch.setattr(options, "load_completer", lambda args: completer)
    assert main(["eval", str(repository.path), "--commits", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["retyped"][-1]["net"]["value"] > 0.6


def test_a_sketch_saves_its_text_and_its_linked_stop_and_costs_a_key_to_leave(repository):
    (run,), asked = runs(repository, 5, seed=0), []

    def complete(request):
        asked.append((request.prefix.rpartition("\n")[2].strip(), request.suffix))
        is_due = asked[-1][0] == "self"
        return Result((Suggestion(". = ", 0.9, "valid", stops=((1, 4),)),) * is_due)

    with repository.checkout() as checkout:
        done = retype(run, Typist(run, checkout, {}), complete)
    assert ("self.", " = \n") in asked
    assert (done.accepted, done.stops, done.whole_lines) == (10, 2, 2)
    assert savings.summarise([done])[0].net.value == pytest.approx((10 - 2 - 2 - 2) / 20)
