"""What the user has just deleted, undone or dismissed does not come back until something else is typed."""

import pytest

from midfill.bench.lsp_client import INVOKED
from tests.lsp_server.editing import Typist
from tests.lsp_server.fakes import suggestion

HEAD = "def __init__(self, name, age):\n    self.name = name\n"
LINE = "self.age = age"


@pytest.mark.parametrize("whole", [False, True], ids=["incremental", "whole texts"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "states",
    [
        [f"    {LINE}‸\n", "    ‸\n"],
        [f"    {LINE[:length]}‸\n" for length in range(len(LINE), -1, -1)],
        [f"‸    {LINE}\n    self.id = 0\n", "‸    self.id = 0\n", "    ‸\n    self.id = 0\n"],
        ["    ‸\n", f"    {LINE}‸\n", "    ‸\n"],
    ],
    ids=["deleted", "key by key", "with its line, and a new one opened", "accepted and undone"],
)
def test_a_deleted_line_is_not_offered_again(client, model, states, end, whole):
    first, *later = [(HEAD + state).replace("\n", end) for state in states]
    model.suggestions, typist = [suggestion(LINE)], Typist(client, first, whole=whole)
    for state in later:
        typist.make(state)
    assert typist.offered() == []
    assert typist.offered(INVOKED) == [LINE]
    model.suggestions = [suggestion(f"{LINE}{end}    self.more = 1")]
    assert typist.offered() == []
    model.suggestions = [suggestion("self.born = now() - age")]
    assert typist.offered() == ["self.born = now() - age"]
    model.suggestions = [suggestion(LINE[1:])]
    assert typist.make(later[-1].replace("‸", "s‸")).offered() == [LINE[1:]]


def test_an_undone_item_that_covered_a_bracket(client, model):
    model.suggestions = [suggestion('a", 1)', covers=2)]
    assert Typist(client, 'f("‸")').make('f("a", 1)‸').make('f("‸")').offered() == []


def test_deleting_back_into_a_suggestion_keeps_it(client, model):
    model.suggestions = [suggestion("ue + 1")]
    assert Typist(client, "x = valu‸").make("x = val‸").offered() == ["ue + 1"]


def test_a_dismissed_suggestion_stays_away_until_something_is_typed(client, model):
    model.script = {"x = ": [suggestion("total + 1")], "x = t": [suggestion("otal + 1")]}
    typist = Typist(client, "x = ‸")
    assert typist.offered() == ["total + 1"]
    assert typist.tell("midfill/dismiss").offered() == []
    assert typist.offered(INVOKED) == ["total + 1"]
    assert typist.make("x = t‸").offered() == ["otal + 1"]


def test_a_dismissal_holds_for_what_was_left_after_typing_along(client, model):
    model.script = {"x = ": [suggestion("total + 1")], "x = t": [suggestion("otal")]}
    typist = Typist(client, "x = ‸")
    assert typist.offered()
    assert typist.make("x = t‸").tell("midfill/dismiss").offered() == []
