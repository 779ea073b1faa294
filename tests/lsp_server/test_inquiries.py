from types import SimpleNamespace

import pytest

from midfill.bench.lsp_client import position
from tests.lsp_server.editing import URI, open_marked


def context(client, at):
    params = {"textDocument": {"uri": URI}, "position": position(at)}
    return client.answer(client.request("midfill/context", params))["result"]


def test_the_context_is_shown_masked_without_the_model(fresh, model):
    model.may_load.clear()
    fresh.initialize()
    assert context(fresh, (0, 0)) is None
    text = context(fresh, open_marked(fresh, 'password = "hunter2hunter2"\ntotal = ‸\nprint(total)\n'))[
        "text"
    ]
    assert "total = " in text and "print(total)" in text and "hunter2" not in text
    assert model.requests == []


@pytest.mark.parametrize(
    ("chosen", "gigabytes", "is_offered"), [("auto", 16, True), ("auto", 4, False), ("smol-xl", 16, False)]
)
def test_a_larger_model_is_offered_where_it_fits_and_not_loaded(
    fresh, model, monkeypatch, chosen, gigabytes, is_offered
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9))
    monkeypatch.setattr("engine.checkpoints.download.cached", lambda _: None)
    fresh.initialize({"model": chosen})
    fresh.settled()
    upgrade = fresh.answer(fresh.request("midfill/model"))["result"]["upgrade"]
    assert (upgrade and upgrade["title"]) == (
        "smol-xl (a larger model, a 3.4 GB download)" if is_offered else None
    )
    assert [choice.model for choice in model.loads] == [chosen]
