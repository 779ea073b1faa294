import io
import os
import subprocess
from pathlib import Path

import pytest

from engine.errors import MidfillError
from infill.suggesting.pipeline import Pipeline
from midfill.cli import undo, work_tree
from tests.infill.next_edit.editing import ScriptedModel

LIBRARY = "def weigh_parcel(parcel):\n    return parcel.grams\n"
SHOP = 'from library import weigh_parcel\n\nprint("é", weigh_parcel(box))\n'


def git(*arguments, given=None):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "core.autocrlf=false"]
    subprocess.run(["git", *who, *arguments], check=True, capture_output=True, input=given)


def save(name, text):
    path = Path(name if Path(name).suffix else f"{name}.py")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def everything():
    return {
        path: path.read_bytes() for path in Path().rglob("*.*") if ".git" not in path.parts and path.is_file()
    }


@pytest.fixture
def commit(midfill, model):
    model.pipeline = Pipeline(ScriptedModel())

    def commit(**files):
        git("init")
        for name, text in files.items():
            save(name, text)
        git("add", ".")
        git("commit", "-m", "Start")

    return commit


def rename():
    Path("library.py").write_text(LIBRARY.replace("weigh_parcel", "weigh_box"))


def test_it_lists_the_missed_places_and_changes_nothing(midfill, commit):
    commit(library=LIBRARY, shop=SHOP)
    rename()
    code, out, err = midfill("next")
    assert out.decode().splitlines() == [
        "shop.py:1:21: the name was changed elsewhere",
        "  -from library import weigh_parcel",
        "  +from library import weigh_box",
        "shop.py:3:12: the name was changed elsewhere",
        '  -print("é", weigh_parcel(box))',
        '  +print("é", weigh_box(box))',
    ]
    assert (code, err, Path("shop.py").read_bytes()) == (0, "midfill: 2 places found\n", SHOP.encode())


@pytest.mark.parametrize("flag", ["--write", "--diff"])
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_write_and_a_diff_keep_every_other_byte(midfill, commit, flag, mark, end):
    commit(library=LIBRARY, shop=mark + SHOP.replace("\n", end))
    rename()
    git("add", "library.py")
    code, out, _ = midfill("next", flag)
    if flag == "--diff":
        git("apply", given=out)
    assert code == 0 and bool(out) == (flag == "--diff")
    assert (
        Path("shop.py").read_bytes() == (mark + SHOP.replace("_parcel", "_box").replace("\n", end)).encode()
    )
    assert "nothing seems to be missing" in midfill("next")[2]


def test_a_write_lists_what_it_cannot_prove_and_loads_no_model(midfill, commit, model):
    jobs = (
        "def run(job, log):\n    job.start()\n    log.write(job)\n\nrun(first, out)\nrun(last, open(path))\n"
    )
    commit(jobs=jobs)
    save("jobs", jobs.replace(", log", ""))
    code, out, err = midfill("next", "--write")
    assert Path("jobs.py").read_text() == jobs.replace(", log", "").replace(", out", "")
    assert [line for line in out.decode().splitlines() if line.startswith("jobs")] == [
        "jobs.py:3:1: worth a look: it uses something that was removed",
        "jobs.py:6:5: worth a look: the function's parameters were changed",
    ]
    assert (code, model.loads) == (0, 0) and "1 place changed, and 2 worth a look" in err


@pytest.mark.slow
def test_a_rename_reaches_any_number_of_files_however_alike_or_saved(midfill, commit):
    commit(library=LIBRARY, **{f"shop{number}": SHOP for number in range(105)})
    Path("wide.py").write_text(SHOP, "utf-16")
    Path("old.py").write_text(SHOP, "latin-1")
    rename()
    code, _, err = midfill("next", "--write")
    assert code == 0 and "212 places changed" in err and err.count("passed over old.py") == 1
    assert Path("wide.py").read_text("utf-16") == SHOP.replace("_parcel", "_box")


def test_prose_is_passed_over(midfill, commit):
    commit(library=LIBRARY, shop=SHOP, **{"README.md": "Call weigh_parcel.\n\nweigh_parcel is quick.\n"})
    rename()
    save("README.md", "Call weigh_box.\n\nweigh_parcel is quick.\n")
    code, out, err = midfill("next", "--write")
    assert (code, out) == (0, b"") and "README" not in err and "2 places changed" in err
    assert "weigh_parcel is quick" in Path("README.md").read_text()


