import pytest

from engine.checkpoints.families import PRESETS
from infill import Completer
from infill.models import loading


@pytest.fixture
def larger(monkeypatch):
    """The smallest model stands in for the largest, which no test downloads."""
    monkeypatch.setitem(PRESETS, "smol-xl", PRESETS["smol"])
    monkeypatch.setattr(loading, "BETTER", "smol")
    return Completer("smol-xl")
