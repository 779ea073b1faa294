import pytest

from infill.request import DEFAULT_MIN_CONFIDENCE
from midfill.bench.lsp_client import AUTOMATIC, position, span
from tests.lsp_server.editing import (
    ENCODINGS,
    URI,
    Typist,
    accepted,
    applied,
    configure,
    items,
    open_marked,
    shown,
)
from tests.lsp_server.fakes import suggestion


def test_an_invoked_request_is_ungated_and_brings_alternatives(client, model):
    model.suggestions = [suggestion("1"), suggestion("2")]
    assert accepted(client, "x = ‸\ny") == ["x = 1\ny", "x = 2\ny"]
    [request] = model.requests
    assert (request.prefix, request.suffix, request.language) == ("x = ", "\ny", "python")
    assert (request.automatic, request.min_confidence, request.deadline_ms) == (False, 0, 0)


def test_an_automatic_request_is_gated_and_has_a_deadline(client, model):
    assert accepted(client, "x = ‸", trigger=AUTOMATIC) == ["x = 1"]
    [request] = model.requests
    assert request.automatic and request.may_cover
    assert (request.limit, request.min_confidence) == (1, DEFAULT_MIN_CONFIDENCE)
    assert 1000 < request.deadline_ms <= 2000  # less the time since it arrived


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_edit_is_the_same_in_each_encoding(fresh, model, encoding):
    capabilities = fresh.initialize(capabilities={"general": {"positionEncodings": ["other", encoding]}})
    assert capabilities["positionEncoding"] == encoding
    assert accepted(fresh, 's = "😀é" + ‸', encoding=encoding) == ['s = "😀é" + 1']
    model.suggestions = [suggestion('😀".strip()', covers=1)]
    assert accepted(fresh, 'unit = "µ秒‸" # 😀', encoding=encoding) == ['unit = "µ秒😀".strip() # 😀']
    assert [request.prefix for request in model.requests] == ['s = "😀é" + ', 'unit = "µ秒']


@pytest.mark.parametrize("breaker", ["\f", "\u2028"])
def test_edits_below_an_unusual_line_break(client, model, breaker):
    client.open(URI, f"# a{breaker}b\nx = 0\ny = ")
    client.change(URI, 2, (1, 4), (1, 5), "42")
    assert items(client, client.inline(URI, (2, 4)))[0]["range"] == span((2, 4), (2, 4))
    assert model.requests[0].prefix == f"# a{breaker}b\nx = 42\ny = "


def test_a_position_past_the_end_is_clamped(client):
    client.open(URI, "abc\r\nde")
    assert items(client, client.inline(URI, (0, 99)))[0]["range"] == span((0, 3), (0, 3))
    assert items(client, client.inline(URI, (99, 0)))[0]["range"] == span((1, 2), (1, 2))


def test_half_a_surrogate_pair_does_not_reach_the_model(client, model):
    assert accepted(client, "x = ‸ # \ud83d") == ["x = 1 # \ud83d"]
    assert model.requests[0].suffix == " # \ufffd"


def test_an_item_extends_the_entry_selected_in_the_menu(client, model):
    model.suggestions = [suggestion("in(a, b))", covers=1), suggestion("b")]
    selected = {"range": span((0, 10), (0, 12)), "text": "join"}
    assert accepted(client, "f(os.path.jo‸)", selectedCompletionInfo=selected) == ["f(os.path.join(a, b))"]
    assert [(request.prefix, request.suffix) for request in model.requests] == [("f(os.path.jo", ")")]


def test_an_entry_that_is_all_the_model_had_to_say_is_taken_further(client, model):
    model.script = {"a.jo": [suggestion("in")], "a.join": [suggestion("(b)")]}
    selected = {"range": span((0, 2), (0, 4)), "text": "join"}
    assert accepted(client, "a.jo‸", selectedCompletionInfo=selected) == ["a.join(b)"]


@pytest.mark.parametrize("own", [["values()"], ["items()"], []])
def test_the_menus_first_entry_is_not_passed_off_as_the_models_choice(client, model, own):
    model.script = {"a.": [suggestion(text) for text in own], "a.keys": [suggestion("()")]}
    at = open_marked(client, "a.‸")

    def offered(entry):
        selected = {"range": span(at, at), "text": entry}
        number = client.inline(URI, at, AUTOMATIC, selectedCompletionInfo=selected)
        return [item["insertText"] for item in items(client, number)]

    assert offered("item") == offered("item") == []
    assert offered("keys") == ["keys()"]  # the user moved the selection there


