import subprocess
from pathlib import Path

import pytest

from tests.infill.next_edit.editing import ScriptedPipeline

LIBRARY = "def weigh_parcel(parcel):\n    return parcel.grams\n"
SHOP = 'from library import weigh_parcel\n\nprint("é", weigh_parcel(box))\n'


def git(*arguments, given=None):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "core.autocrlf=false"]
    subprocess.run(["git", *who, *arguments], check=True, capture_output=True, input=given)


@pytest.fixture
def commit(midfill, model):
    model.pipeline = ScriptedPipeline()

    def commit(**files):
        git("init")
        for name, text in files.items():
            Path(f"{name}.py").write_bytes(text.encode())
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
    jobs = "def run(job, log):\n    job.start()\n    log.write(job)\n    job.wait()\n"
    commit(library=LIBRARY, shop=mark + SHOP.replace("\n", end), jobs=jobs.replace("\n", end))
    rename()
    git("add", "library.py")
    jobs = jobs.replace(", log", "")
    Path("jobs.py").write_bytes(jobs.replace("\n", end).encode())
    code, out, _ = midfill("next", flag)
    if flag == "--diff":
        git("apply", given=out)
    assert code == 0 and bool(out) == (flag == "--diff")
    assert (
        Path("shop.py").read_bytes() == (mark + SHOP.replace("_parcel", "_box").replace("\n", end)).encode()
    )
    assert (
        Path("jobs.py").read_bytes() == jobs.replace("    log.write(job)\n", "").replace("\n", end).encode()
    )
    assert "nothing seems to be missing" in midfill("next")[2]


def test_from_a_subfolder_paths_are_relative_to_it(midfill, commit, monkeypatch):
    commit(library=LIBRARY, shop=SHOP)
    rename()
    Path("docs").mkdir()
    monkeypatch.chdir("docs")
    assert midfill("next")[1].startswith(b"../shop.py:1:21: ")


def test_a_read_only_file_is_reported_and_the_rest_is_done(midfill, commit):
    commit(library=LIBRARY, shop=SHOP, till=SHOP + "\n")
    rename()
    Path("shop.py").chmod(0o444)
    code, _, err = midfill("next", "--write")
    assert code == 1 and "shop.py: is read-only" in err
    assert "weigh_box" in Path("till.py").read_text("utf-8")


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
