from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infill.project import Project, buffers, disk, features, quoting, search
from tests.infill.project.test_exclusions import KEY
from tests.infill.project.test_walk import write

ABOVE = "def save(order):\n    session = open_session(order)\n"
FILLER = "".join(f"unrelated_{n}\n" for n in range(40))


def saving(line):
    return f"def store(order):\n    session = open_session(order)\n    {line}\n    return order\n"


def indexed(root, files, globs=()):
    project = Project([write(root, files)], globs)
    project.index()
    return project


def context(project, path="new.py", prefix=ABOVE + "    ", suffix=""):
    return "".join(snippet.text for snippet in project.related(str(path), prefix, suffix))


def test_the_line_that_follows_similar_code_comes_first(tmp_path):
    project = indexed(
        tmp_path, {"a.py": "order = 1\n" + FILLER, "db/b.py": FILLER + saving("session.commit()")}
    )
    first = project.related(str(tmp_path / "new.py"), ABOVE + "    ", "")[0]
    assert first.path == "db/b.py"
    assert first.text == "    session = open_session(order)\n    session.commit()\n    return order\n"


@pytest.mark.parametrize("typed", ["total = with_sur", "total = with_surcharge("])
def test_a_name_being_typed_finds_its_definition(tmp_path, typed):
    project = indexed(tmp_path, {"prices.py": FILLER + "def with_surcharge(amount, rate):\n    pass\n"})
    assert "def with_surcharge(amount, rate):" in context(project, prefix=typed)


@pytest.mark.parametrize("above", [ABOVE, ""])
def test_only_the_typed_ones_depend_on_the_cursors_line(tmp_path, above):
    files = {"a.py": saving("flush()") + FILLER + saving("commit()") + FILLER + "zebra()\n"}
    results = [
        indexed(tmp_path, files).related("new.py", above + left, right + "\n")
        for left, right in (("zebra", ""), ("unrelated_20", "(order)"), ("unrelated_9", ""))
    ]
    assert len({tuple(each for each in result if each.kind != "typed") for result in results}) == 1
    assert len({tuple(each for each in result if each.kind == "typed") for result in results}) == 3
    assert all(each.text for result in results for each in result)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_far_parts_of_the_document_come_from_the_request_not_the_disk(tmp_path, newline):
    project = indexed(tmp_path, {"a.py": saving("stale()") + FILLER})
    project.update(str(tmp_path / "a.py"), saving("buffered()"))
    prefix, suffix = "\ufeff" + saving("above()") + FILLER + ABOVE, "\n" + FILLER + saving("below()")
    text = context(project, tmp_path / "a.py", prefix.replace("\n", newline), suffix.replace("\n", newline))
    assert "above()" in text and "below()" in text
    assert not any(word in text for word in ("stale", "buffered", "def save", "\r", "\ufeff"))


def test_what_the_disk_holds_of_the_requests_file_changes_nothing(tmp_path):
    others = {"b.py": saving("one()"), "c.py": FILLER + "def save(order):\n    two()\n    three()\n"}
    results = [
        indexed(tmp_path, {**others, "a.py": own}).related(str(tmp_path / "a.py"), ABOVE, "")
        for own in ("x = 1\n", ABOVE * 30)
    ]
    assert results[0] == results[1] != ()


def test_a_buffer_stands_in_for_its_file_until_it_is_closed(tmp_path):
    project = indexed(tmp_path, {"a.py": saving("on_disk()")})
    path = str(tmp_path / "a.py")
    project.update(path, saving("edited()"))
    assert "edited" in context(project) and "on_disk" not in context(project)
    write(tmp_path, {"a.py": saving("saved()")})
    project.close(path)
    assert context(project).count("()") == context(project).count("saved()") > 0


def test_unsaved_buffers_and_languages_without_a_grammar(tmp_path):
    project = Project([tmp_path])
    project.update(str(tmp_path / "a"), saving("in_python()"), "python")
    project.update(str(tmp_path / "b.kt"), saving("in_kotlin()"), "kotlin")
    assert {snippet.path for snippet in project.related(None, ABOVE, "", "kotlin")} == {"b.kt"}
    assert "in_python" in context(project)
    project.close(str(tmp_path / "a"))
    assert context(project) == ""


def test_the_most_recently_edited_buffer_wins_a_tie_and_the_oldest_is_dropped(tmp_path):
    project = Project([tmp_path])
    for number in [*range(buffers.MAX_BUFFERS + 1), 3]:
        project.update(str(tmp_path / f"{number}.py"), saving(f"call_{number}()"))
    assert project.related("new.py", ABOVE, "")[0].path == "3.py"
    assert "call_1()" in context(project) and "call_0()" not in context(project)


def test_only_languages_of_one_family_mix(tmp_path):
    project = indexed(tmp_path, {"a.js": saving("script()"), "a.go": saving("gopher()")})
    assert "script" in context(project, "new.tsx") and "gopher" not in context(project, "new.tsx")


