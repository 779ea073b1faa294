"""Git's global ignore file and its configuration, held equal to git's own reading of them."""

import subprocess

import pytest

from infill.project import Project
from tests.infill.project.test_walk import listed, write
from tests.infill.project.test_workspace import context, saving

FILES = ["a.py", "b.py", "src/a.py"]


def git(folder, *words):
    identity = ["-c", "user.name=a", "-c", "user.email=a@b"]
    done = subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(tmp_path / "system"))
    write(tmp_path / "repo", {name: saving(f"call_{number}()") for number, name in enumerate(FILES)})
    git(tmp_path / "repo", "init", "-q")
    return write(tmp_path, {"list a": "a.py\n", "list-b": "b.py\n"})


A, B = '[core]\n\texcludesFile = "~/list a"\n', "[Core]\r\nExcludesfile=~/list-b ; mine\r\n"
BASE = "[core]\nrepositoryformatversion = 0\n"


@pytest.mark.parametrize(
    ("files", "environment"),
    [
        ({".config/git/ignore": "/a.py\n"}, {}),
        ({"xdg/git/ignore": "a.py\n", ".config/git/ignore": "b.py\n"}, {"XDG_CONFIG_HOME": "~/xdg"}),
        ({".gitconfig": A, ".config/git/ignore": "b.py\n"}, {}),
        ({".gitconfig": "\ufeff" + B, ".config/git/config": A}, {}),
        ({".config/git/config": A, "system": B}, {}),
        ({"system": B}, {}),
        ({".gitconfig": A, "repo/.git/config": BASE + B}, {}),
        ({".gitconfig": A + "[include]\npath = more\n", "more": B}, {}),
        ({".gitconfig": '[includeIf "gitdir:~/repo/"]\npath = more\n', "more": B}, {}),
        ({"repo/.git/config": BASE + "excludesFile = ../list-b\n"}, {}),
        ({"repo/.git/config": BASE + "ignoreCase = true\n", "repo/.gitignore": "B.PY\n"}, {}),
        ({".gitconfig": A, "repo/src/.gitignore": "!a.py\n"}, {}),
        ({".gitconfig": A, "other": B}, {"GIT_CONFIG_GLOBAL": "~/other"}),
        (
            {".gitconfig": A},
            {
                "GIT_CONFIG_COUNT": "1",
                "GIT_CONFIG_KEY_0": "core.excludesfile",
                "GIT_CONFIG_VALUE_0": "~/list-b",
            },
        ),
    ],
)
def test_the_global_ignore_file_is_the_one_that_git_reads(home, monkeypatch, files, environment):
    write(home, files)
    for name, value in environment.items():
        monkeypatch.setenv(name, value.replace("~", str(home)))
    by_git = git(home / "repo", "ls-files", "--others", "--exclude-standard", "*.py").split()
    assert listed(home / "repo") == by_git != FILES


def test_a_linked_work_tree_has_its_repositorys_rules(home):
    git(home / "repo", "commit", "--allow-empty", "-m", "a")
    git(home / "repo", "worktree", "add", "../linked")
    git(home / "repo", "config", "core.excludesFile", "~/list a")
    write(home, {"repo/.git/info/exclude": "b.py\n"})
    assert listed(write(home / "linked", dict.fromkeys([*FILES, "c.py"], ""))) == ["c.py"]


def test_an_ignored_folder_that_is_the_workspace_keeps_the_other_rules(home):
    write(home, {"repo/.gitignore": "src/\nlocal.py\n", "repo/src/local.py": ""})
    assert listed(home / "repo/src") == ["a.py"]


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ({"repo/.gitignore/x": ""}, "repo/.gitignore"),
        ({"repo/.gitignore": b"ab\0\1"}, "repo/.gitignore"),
        ({"repo/.git/info/exclude": "#" * 2**21}, "repo/.git/info/exclude"),
        ({"repo/.git/config": "[core"}, "repo/.git/config"),
        ({".config/git/ignore/x": ""}, ".config/git/ignore"),
        ({".gitconfig": "excludesFile = a"}, ".gitconfig"),
        ({".gitconfig": "[include]\npath = more\n", "more/x": ""}, "more"),
        ({"repo/.midfillignore/x": ""}, "repo/.midfillignore"),
    ],
)
def test_what_cannot_be_read_excludes_from_the_next_key_and_says_so(home, files, culprit):
    warnings = []
    project = Project([home / "repo"], warn=warnings.append)
    project.index()
    project.update(str(home / "repo/open.py"), saving("in_a_buffer()"))
    assert "call_" in context(project) and "in_a_buffer" in context(project)
    write(home, files)
    assert context(project) == ""
    project.index()
    assert context(project) == ""
    [warning] = warnings
    assert warning.startswith(f"{home / culprit} cannot be read")