def test_a_limit_is_named(midfill, commit, monkeypatch):
    commit(library=LIBRARY, shop=SHOP + "#" * 200)
    rename()
    monkeypatch.setattr(work_tree, "MAX_DOCUMENT_CHARACTERS", 200)
    assert "passed over shop.py: is over the limit of 200 characters" in midfill("next")[2]
    monkeypatch.setattr(work_tree, "MAX_EDITS", 0)
    code, _, err = midfill("next", "--write")
    assert code == 2 and "the limit of 0" in err


def test_the_index_is_left_alone(midfill, commit):
    commit(library=LIBRARY, shop=SHOP)
    rename()
    os.utime("shop.py", (1, 1))
    index = Path(".git/index").read_bytes()
    assert midfill("next")[0] == 0 and Path(".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("keys", "changed"), [("y\nn\nn\ny\n", (1, 1)), ("?\na\nd\n", (2, 0)), ("y\nq\n", (1, 0)), ("", (0, 0))]
)
def test_a_patch_asks_about_each_place_and_can_be_undone(midfill, commit, monkeypatch, keys, changed):
    commit(library=LIBRARY, shop=SHOP, till=SHOP)
    rename()
    before = everything()
    monkeypatch.setattr("sys.stdin", io.StringIO(keys))
    assert midfill("next", "--patch")[0] == 0
    assert (
        tuple(Path(name).read_text("utf-8").count("weigh_box") for name in ("shop.py", "till.py")) == changed
    )
    assert midfill("next", "--undo")[0] == (0 if keys else 2)
    assert everything() == before


def test_undo_refuses_a_file_that_has_changed_since(midfill, commit):
    commit(library=LIBRARY, shop="\ufeff" + SHOP.replace("\n", "\r\n"), till=SHOP)
    rename()
    before = everything()
    midfill("next", "--write")
    midfill("next", "--write")  # It writes nothing, so the record stays.
    written = Path("till.py").read_bytes()
    Path("till.py").write_bytes(written + b"more()\n")
    edited = everything()
    code, _, err = midfill("next", "--undo")
    assert code == 2 and "till.py: has changed since" in err and everything() == edited
    Path("till.py").write_bytes(written)
    assert midfill("next", "--undo")[0] == 0 and everything() == before
    assert midfill("next", "--undo") == (2, b"", "midfill: there is no write to take back\n")


@pytest.mark.parametrize(
    "failure", [MidfillError("till.py: not written: No space left"), KeyboardInterrupt()]
)
def test_a_write_that_fails_halfway_changes_nothing(midfill, commit, monkeypatch, failure):
    commit(library=LIBRARY, shop=SHOP, till=SHOP)
    rename()
    before, write = everything(), undo.write_source

    def failing(path, *rest):
        if path == "till.py":
            raise failure
        write(path, *rest)

    monkeypatch.setattr(undo, "write_source", failing)
    assert midfill("next", "--write")[0] in (2, 130) and everything() == before
    assert "no write to take back" in midfill("next", "--undo")[2]


def test_from_a_subfolder_paths_are_relative_to_it(midfill, commit, monkeypatch):
    commit(library=LIBRARY, shop=SHOP)
    rename()
    Path("docs").mkdir()
    monkeypatch.chdir("docs")
    assert midfill("next")[1].startswith(b"../shop.py:1:21: ")


def test_a_read_only_file_stops_the_whole_write(midfill, commit):
    commit(library=LIBRARY, shop=SHOP, till=SHOP + "\n")
    rename()
    Path("till.py").chmod(0o444)
    code, _, err = midfill("next", "--write")
    assert code == 2 and "till.py: is read-only; no file was changed" in err
    assert Path("shop.py").read_text("utf-8") == SHOP


def test_an_excluded_file_teaches_nothing(midfill, commit):
    Path(".midfillignore").write_text("library.py\n")
    commit(library=LIBRARY, shop=SHOP)
    rename()
    assert midfill("next") == (0, b"", "midfill: the uncommitted changes edit no source file\n")


def test_it_says_why_there_is_nothing_to_do_before_loading_a_model(midfill, model, commit):
    code, _, err = midfill("next")
    assert code == 2 and "is not in a git work tree" in err
    git("init")
    code, _, err = midfill("next")
    assert code == 2 and "has no commit yet" in err
    commit(library=LIBRARY)
    assert midfill("next") == (0, b"", "midfill: there are no uncommitted changes\n")
    assert model.loads == 0
