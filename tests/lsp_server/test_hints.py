import pytest

from lsp_server.hints import MAX_NAMES
from midfill.bench.lsp_client import INVOKED
from tests.lsp_server.editing import Typist, configure

SIGNATURE = "def get(url: str, *, timeout: float) -> Response"


def asked(typist, model):
    assert typist.offered(INVOKED)
    return model.requests[-1]


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        ("😀 = d.‸", True),
        ("😀 = d.ke‸", True),
        ("😀 = d.keys(‸", False),
        ("😀 = d.brand_new‸", False),
        ("😀 = e.‸", False),
        ("😀 = d‸", False),
        ("😀 = d.\n😀 = d.‸", False),
    ],
)
def test_names_hold_while_their_word_is_typed(client, model, later, holds):
    typist = Typist(client, "😀 = d.‸").tell("midfill/hints", names=["keys", "items", "keys", ""])
    assert asked(typist.make(later), model).names == (("keys", "items") if holds else ())


@pytest.mark.parametrize("names", [[f"n{number}" for number in range(MAX_NAMES + 1)], "keys", [{}], 3])
def test_a_list_that_is_too_long_or_malformed_rules_nothing_out(client, model, names):
    assert asked(Typist(client, "d.‸").tell("midfill/hints", names=names), model).names == ()


@pytest.mark.parametrize(("later", "holds"), [("get(f(a), ‸)", True), ("get(a)‸", False), ("put(‸)", False)])
def test_a_signature_is_a_definition_until_its_call_closes(client, model, later, holds):
    typist = Typist(client, "get(‸)").tell("midfill/hints", signature=SIGNATURE)
    related = asked(typist.tell("midfill/hints", names=["a"]).make(later), model).related
    assert [each.text for each in related if each.kind == "definition"] == [SIGNATURE + "\n"] * holds


def test_a_signature_does_not_go_to_a_remote_model(client, model):
    """It may come from an excluded file."""
    configure(client, model="http://localhost")
    typist = Typist(client, "get(‸)").tell("midfill/hints", signature=SIGNATURE)
    assert "timeout" not in repr(asked(typist, model))
