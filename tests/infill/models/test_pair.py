import threading
from dataclasses import replace

import pytest

from engine.steps import finish
from infill import MidfillError, Request
from infill.models import pair
from infill.models.interface import Candidate, Proposal
from infill.suggesting.pipeline import Pipeline

FILL = Request("x = ", "\n", language="python")
INVOKED = replace(FILL, may_cover=True)


class Says:
    def __init__(self, text):
        self.description = text

    def propose(self, context, control):
        yield
        return Proposal([Candidate(self.description)], 1)


def answer(model, request):
    return finish(Pipeline(model).steps(request)).completion


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (FILL, "2"),
        (INVOKED, "2"),
        (replace(INVOKED, automatic=True), "1"),
        (replace(FILL, unfinished=True), "1"),
        (replace(FILL, effort="fast"), "1"),
    ],
)
def test_the_better_model_is_loaded_only_for_what_someone_waits_for(request_, expected):
    loads = []
    model = pair.Pair(Says("1"), lambda: loads.append(1) or Says("2"), "better")
    assert [answer(model, request_) for _ in range(2)] == [expected] * 2
    assert len(loads) == (expected == "2")


def test_an_editor_does_not_sit_through_the_download(monkeypatch):
    monkeypatch.setattr(pair, "_PATIENCE_SECONDS", 0.05)
    arrived = threading.Event()
    model = pair.Pair(Says("1"), lambda: arrived.wait() and Says("2"), "better")
    assert answer(model, INVOKED) == "1"
    arrived.set()
    assert [answer(model, FILL), answer(model, INVOKED)] == ["2", "2"]


def test_a_failed_download_is_an_error_only_outside_an_editor():
    def load():
        raise MidfillError("no network")

    model = pair.Pair(Says("1"), load, "better")
    assert answer(model, INVOKED) == "1"
    with pytest.raises(MidfillError, match="no network"):
        answer(model, FILL)
