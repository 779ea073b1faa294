import os

import pytest

from infill.project import Exclusions, find_root, walk
from infill.project.walk import read_code, source_files


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def listed(root, globs=()):
    return [path.relative_to(root).as_posix() for path in source_files(root, Exclusions([root], globs))]


def test_nested_gitignores(tmp_path):
    sources = [
        "a.py",
        "a.gen.py",
        "out/a.py",
        "top.py",
        "src/top.py",
        "src/b.gen.py",
        "src/local.py",
        "mine.py",
    ]
    write(tmp_path, dict.fromkeys(sources, ""))
    write(tmp_path, {".gitignore": "*.gen.py\nout/\n/top.py\n!\n", ".git/info/exclude": "mine.py\n"})
    write(tmp_path, {"src/.gitignore": "!b.gen.py\r\nlocal.py\r\n", "out/.gitignore": "!a.py\n"})
    assert listed(tmp_path) == ["a.py", "src/b.gen.py", "src/top.py"]


def test_a_repositorys_rules_hold_in_its_folders_unless_the_folder_itself_is_ignored(tmp_path):
    write(tmp_path, {".git/HEAD": "", ".gitignore": "*.gen.py\nout/\n"})
    write(tmp_path, dict.fromkeys(["src/a.py", "src/a.gen.py", "out/a.py"], ""))
    assert listed(tmp_path / "src") == listed(tmp_path / "out") == ["a.py"]


def test_a_list_of_what_to_keep(tmp_path):
    write(tmp_path, {".gitignore": "*\n!*/\n!*.py\n", "src/d/a.py": "", "src/d/a.c": ""})
    assert listed(tmp_path) == ["src/d/a.py"]


def test_what_is_not_the_projects_own_code_is_skipped(tmp_path):
    names = [
        "node_modules/a.js",
        ".hidden/a.py",
        "venv/pyvenv.cfg",
        "venv/a.py",
        "a.json",
        "a.png",
        "hr/a.py",
    ]
    write(tmp_path, dict.fromkeys([*names, "MAIN.C"], ""))
    assert listed(tmp_path, ["hr"]) == ["MAIN.C"]


def test_no_link_is_followed(tmp_path):
    root = write(tmp_path, {"outside/a.py": "x = 1", "root/own.py": ""}) / "root"
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "file.py").symlink_to(tmp_path / "outside/a.py")
    (root / "loop").symlink_to(root)
    assert listed(root) == ["own.py"]
    assert read_code(root / "file.py") is read_code(root / "folder/a.py") is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_named_pipes_are_not_opened(tmp_path):
    for name in (".gitignore", ".midfillignore", "pipe.py"):
        os.mkfifo(tmp_path / name)
    assert listed(write(tmp_path, {"a.py": ""})) == ["a.py"]


def test_a_huge_folder_is_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "MAX_ENTRIES", 3)
    assert (
        listed(write(tmp_path, dict.fromkeys(["a.py", "b/b.py", "b/c/c.py", "b/c/d.py"], "")))[-1]
        != "b/c/d.py"
    )


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\xef\xbb\xbfa\r\nb\rc", "a\nb\nc"),
        ("é\n".encode("utf-16"), "é\n"),
        (b"\0\1\2", None),
        (b"caf\xe9", None),
        (b"x=1;" * 1000, None),
        (b"x = 1\n" * 100_000, None),
    ],
    ids=["line ends", "utf-16", "binary", "ambiguous", "minified", "too large"],
)
def test_reading(tmp_path, data, text):
    assert read_code(write(tmp_path, {"a.py": data}) / "a.py") == text


def test_find_root(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write(
        tmp_path, dict.fromkeys([".git/HEAD", "repo/.git", "repo/web/package.json", "crate/Cargo.toml"], "")
    )
    assert find_root(tmp_path / "repo/web/src/a.js") == tmp_path / "repo"
    assert find_root(tmp_path / "crate/src/lib.rs") == tmp_path / "crate"
    assert find_root(tmp_path / "notes/a.py") is None
