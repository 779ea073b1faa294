import gc
import weakref

import pytest

from engine.backends.pytorch.network import Network
from infill import Completer, Request
from tests.engine.tiny import tiny_checkpoint


@pytest.fixture(scope="module")
def completer(tmp_path_factory):
    return Completer(
        tiny_checkpoint(tmp_path_factory.mktemp("model"), real_tokenizer=True)[0].name, contexts=1
    )


@pytest.mark.parametrize("patience", [2, 7, 99], ids=["while reading", "while decoding", "never"])
def test_a_replaced_context_is_freed_at_once_however_its_request_was_stopped(
    completer, patience, monkeypatch
):
    made, room, asked = [], Network.room, iter(range(999))
    monkeypatch.setattr(Network, "room", lambda *a: made.append(weakref.ref(found := room(*a))) or found)
    gc.disable()
    try:
        request = Request(f"x = {patience}\ny = ", "\n", automatic=True, steps=5)
        completer.complete(request, stop=lambda: next(asked) >= patience)
        earlier = list(made)
        completer.complete(Request(f"z = {patience}\n", "\n", automatic=True, steps=1))
        assert earlier
        assert not any(each() is not None for each in earlier)
    finally:
        gc.enable()
