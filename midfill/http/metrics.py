"""What the server counts, for Prometheus. No label holds anything that a client sent."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from infill.request import Result


class Metrics:
    def __init__(self, open_requests: Callable[[], int]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("midfill_open_requests", "Running or waiting", registry=registry).set_function(open_requests)
        self.outcomes = Counter("midfill_requests", "Completion requests", ["outcome"], registry=registry)
        self._seconds = Histogram("midfill_request_seconds", "From arrival to answer", registry=registry)
        self._tokens = Counter("midfill_completion_tokens", "Tokens returned", registry=registry)
        self._passes = Counter("midfill_passes", "Passes, once for each request in one", registry=registry)

    def answered(self, result: Result, seconds: float) -> None:
        self.outcomes.labels("completed" if result.suggestions else "empty").inc()
        self._seconds.observe(seconds)
        self._tokens.inc(result.tokens)
        self._passes.inc(result.passes)
