"""The torch network, driven by hand."""

import random

import numpy as np
import torch

from engine.backends.interface import Hole, HoleRows

CPU = torch.device("cpu")


def some_tokens(count, seed=0):
    return random.Random(seed).choices(range(3, 64), k=count)


def whole(network, tokens):
    """The last states, and every layer's keys and values."""
    context = network.room(len(tokens))
    return [*network.encoding(tokens, context)][-1], context


def encode(network, tokens):
    return whole(network, tokens)[1]


def logits(network, tokens, start, stop):
    """tokens[start:stop] as a canvas at its true place."""
    count = stop - start
    hole = Hole(encode(network, tokens), start, stop)
    everything = np.ones((count, count), bool)
    canvas = HoleRows(hole, tokens[start:stop], range(count), range(count, 0, -1), everything)
    return network.canvas.logits(network.run([canvas])[0])
