"""Lists of patterns mean what they mean to git."""

import os
import random
import subprocess

import pytest

from infill.project import Exclusions
from infill.project.patterns import IgnorePatterns
from infill.project.walk import source_files

FOLDERS = ["a", "b", "ab", "a1", "a b", "#a", "!b", "[a]", "-"]
FILES = ["a.py", "b.py", "1.py", "ab.c", "a b.py", "].c"]
NAMES = [*FOLDERS, *FILES, "*", "*", "*", "**", "**", "*.py", "*.c", "a*", "*b*", "?", "?.py", "***", "*a*.*"]
NAMES += ["[ab]", "[!a]*", "[^a].py", "[a-b]*", "[b-a]", "[[:digit:]].py", "a[[:alnum:]]", "[]]*", "[a-]"]
NAMES += ["[[:nope:]]*", "[a", r"\#a", r"\!b", r"a\ b", r"\[a\]", "[![:alpha:].]*", r"[\]-]*", "*[1]**"]


def some_lines(rng):
    def line():
        glob = "/".join(rng.choices(NAMES, k=rng.choice([1, 1, 1, 2, 2, 3])))
        return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + glob + rng.choice(["", "", "/", " "])

    return [line() for _ in range(rng.randint(1, 7))]


def some_paths(rng):
    return {"/".join([*rng.choices(FOLDERS, k=rng.randint(0, 3)), rng.choice(FILES)]) for _ in range(25)}


def ignored_by_git(root, paths):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", "init", "-q"], cwd=root, env=environment, check=True)
    command = ["git", "-c", "core.ignoreCase=false", "check-ignore", "--stdin", "-z"]
    done = subprocess.run(
        command, cwd=root, env=environment, input="\0".join(paths).encode(), capture_output=True
    )
    assert done.returncode in (0, 1), done.stderr
    return set(done.stdout.decode().split("\0")) - {""}


def test_a_list_excludes_what_git_ignores(tmp_path):
    rng = random.Random(0)
    cases = {str(number): (some_lines(rng), some_paths(rng)) for number in range(300)}
    for folder, (lines, _) in cases.items():
        (tmp_path / folder).mkdir()
        for name in (".gitignore", ".midfillignore"):
            (tmp_path / folder / name).write_text("\n".join(lines))
    everything = [f"{folder}/{path}" for folder, (_, paths) in cases.items() for path in paths]
    ignored = ignored_by_git(tmp_path, everything)
    assert 0.1 < len(ignored) / len(everything) < 0.9
    exclusions = Exclusions([tmp_path])
    for folder, (lines, paths) in cases.items():
        expected = {path for path in paths if f"{folder}/{path}" in ignored}
        assert set(filter(IgnorePatterns(lines).excludes, paths)) == expected, lines
        assert {path for path in paths if exclusions.reason(tmp_path / folder / path)} == expected, lines


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_walk_skips_what_nested_gitignores_do(tmp_path, seed):
    rng = random.Random(seed)
    paths = {f"{number}/{path}" for number in range(6) for path in some_paths(rng)}
    for path in sorted(paths):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
        if rng.random() < 0.3:
            (tmp_path / path).with_name(".gitignore").write_text("\n".join(some_lines(rng)))
    ignored = ignored_by_git(tmp_path, paths)
    listed = {path.relative_to(tmp_path).as_posix() for path in source_files(tmp_path, Exclusions([]))}
    assert ignored and listed == paths - ignored


def test_any_number_of_wildcards_still_counts():
    patterns = IgnorePatterns(["**/" * 30 + "*a" * 30 + "b"])
    assert patterns.excludes("a/" * 40 + "a" * 200 + "b")
    assert not patterns.excludes("a/" * 40 + "a" * 200)
