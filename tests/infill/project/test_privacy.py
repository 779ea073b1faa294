"""Excluded code is neither completed, nor indexed, nor quoted, however its path is spelled."""

import os
import subprocess
import sys
import threading
import unicodedata

import pytest

from infill.project import Exclusions, Project, disk, find_root
from tests.infill.project.test_walk import write
from tests.infill.project.test_workspace import context, indexed, saving
from tests.lsp_server.fakes import until

CANARY, PUBLIC = saving("canary()"), saving("public()")


def assert_kept_out(project, *spellings):
    project.index()
    assert "public()" in context(project) and "canary" not in context(project)
    for path in spellings:
        assert project.exclusions.reason(path)
        project.update(str(path), CANARY)
        assert "canary" not in context(project) and context(project, path) == ""
        assert project.text_of(str(path)) is None
    assert project.files_with(["canary"], "new.py", None, 9) == []


@pytest.fixture
def linked(tmp_path):
    """`home/p` is a link to `disk/p`."""
    write(tmp_path, {"disk/p/priv/a.py": CANARY, "disk/p/b.py": PUBLIC, "disk/p/.git": "", "home/x": ""})
    (tmp_path / "home/p").symlink_to("../disk/p")
    return tmp_path / "home/p/priv/a.py", tmp_path / "disk/p/priv/a.py"


@pytest.mark.parametrize("opened", ["home", "disk"])
@pytest.mark.parametrize("named", ["home/p/priv", "disk/p/priv", "home/p/**/a.py"])
def test_the_setting_may_name_either_side_of_a_link(tmp_path, linked, opened, named):
    assert_kept_out(Project([tmp_path / opened / "p"], [f"{tmp_path.as_posix()}/{named}"]), *linked)


@pytest.mark.parametrize("side", ["home", "disk"])
def test_a_midfillignore_counts_above_either_side_of_a_link(tmp_path, linked, side):
    write(tmp_path, {f"{side}/.midfillignore": "priv\n"})
    assert_kept_out(Project([find_root(tmp_path / "home/p/b.py")]), *linked)


def test_a_buffer_is_known_by_either_spelling(tmp_path, linked):
    project = Project([tmp_path / "home/p"])
    project.update(str(linked[0]), "unsaved")
    assert [project.text_of(str(path)) for path in linked] == ["unsaved"] * 2


def test_the_links_that_a_shell_came_by_count(tmp_path, linked, monkeypatch):
    write(tmp_path, {"home/.midfillignore": "priv\n"})
    monkeypatch.chdir(tmp_path / "home/p")
    monkeypatch.setenv("PWD", str(tmp_path / "home/p"))
    assert Exclusions([]).reason("priv/a.py")


def test_a_link_in_the_middle_of_a_chain_counts(tmp_path):
    write(tmp_path, {"values.txt": "A=1"})
    (tmp_path / ".env").symlink_to("values.txt")
    (tmp_path / "a.py").symlink_to(".env")
    (tmp_path / "loop.py").symlink_to("loop.py")
    assert Exclusions([]).reason(tmp_path / "a.py")
    assert Exclusions([]).reason(tmp_path / "loop.py") is None


@pytest.mark.parametrize("in_setting", [False, True])
@pytest.mark.parametrize(
    ("lines", "name"),
    [
        (["secret/", "!*.py"], "secret/a.py"),
        (["v[[:digit:]]/"], "v1/a.py"),
        (["privé/"], unicodedata.normalize("NFD", "privé/a.py")),
        ([unicodedata.normalize("NFD", "privé/")], "PRIVÉ/a.py"),
        (["./priv/"], "priv/a.py"),
        (["priv\\"], "priv/a.py"),
        ([".\\src\\priv\\*.py"], "src/priv/a.py"),
        (["  priv/  # the payroll"], "priv/a.py"),
        (["{hr,priv}/"], "priv/a.py"),
        (["a*.py", "!A1.py"], "a1.py"),
    ],
)
def test_a_list_is_taken_as_meant(tmp_path, lines, name, in_setting):
    write(tmp_path, {name: CANARY, "b.py": PUBLIC, ".midfillignore": "" if in_setting else "\n".join(lines)})
    assert_kept_out(Project([tmp_path], lines if in_setting else ()), tmp_path / name)


@pytest.mark.parametrize(
    "data",
    ["privé\n".encode("cp1252"), "privé\n".encode("utf-16-le"), b"#" * 2**21],
    ids=["ansi", "nul", "huge"],
)
def test_a_list_that_cannot_be_read_properly_still_excludes(tmp_path, data):
    write(tmp_path, {"src/privé/a.py": CANARY, "b.py": PUBLIC, "src/.midfillignore": data})
    assert_kept_out(Project([tmp_path]), tmp_path / "src/privé/a.py")