def test_a_client_that_counts_trigger_kinds_from_zero(client, model):
    """As vscode-languageclient 9 does."""
    for kind in (1, 0, 1, 2, 1):
        assert accepted(client, "x = ‸", trigger=kind) == ["x = 1"]
    assert [request.automatic for request in model.requests] == [False, False, True, True, False]


@pytest.mark.parametrize(("start", "text"), [((1, 0), "other"), ((0, 0), "a\njoin"), ((1, 3), "join")])
def test_no_item_for_a_selected_entry_that_would_replace_typed_text(client, start, text):
    selected = {"range": span(start, (1, 2)), "text": text}
    assert accepted(client, "a\njo‸ b", selectedCompletionInfo=selected) == []


def menu(client, at, uri=URI):
    params = {"textDocument": {"uri": uri}, "position": position(at)}
    return items(client, client.request("textDocument/completion", params))


def test_the_menu_offers_the_same_when_turned_on(fresh, model):
    # At any other trigger, Helix would open the menu of the language's own server too.
    assert fresh.initialize({"completionMenu": True})["completionProvider"] == {"triggerCharacters": ["."]}
    fresh.settled()
    model.suggestions = [suggestion("tal)\nend()", covers=1)]
    [item] = menu(fresh, open_marked(fresh, "print(to‸)"))
    assert (item["label"], item["filterText"]) == ("total) …", "total)")
    assert (
        applied("print(to)", item["textEdit"]["range"], item["textEdit"]["newText"]) == "print(total)\nend()"
    )
    configure(fresh, completionMenu=False)
    assert menu(fresh, (0, 8)) == []


def test_the_menu_is_registered_when_turned_on_later(fresh):
    fresh.initialize(capabilities={"textDocument": {"completion": {"dynamicRegistration": True}}})
    fresh.settled()
    at = open_marked(fresh, "x = ‸")
    assert menu(fresh, at) == []
    configure(fresh, completionMenu=True)
    [params] = fresh.wait(lambda: fresh.sent("client/registerCapability"))
    assert params["registrations"][0]["method"] == "textDocument/completion"
    assert len(menu(fresh, at)) == 1
    assert shown(fresh) == []


@pytest.fixture
def importer(client, model, tmp_path):
    """Another file imports the name that the model suggests."""
    client.open((tmp_path / "other.py").as_uri(), "from shipping import weigh_parcel\n\nweigh_parcel(1)\n")
    model.suggestions = [suggestion("weigh_parcel(2)")]


@pytest.mark.usefixtures("importer")
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_item_brings_the_import_that_it_needs(client, tmp_path, mark, end):
    def saved(text):
        return mark + text.replace("\n", end)

    uri = (tmp_path / "a.py").as_uri()
    at = open_marked(client, saved("import os  # 😀\n\nx = ‸"), uri)
    configure(client, completionMenu=True)
    [item], [entry] = items(client, client.inline(uri, at, AUTOMATIC)), menu(client, at, uri)
    [edit] = item["additionalTextEdits"]
    assert entry["additionalTextEdits"] == [edit]
    text = applied(saved("import os  # 😀\n\nx = "), edit["range"], edit["newText"])
    assert text == saved("import os  # 😀\nfrom shipping import weigh_parcel\n\nx = ")

    at = open_marked(client, text + "‸", uri)
    assert items(client, client.inline(uri, at, AUTOMATIC))[0].keys() == {"insertText", "range"}


@pytest.mark.usefixtures("importer")
def test_the_import_stays_while_the_user_types_along_until_they_add_it(client, model, tmp_path):
    def imports(typist):
        return items(client, client.inline(typist.uri, typist.at, AUTOMATIC))[0].get("additionalTextEdits")

    typist = Typist(client, "import os\nx = ‸", (tmp_path / "a.py").as_uri())
    first = imports(typist)
    model.suggestions = [suggestion("eigh_parcel(2)")]
    assert first and imports(typist.make("import os\nx = w‸")) == first
    assert not imports(typist.make("from shipping import weigh_parcel\nx = w‸"))


@pytest.mark.usefixtures("importer")
def test_an_import_for_a_notebooks_cell_stays_in_that_cell(client, tmp_path):
    first, second = (f"vscode-notebook-cell:{tmp_path}/book.ipynb#{name}" for name in "ab")
    client.open(first, "import os\nrate = 3")
    [item] = items(client, client.inline(second, open_marked(client, "y = 1\nx = ‸", second)))
    assert item["additionalTextEdits"] == [
        {"range": span((0, 0), (0, 0)), "newText": "from shipping import weigh_parcel\n"}
    ]
