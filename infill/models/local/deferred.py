"""A network that is loaded, and if need be downloaded, in the background when it is first wanted."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from typing import Generic, TypeVar

from engine.errors import MidfillError
from engine.steps import Steps
from infill.models.context import RequestKind
from infill.models.interface import Control

T = TypeVar("T")
_PATIENCE_SECONDS = 3.0
"""How long someone in an editor waits for it, before a smaller model answers."""
_RETRY_SECONDS = 300.0


class Deferred(Generic[T]):
    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._loading: Future[T] | None = None
        self._asked_at = 0.0

    @classmethod
    def of(cls, loaded: T) -> "Deferred[T]":
        found = cls(lambda: loaded)
        found._begin(retry=False).result()
        return found

    def get(self, kind: RequestKind, control: Control, *, wait: bool = True) -> Steps[T | None]:
        """None if the request had better go on without it. Only a fill waits for good, or fails with it."""
        loading = self._begin(retry=kind is RequestKind.FILL)
        while not loading.done():
            impatient = kind is not RequestKind.FILL and time.monotonic() > self._asked_at + _PATIENCE_SECONDS
            if not control.in_time() or impatient or not wait:
                return None
            futures.wait([loading], 0.02)
            yield
        if kind is not RequestKind.FILL and isinstance(loading.exception(), MidfillError):
            return None
        return loading.result()

    def _begin(self, *, retry: bool) -> Future[T]:
        loading = self._loading
        failed = loading and loading.done() and loading.exception()
        if loading and not (failed and (retry or time.monotonic() > self._asked_at + _RETRY_SECONDS)):
            return loading
        fresh = self._loading = Future()
        self._asked_at = time.monotonic()

        def load() -> None:
            try:
                fresh.set_result(self._load())
            except Exception as error:
                fresh.set_exception(error)

        # Not an executor's thread, which would keep the process alive until the download had ended.
        threading.Thread(target=load, name="midfill-load", daemon=True).start()
        return fresh