def test_a_list_that_is_a_broken_link_excludes_all_below_it(tmp_path):
    (tmp_path / ".midfillignore").symlink_to("on-a-disk-that-is-not-mounted")
    assert "cannot be read" in Exclusions([]).reason(tmp_path / "a.py")


@pytest.mark.parametrize("setting", [None, "priv/"])
def test_a_bad_setting_excludes_everything(tmp_path, setting):
    project = indexed(tmp_path, {"b.py": PUBLIC}, setting)
    assert "exclude setting is not a list" in project.exclusions.reason("untitled:1")
    assert context(project) == "" and project.text_of(str(tmp_path / "b.py")) is None


@pytest.mark.parametrize(
    "change",
    [
        lambda root: (root / "src/conf.py").rename(root / "src/conf.env"),
        lambda root: write(root, {".gitignore": "conf.py\n"}),
        lambda root: write(root, {".git/info/exclude": "src/\n"}),
        lambda root: write(root, {"src/conf.py": "x = 1\n"}),
        lambda root: (root / "src").rename(root / ".secrets"),
    ],
    ids=["renamed", "ignored", "folder ignored", "rewritten", "folder renamed"],
)
def test_a_change_on_disk_counts_from_the_next_key_though_nobody_reports_it(tmp_path, change):
    project = indexed(tmp_path, {"src/conf.py": CANARY, "b.py": PUBLIC})
    assert "canary" in context(project)
    change(tmp_path)
    assert "public" in context(project) and "canary" not in context(project)
    assert_kept_out(project)


@pytest.fixture
def followed(tmp_path):
    project = Project([write(tmp_path, {"a.py": CANARY, ".gitignore": "out/\n"})])
    project.follow()
    until(lambda: "canary" in context(project))
    yield project
    project.stop()


def test_the_index_follows_a_checkout(tmp_path, followed):
    def git(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@b", "-c", "commit.gpgSign=false"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init")
    for text in (PUBLIC, CANARY):
        write(tmp_path, {"a.py": text})
        git("add", "a.py")
        git("commit", "-m", "a")
    git("checkout", "HEAD~")
    assert "canary" not in context(followed)
    until(lambda: "public" in context(followed))


def test_a_reported_file_is_read_but_a_builds_output_or_a_save_wakes_nobody(tmp_path, followed):
    def is_indexing():
        return any(thread.name == "midfill-index" for thread in set(threading.enumerate()) - others)

    until(lambda: followed._indexer._thread is None)
    others = set(threading.enumerate())
    files = {
        "out/a.py": PUBLIC,
        "node_modules/a.js": PUBLIC,
        ".git/index": "",
        "notes.txt": "",
        "a.py": "saved",
    }
    followed.update(str(tmp_path / "a.py"), "saved")
    followed.files_changed(str(write(tmp_path, files) / name) for name in files)
    assert not is_indexing()
    followed.files_changed([str(write(tmp_path, {"new/b.py": PUBLIC}) / "new")])
    until(lambda: "public" in context(followed))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, niceness is the whole process's")
def test_only_the_indexing_thread_has_a_low_priority(tmp_path, monkeypatch):
    before, seen = os.nice(0), []
    monkeypatch.setattr(disk, "read_code", lambda path: seen.append(os.nice(0)))
    Project([write(tmp_path, {"a.py": PUBLIC})]).follow()
    until(lambda: seen)
    assert (seen, os.nice(0)) == ([min(19, before + 10)], before)


def test_saving_a_file_costs_reading_that_one_and_segments_stay_few(tmp_path, monkeypatch):
    files = {f"{n}.py": saving(f"call_{n}()") for n in range(30)}
    project = indexed(tmp_path, {**files, "twin.py": files["0.py"]})
    read, read_code = [], disk.read_code
    monkeypatch.setattr(disk, "read_code", lambda path: read.append(path.name) or read_code(path))
    for number in range(30):
        write(tmp_path, {f"{number}.py": saving(f"changed_{number}()")})
        project.index()
        if number == 1:
            assert read == ["0.py", "twin.py", "1.py"]
    assert len(project._on_disk) <= disk.MAX_SEGMENTS
    assert len(project.files_with(["store"], "new.py", None, 99)) == 31
    assert [key for key, _ in project.files_with(["store", "call_0"], "new.py", None, 99)] == [
        str(tmp_path / "twin.py")
    ]
