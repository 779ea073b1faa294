import pytest

from infill.next_edit import History
from infill.project import Project
from tests.infill.project.test_walk import write

OLD = "def area(side):\n    return side\n\n\nsize = 1\n"


def in_view(root, name, before, after, into="app.py", language=None):
    project, history, path = Project([root]), History(), str(root / name)
    history.record(path, before, after)
    project.update(path, after, language)
    found = project.related(str(root / into), "x = ", "", language, history.recent().edits)
    return [(each.path, each.text) for each in found if each.kind == "edit"]


@pytest.mark.parametrize(
    ("after", "diff"),
    [
        (OLD.replace("size = 1", "size = 2"), "-size = 1\n+size = 2\n"),
        (OLD + "width = 2\nheight = 3\n", "+width = 2\n+height = 3\n"),
        (OLD.replace("size = 1\n", ""), "-size = 1\n"),
    ],
)
def test_changed_added_and_deleted_lines_are_in_view_within_their_language(tmp_path, after, diff):
    assert in_view(tmp_path, "src/a.py", OLD, after) == [("src/a.py", diff)]
    assert in_view(tmp_path, "src/a.py", OLD, after, into="new.go") == []


@pytest.mark.parametrize(
    ("name", "text", "is_data"),
    [
        ("a.csv", "id,name\n1,‸\n", True),
        ("a.json", '{\n  "a": "‸"\n}\n', True),
        ("export.0001", "id|name\n1|‸\n2|Bob\n", True),
        ("a.sql", "INSERT INTO t VALUES (1, 'Bob');\n" * 9 + "INSERT INTO t VALUES (2, '‸');\n", True),
        (
            "a.js",
            "const rows = [\n" + "  { id: 1, name: 'Bob' },\n" * 20 + "  { id: 2, name: '‸' },\n]\n",
            True,
        ),
        ("a.sql", "SELECT id\nFROM t\nWHERE name = '‸';\n", False),
        ("a.yaml", "jobs:\n  test:\n    name: ‸\n", False),
        ("a.kt", "val a = 1\nval b = f(a, 2)\nval c = '‸'\n", False),
    ],
)
def test_a_table_of_data_is_not_quoted_even_in_its_own_kind_of_file(tmp_path, name, text, is_data):
    found = in_view(tmp_path, name, text.replace("‸", "Ann"), text.replace("‸", "Anna"), into=f"new-{name}")
    assert bool(found) != is_data


def test_a_line_that_is_deleted_from_a_long_secret_manifest_is_private(tmp_path):
    entries = "".join(f"  entry{number}: value-{number}\n" for number in range(200))
    before = f"stringData:\n{entries}kind: Secret\n"
    assert in_view(tmp_path, "a.yaml", before, before.replace("  entry99: value-99\n", ""), "b.yaml") == []


def test_a_closed_files_edit_is_in_view_only_if_it_was_saved(tmp_path):
    project, history, after = Project([write(tmp_path, {"a.py": OLD})]), History(), OLD + "width = 2\n"
    history.record(str(tmp_path / "a.py"), OLD, after)
    assert project.related("app.py", "", "", edits=history.recent().edits) == ()
    write(tmp_path, {"a.py": after})
    assert project.related("app.py", "", "", edits=history.recent().edits)[0].text == "+width = 2\n"


def test_a_value_that_gets_its_name_after_the_edit_is_private_from_then_on(tmp_path):
    project, history, path = Project([tmp_path]), History(), str(tmp_path / "a.yaml")
    text = "- name: {}\n\n\n\n  value: {}\n"
    history.record(path, text.format("MODE", "hunter1"), text.format("MODE", "hunter2"))
    for name, is_quoted in (("MODE", True), ("DB_PASSWORD", False)):
        project.update(path, text.format(name, "hunter2"))
        assert (
            "hunter" in repr(project.related("b.yaml", "", "", edits=history.recent().edits))
        ) == is_quoted
