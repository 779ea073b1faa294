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
