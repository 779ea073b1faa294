import numpy as np
import pytest
import torch

from engine.decoding.causal.markov_head import MarkovHead
from engine.decoding.masks import Mask
from engine.training.causal import CausalTrainer
from tests.engine.causal_models import SAMPLE, random_adapter, tiny_causal


@pytest.mark.slow
def test_decoding_computes_the_gains_that_training_does(tmp_path):
    checkpoint, _ = tiny_causal(tmp_path)
    trainer = CausalTrainer(checkpoint, torch.device("cpu"), SAMPLE, random_adapter(checkpoint), 4, 1e-3, 0)
    head = MarkovHead(trainer.adapter({}).tensors, trainer._stack.embedding.numpy())
    state, candidates = torch.randn(192), [3, 50, 7]
    expected = trainer._markov_gains(state[None], torch.tensor([9]), torch.tensor([candidates]))[0].exp()
    p = np.zeros(272, np.float32)
    p[candidates] = 1 / 3
    found = Mask(p, (head, state.numpy())).probabilities(9)[candidates]
    np.testing.assert_allclose(found, (expected / expected.sum()).detach(), rtol=1e-3)
    assert np.ptp(found) > 0.01
