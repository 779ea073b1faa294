"""Peers, baselines and floors, for developers. They run from a clone and are not installed."""
