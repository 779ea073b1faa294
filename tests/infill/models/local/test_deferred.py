import threading

import pytest

from engine.steps import finish
from infill import MidfillError
from infill.models.context import RequestKind
from infill.models.interface import Control
from infill.models.local import deferred

CONTROL = Control("balanced", None, None, 0.0, lambda _: None, bool, bool, bool)


def test_an_editor_does_not_sit_through_the_download(monkeypatch):
    monkeypatch.setattr(deferred, "_PATIENCE_SECONDS", 0.05)
    arrived, loads = threading.Event(), []
    later = deferred.Deferred(lambda: loads.append(arrived.wait()) or "loaded")
    assert finish(later.get(RequestKind.INVOKED, CONTROL)) is None
    arrived.set()
    assert [finish(later.get(kind, CONTROL)) for kind in (RequestKind.FILL, RequestKind.INVOKED)] == [
        "loaded"
    ] * 2
    assert len(loads) == 1


def test_a_key_does_not_wait_for_it_at_all():
    arrived = threading.Event()
    assert list(deferred.Deferred(arrived.wait).get(RequestKind.AUTOMATIC, CONTROL, wait=False)) == []
    arrived.set()


def test_a_failed_download_is_an_error_only_outside_an_editor():
    def load():
        raise MidfillError("no network")

    later = deferred.Deferred(load)
    assert finish(later.get(RequestKind.INVOKED, CONTROL)) is None
    with pytest.raises(MidfillError, match="no network"):
        finish(later.get(RequestKind.FILL, CONTROL))
