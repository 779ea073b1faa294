import os

import pytest

from infill import Completer, Request


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Or the tests' tiny models would push the user's converted weights out."""
    with pytest.MonkeyPatch.context() as patch:
        if "MIDFILL_CACHE" not in os.environ:
            patch.setenv("MIDFILL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def completer():
    """The real default model, downloaded if need be."""
    found = Completer()
    found.complete(Request("x = "))  # a fill waits for the larger model to load, and other requests do not
    return found
