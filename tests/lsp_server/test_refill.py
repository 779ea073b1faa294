import pytest

from midfill.bench.lsp_client import AUTOMATIC, span
from tests.lsp_server.editing import URI, applied, items, position_of
from tests.lsp_server.fakes import suggestion, until


def refilled(client, marked):
    """The document after refilling what is between « and »."""
    text = marked.replace("«", "").replace("»", "")
    client.open(URI, text)
    start, end = position_of(text, marked.index("«")), position_of(text, marked.index("»") - 1)
    result = client.answer(client.refill(URI, 1, start, end))["result"]
    if result is None:
        return None
    [change] = result["documentChanges"]
    assert change["textDocument"] == {"uri": URI, "version": 1}
    [edit] = change["edits"]
    return applied(text, edit["range"], edit["newText"])


@pytest.mark.parametrize(
    ("marked", "result", "span"),
    [
        ("f('😀', «a + b»)", "f('😀', 1)", "line"),
        ("if a:\n«    b\n»c", "if a:\n    1\nc", "line"),
        ("if a:\r\n«    b\r\n    c\r\n»d", "if a:\r\n    1\r\nd", "block"),
        ("if a:\n«    \n»c", "if a:\n    1\nc", "auto"),
        ("x = «»", "x = 1", "auto"),
    ],
)
def test_the_selection_is_filled_again_by_its_shape(client, model, marked, result, span):
    assert refilled(client, marked) == result
    request = model.requests[0]
    assert request.prefix + "1" + request.suffix == result
    assert (request.span, request.may_cover, request.automatic, request.min_confidence) == (
        span,
        False,
        False,
        0,
    )


def test_the_old_code_in_other_spacing_is_no_other_version(client, model):
    model.suggestions = [suggestion("a  + b"), suggestion("a - b")]
    assert refilled(client, "x = «a + b»") == "x = a - b"
    model.suggestions = []
    assert refilled(client, "x = «»") is None


def test_the_alternatives_come_with_the_best(client, model):
    model.suggestions = [suggestion("a + b"), suggestion("max(a, b)")]
    client.open(URI, "x = a + b")
    argument = {
        "textDocument": {"uri": URI, "version": 1},
        "range": span((0, 4), (0, 9)),
    }
    params = {"command": "midfill.refill", "arguments": [argument]}
    result = client.answer(client.request("workspace/executeCommand", params))["result"]
    [edit] = result["documentChanges"][0]["edits"]
    assert edit == {"range": argument["range"], "newText": result["alternatives"][0]}
    assert "max(a, b)" in result["alternatives"] and "a + b" not in result["alternatives"]


def test_another_version_is_refused(client, model):
    client.open(URI, "x = 0")
    assert client.answer(client.refill(URI, 7, (0, 4), (0, 5)))["error"]["code"] == -32801
    assert client.answer(client.refill("untitled:2", 1, (0, 4), (0, 5)))["error"]["code"] == -32801
    assert model.requests == []


def test_an_edit_made_meanwhile_voids_the_refill(client, model):
    model.may_answer.clear()
    client.open(URI, "x = 0")
    number = client.refill(URI, 1, (0, 4), (0, 5))
    until(lambda: model.requests)
    client.change(URI, 2, (0, 0), (0, 0), "y")
    assert client.answer(number)["error"]["code"] == -32801
    until(lambda: model.stopped)


def test_an_automatic_request_does_not_displace_it_but_a_cancel_ends_it(client, model):
    model.may_answer.clear()
    client.open(URI, "x = 0")
    number = client.refill(URI, 1, (0, 4), (0, 5))
    until(lambda: model.requests)
    assert items(client, client.inline(URI, (0, 5), AUTOMATIC)) == []
    assert number not in client.answers
    client.cancel(number)
    assert client.answer(number)["error"]["code"] == -32800
    until(lambda: model.stopped)


@pytest.mark.parametrize(
    "params",
    [
        {"command": "midfill.other"},
        {"command": "midfill.refill"},
        {"command": "midfill.refill", "arguments": [1]},
        {"command": "midfill.refill", "arguments": [{"textDocument": {"uri": URI, "version": 1}}]},
    ],
)
def test_bad_arguments(client, params):
    assert client.answer(client.request("workspace/executeCommand", params))["error"]["code"] == -32602
