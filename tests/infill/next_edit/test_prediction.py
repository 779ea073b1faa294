import pytest

from tests.infill.next_edit.cases import CASES, play
from tests.infill.next_edit.editing import ScriptedModel, Session

LIBRARY = """
def send_mail(to, body):
    return deliver(to, body)
"""
CALLER = """
from library import send_mail

def welcome(user, subject):
    send_mail(user.email, "Hello")
"""
LOCAL = "def f():\n    count = 0\n    count += 1\n    print(count)\n    return count\n"


def renaming(tmp_path, model=None):
    return Session(tmp_path, {"a.py": LOCAL}, model).change("count", "total")


def test_a_rename_goes_on_in_other_files_but_not_in_excluded_ones(tmp_path):
    (tmp_path / ".midfillignore").write_text("private.py\n")
    session = Session(tmp_path, {"library.py": LIBRARY, "caller.py": CALLER, "private.py": CALLER})
    assert session.change("send_mail", "send_email").tab_to_the_end() == 2
    assert session.of("caller.py") == CALLER.lstrip().replace("send_mail", "send_email")
    assert session.of("private.py") == CALLER.lstrip()


def test_a_local_name_stays_in_its_file(tmp_path):
    session = Session(tmp_path, {"a.py": LOCAL, "b.py": LOCAL + "print(count)\n"}).change("count", "total")
    assert session.tab_to_the_end() == 3
    assert "total" not in session.of("b.py")


def repeating(tmp_path, model):
    text = "".join(f"get(url_{n})\n" for n in range(3))
    return Session(tmp_path, {"a.py": text}, model).change("url_0", "url_0, timeout=5")


def test_a_likely_draft_needs_no_model(tmp_path):
    session = repeating(tmp_path, ScriptedModel())
    assert ([offer.text for offer in session.offers()], session.model.asked) == ([", timeout=5"], [])


def test_the_model_is_shown_the_edits_and_the_line_at_the_cursor(tmp_path):
    session = Session(tmp_path, {"a.py": "size = 1\nshow()\n"}, ScriptedModel()).change("1", "2")
    session.move_to("show").offers()
    [asked] = session.model.asked
    assert (asked.edits, asked.old) == (((("size = 1",), ("size = 2",)),), ("show()",))


def test_a_model_that_cannot_rewrite_is_asked_nothing_and_the_draft_stands(tmp_path):
    """A remote one, which would be sent code after every key."""

    class Remote:
        def propose(self, *_):
            raise AssertionError("code was sent")

        prepare = propose

    session = Session(tmp_path, {"a.py": "get(url_0)\nget(url_1)\nshow()\n"}, Remote())
    session.change("url_0", "url_0, timeout=5").move_to("show")
    assert [offer.text for offer in session.offers()] == [", timeout=5"]


def test_what_is_broken_needs_no_model(tmp_path):
    session = renaming(tmp_path, ScriptedModel())
    assert (session.offers()[0].remaining, session.model.asked) == (2, [])


def test_a_change_that_would_not_parse_is_not_offered(tmp_path):
    text = "def f(x):\n    trace(x)\n    a(x)\n    trace(x)\n    b(x)\n    if x:\n        trace(x)\n"
    for end, taken in (("", 0), ("        c(x)\n", 1)):
        session = (
            Session(tmp_path, {"a.py": text + end}).change("    trace(x)\n", "").change("    trace(x)\n", "")
        )
        assert session.tab_to_the_end() == taken


def test_what_was_dismissed_stays_away_when_its_line_moves(tmp_path):
    session = renaming(tmp_path)
    session.history.dismiss(session.offers()[0])
    session.change("def f", "\n\ndef f")
    assert session.tab_to_the_end() == 2
    assert "    count += 1\n" in session.text


def test_all_of_a_kind_are_the_places_of_one_rule(tmp_path):
    session = Session(tmp_path, {"a.py": "def g(size):\n    return size\n" + LOCAL})
    offers = session.change("size", "length").change("count", "total").offers(all_of_a_kind=True)
    assert [(offer.start[0], offer.text) for offer in offers] == [(4, "total"), (5, "total"), (6, "total")]


def test_an_undone_edit_leads_to_nothing(tmp_path):
    assert renaming(tmp_path).change("total", "count").offers() == []


def test_it_stops_when_told_to(tmp_path):
    session = repeating(tmp_path, ScriptedModel())
    assert session.offers(stop=lambda: True) == [] == session.model.asked


def test_a_secret_is_not_carried_to_another_place(tmp_path):
    text = "connect(first)\nconnect(second)\n"
    session = Session(tmp_path, {"a.py": text}).change("first", "first, password='hunter2-hunter2'")
    assert session.offers() == []


@pytest.mark.model
@pytest.mark.parametrize(
    "name",
    [
        "a variable with five uses",
        "an argument added to one call",
        *(n for n in CASES if n.startswith("silence")),
    ],
)
def test_with_the_real_model(name, tmp_path, completer):
    text, expected = play(*CASES[name], tmp_path, completer.pipeline.model)
    assert text == expected
