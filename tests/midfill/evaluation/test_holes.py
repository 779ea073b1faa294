from pathlib import Path

import pytest

from infill import MidfillError
from midfill.evaluation.holes import make_holes

GO = "package main\n\n// Prose.\nfunc add(a, b int) int {\n\tsum := a + b\n\treturn sum\n}\n"


def module(name):
    """Functions that resemble each other, in which no line occurs twice."""
    return "".join(
        f'def load_{name}{n}(path):\n    """Prose\n    prose."""\n    # prose\n'
        f"    if exists(path, '{name}{n}'):\n        data = read(path, '{name}{n}')\n"
        f"        return parse(data, '{name}{n}')\n\n\n"
        for n in range(12)
    )


@pytest.fixture
def folder(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.py").write_text(module(name))
    (tmp_path / "main.go").write_bytes(GO.replace("\n", "\r\n").encode())
    return tmp_path


def test_holes_are_cut_from_code_and_lose_nothing(folder):
    tasks = make_holes([folder], sample=20)
    assert len({(task.kind, task.language) for task in tasks}) == 8
    assert len({(task.kind, task.id) for task in tasks}) == len(tasks)
    for task in tasks:
        assert task.prefix + task.answer + task.suffix == Path(task.path).read_text()
        line = task.prefix.rpartition("\n")[2] + task.answer
        assert task.answer.strip() and task.suffix.startswith("\n")
        assert "prose" not in line.lower() and line != "}"
        assert (line == task.answer) or task.kind in ("rest", "automatic")
        assert ("\n" in task.answer) == (task.kind == "block")
        assert task.automatic == (task.kind == "automatic")


def test_a_block_is_the_whole_body_under_a_header(folder):
    (task,) = make_holes([folder], kinds=["block"], languages=["go"])
    assert task.answer == "\tsum := a + b\n\treturn sum"


def test_holes_are_seeded_and_nested(folder):
    def holes(sample, seed):
        return make_holes([folder], kinds=["rest"], languages=["python"], sample=sample, seed=seed)

    assert holes(5, 1) == holes(9, 1)[:5]
    assert holes(5, 1) != holes(5, 2)


def test_the_removed_text_is_not_in_the_context(folder):
    (folder / "copy_of_a.py").write_text(module("a"))
    tasks = make_holes([folder], languages=["python"], sample=40)
    for task in tasks:
        context = "".join(snippet.text for snippet in task.related)
        assert context
        for line in (task.prefix.rpartition("\n")[2] + task.answer).split("\n"):
            assert line not in context


def test_context_can_be_left_out(folder):
    assert not any(task.related for task in make_holes([folder], project=False))


def test_ignored_and_excluded_files_get_no_holes(folder):
    (folder / ".gitignore").write_text("a.py\n")
    (folder / ".midfillignore").write_text("b.py\n")
    assert {Path(task.path).name for task in make_holes([folder], project=False)} == {"c.py", "main.go"}


def test_a_folder_without_such_code(folder):
    with pytest.raises(MidfillError, match="no rust code"):
        make_holes([folder], languages=["rust"])
