"""Sketches go out as snippets, and only to clients that can take them."""

import pytest

from infill import Suggestion
from midfill.bench.lsp_client import AUTOMATIC, INVOKED, position
from tests.lsp_server.editing import URI, items, open_marked
from tests.lsp_server.test_closers import OURS, SNIPPETS, snippet


def sketch(marked, covers=0):
    """Its stops are written as the circled numbers."""
    text, stops = "", {}
    for character in marked:
        if character in "①②":
            stops[character] = (*stops.get(character, ()), len(text))
        else:
            text += character
    return Suggestion(text, 0.9, "incomplete", covers, tuple(stops[number] for number in sorted(stops)))


def offered(fresh, model, marked, suggestion, capabilities=OURS):
    fresh.initialize(None, capabilities)
    fresh.settled()
    model.suggestions = [suggestion]
    at = open_marked(fresh, marked, language="javascript")
    [item] = items(fresh, fresh.inline(URI, at, AUTOMATIC))
    return item


@pytest.mark.parametrize(
    ("marked", "text", "expected"),
    [
        ("‸", "describe('①', () => {", r"describe('${1}', () => {$0\})"),
        ("‸", "$a[①] = ②1 + ①;", r"\$a[${1}] = ${2}1 + ${1};$0"),
        ("‸", "f(a, ①", "f(a, ${1})$0"),
        ("‸\r\n", "if (①) {\r\n  ②();\r\n}", "if (${1}) {\r\n  ${2}();\r\n\\}$0"),
    ],
)
def test_stops_and_closers_make_one_snippet(fresh, model, marked, text, expected):
    assert offered(fresh, model, marked, sketch(text))["insertText"] == snippet(expected)


@pytest.mark.parametrize(
    ("capabilities", "settings", "trigger", "expected"),
    [
        (OURS, None, AUTOMATIC, True),
        (SNIPPETS, None, AUTOMATIC, True),
        ({}, None, AUTOMATIC, False),
        (OURS, {"sketches": False}, AUTOMATIC, False),
        (OURS, None, INVOKED, False),
    ],
)
def test_who_gets_them(fresh, model, capabilities, settings, trigger, expected):
    fresh.initialize(settings, capabilities)
    fresh.settled()
    items(fresh, fresh.inline(URI, open_marked(fresh, "x = ‸"), trigger))
    assert [request.may_sketch for request in model.requests] == [expected]


def test_none_comes_in_a_tab_stop(fresh, model):
    fresh.initialize(None, OURS)
    fresh.settled()
    model.suggestions = [sketch("f(①, b)")]
    params = {"textDocument": {"uri": URI}, "position": position(open_marked(fresh, "x = ‸"))}
    params |= {"context": {"triggerKind": AUTOMATIC}, "sketches": False}
    [item] = items(fresh, fresh.request("textDocument/inlineCompletion", params))
    assert (model.requests[0].may_sketch, item["insertText"]) == (False, snippet("f($0)"))


def test_one_that_the_client_would_indent_anew_is_cut_at_its_first_stop(fresh, model):
    item = offered(fresh, model, "‸", sketch("if (a > ①) {\n  f();\n}"), SNIPPETS)
    assert item["insertText"] == snippet("if (a > $0)")


def test_one_that_needs_an_import_is_cut_too(fresh, model, tmp_path):
    fresh.initialize(None, OURS, rootUri=tmp_path.as_uri())
    fresh.settled()
    fresh.open((tmp_path / "other.py").as_uri(), "import json\n\njson.loads(a)\n")
    model.suggestions = [sketch("json.dumps(①, indent=2)")]
    uri = (tmp_path / "new.py").as_uri()
    [item] = items(fresh, fresh.inline(uri, open_marked(fresh, "import os\n\nx = ‸\n", uri), AUTOMATIC))
    assert item["insertText"] == snippet("json.dumps($0)")
    assert [edit["newText"] for edit in item["additionalTextEdits"]] == ["import json\n"]


@pytest.mark.parametrize(
    ("marked", "text", "covers", "pairs"),
    [
        ("‸", "😀(`a${b}`, '('", 0, [[6, 7, "}"], [3, 8, "`"], [12, 13, "'"], [2, 14, ")"]]),
        ("f(‸)", "a) + [b]", 1, [[0, 1, ")"], [6, 7, "]"]]),
        ("‸\r\n", "{\r\n}", 0, [[1, 2, "}"]]),
    ],
)
def test_an_item_names_the_pairs_that_a_part_of_it_would_leave_open(
    fresh, model, marked, text, covers, pairs
):
    assert offered(fresh, model, marked, sketch(text, covers))["pairs"] == pairs
