import pytest

from infill import Completer


@pytest.fixture(scope="session")
def completer():
    """The real default model, downloaded if need be."""
    return Completer()
