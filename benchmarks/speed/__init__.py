"""Midfill's latency beside what it is judged against, all in one run."""
