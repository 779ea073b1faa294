"""Numbers fitted to held-out code for the shipped adapter, by `python -m benchmarks.fit`."""

PRECEDENT = (0.1, 1.5, 1.0, 0.5)
"""A precedent's gain, and the powers of its match length, of its share and of the model's own belief."""

CALIBRATION = (1.0, 0.0)
"""The slope and shift, in log-odds, from a head's probability to the chance that it is right."""

RANKER = {"log probability": 1.0, "log length": 2.0, "joins the suffix": 0.5, "unclosed": -4}
"""A candidate's score is the sum of its features, times these."""