def test_secrets_reach_no_snippet(tmp_path):
    canary = saving("canary()")
    files = {
        **dict.fromkeys([".env", ".env.py", "private/a.py", "hr/a.py"], canary),
        "key.py": canary + KEY,
        "settings.py": saving('password = "canary-canary"'),
        ".midfillignore": "hr/\n",
    }
    project = indexed(tmp_path, files, ["private"])
    assert "open_session" in context(project) and "canary" not in context(project)
    for name, text in files.items():
        project.update(str(tmp_path / name), text, "python")
    assert "open_session" in context(project) and "canary" not in context(project)
    assert context(project, tmp_path / "hr/a.py") == ""


def test_a_file_excluded_after_indexing_is_no_longer_quoted(tmp_path):
    project = indexed(tmp_path, {"a.py": saving("canary()")})
    project.update(str(tmp_path / "b.py"), saving("canary(2)"))
    assert "canary()" in context(project) and "canary(2)" in context(project)
    write(tmp_path, {".midfillignore": "[ab].py\n"})
    assert context(project) == ""


def test_the_cursors_own_file_may_be_excluded_between_two_keys(tmp_path):
    project = indexed(tmp_path, {"a.py": saving("commit()")})
    assert context(project, tmp_path / "hr/b.py")
    write(tmp_path, {"hr/.midfillignore": "b.py"})
    assert not context(project, tmp_path / "hr/b.py")


def test_indexing_again_catches_up_and_a_stopped_walk_loses_nothing(tmp_path):
    project = indexed(tmp_path, {"a.py": saving("old()")})
    write(tmp_path, {"b.py": saving("new()")})
    project.index(stop=lambda: True)
    assert "old()" in context(project) and "new()" not in context(project)
    (tmp_path / "a.py").unlink()
    project.index()
    assert "new()" in context(project) and "old()" not in context(project)


def test_the_shallowest_files_are_kept_when_there_are_too_many(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "MAX_FILES", 1)
    project = indexed(tmp_path, {"a/deep.py": saving("deep()"), "z.py": saving("shallow()")})
    assert "shallow" in context(project) and "deep" not in context(project)


def test_work_and_output_are_bounded_on_repetitive_code_and_huge_documents(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "FIRST_SEGMENT_BYTES", 1000)
    body = "".join(saving(f"call_{n}({'argument, ' * 15})") for n in range(1200))
    project = indexed(tmp_path, {f"{n}.py": f"# {n}\n{body}" for n in range(3)})
    counts = []
    vote = search.Searcher.vote

    def counting(searcher, query):
        counts.append(len((votes := vote(searcher, query)).lines))
        return votes

    monkeypatch.setattr(search.Searcher, "vote", counting)
    snippets = project.related("new.py", body * 10 + ABOVE + "x;" * 10**6, body * 10)
    assert 0 < sum(len(each.text) for each in snippets) <= quoting.MAX_CHARACTERS
    assert 0 < max(counts) <= search.MAX_VOTES


def test_searching_while_indexing_and_editing(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "FIRST_SEGMENT_BYTES", 100)
    project = Project([write(tmp_path, {f"{n}.py": saving(f"call_{n}()") for n in range(40)})])

    def edit(number):
        project.update(str(tmp_path / f"{number}.py"), saving("edited()"))
        assert "open_session" in context(project)
        project.close(str(tmp_path / f"{number}.py"))

    with ThreadPoolExecutor(4) as pool:
        for job in [pool.submit(project.index), *(pool.submit(edit, n) for n in range(8))]:
            job.result()
    assert "edited" not in context(project) and "call_" in context(project)


TEXT = st.lists(st.sampled_from([*"a(=\n\n\r \t\f\0é😀\u2028\xa0\ud800", "word", "\n" * 25])).map("".join)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(line=st.lists(st.sampled_from([*"a_1( .\té", "word", "w" * 70])).map("".join))
def test_a_typed_line_has_the_features_that_the_index_gives_it(line):
    data = f"{line};\n".encode()
    in_index = features.features(data, "go").hashes.tolist()
    typed = features.typed_features(data, "go")
    assert typed == in_index[: len(typed)] != []


@settings(derandomize=True, deadline=None, max_examples=150)
@given(other=TEXT, prefix=TEXT, suffix=TEXT)
def test_any_text_gives_whole_lines_of_some_document(other, prefix, suffix):
    root = Path(__file__).with_name("no such folder")
    project = Project([root])
    project.update(str(root / "a.py"), other)
    texts = "\n".join([other, prefix, suffix]).encode(errors="replace").decode()
    lines = set(texts.replace("\r", "\n").split("\n"))
    for snippet in project.related(None, prefix, suffix, "python"):
        assert snippet.kind == "definition" or not snippet.path or set(snippet.text.split("\n")[:-1]) <= lines
