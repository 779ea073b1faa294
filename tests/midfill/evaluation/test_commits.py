import subprocess

import pytest

from midfill.evaluation import edits
from midfill.evaluation.commits import Repository
from tests.infill.next_edit.editing import ScriptedModel
from tests.midfill.evaluation.test_retyping import commit

TEXT = "def f():\n    count = 0\n\n    log(count)\n\n    return count\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "repo/sub").mkdir(parents=True)
    commit(tmp_path / "repo", {"sub/a.py": TEXT, "b.py": "b = 1\n", "HEAD": "", "notes.md": "a\n"})
    commit(tmp_path / "repo", {"b.py": "b = 2\n"})
    commit(tmp_path / "repo", {"sub/a.py": TEXT.replace("count", "total"), "notes.md": "b\n"})
    return tmp_path / "repo"


def replayed(path):
    repository = Repository(path)
    return edits.replay(None, repository, repository.commits())


def test_a_rename_is_replayed_edit_by_edit_finished_and_half_made(folder):
    summary = replayed(folder)
    assert [summary[name] for name in ("commits", "offers", "right", "repeats_found")] == [2, 2, 2, 2]
    assert [summary[name] for name in ("finished", "finished_altered", "finished_listed")] == [2, 0, 0]
    assert (summary["half_made"], summary["half_made_harmed"]) == (1, 0)
    assert "Finished commits altered         0%  0 of 2" in edits.table(summary)


def test_at_the_cursor_a_line_that_changes_and_one_that_stays_are_counted_apart(folder):
    """The model would also change `def f():`, the only line nearby that stays."""
    repository = Repository(folder / "sub")
    names = ("changing_lines", "changing_offers", "changing_right", "staying_lines", "staying_offers")
    assert [replayed(folder / "sub")[name] for name in names] == [2, 2, 2, 2, 0]
    eager = ScriptedModel(writes={"def f():": "async def f():"}, chance=0.999)
    assert edits.replay(eager, repository, repository.commits())["staying_offers"] == 2


def test_of_a_folder_only_its_own_commits_count(folder):
    summary = replayed(folder / "sub")
    assert (summary["commits"], summary["right"]) == (1, 2)


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_gives_the_commits_that_it_has(folder, tmp_path, lacking):
    def git(*arguments):
        subprocess.run(["git", *arguments], check=True, capture_output=True)

    git("-C", folder, "config", "uploadpack.allowFilter", "true")
    git("clone", f"--filter={lacking}", folder.as_uri(), tmp_path / "clone")
    for revision in ("HEAD~", "-"):  # It fetches what it checks out.
        git("-C", tmp_path / "clone", "checkout", revision, "--")
    summary = replayed(tmp_path / "clone")
    assert (summary["commits"], summary["right"]) == (1, 2)
