import pytest
import torch

from engine.backends.pytorch.loading import Loader
from tests.engine.tiny import tiny_checkpoint


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tiny_checkpoint(tmp_path_factory.mktemp("tiny"))[0]


@pytest.fixture(scope="module")
def network(checkpoint):
    return Loader(checkpoint, torch.device("cpu")).network(None, 2)
