"""Has Ollama load a model, whatever becomes of the request that needed it.

Ollama gives up loading when the client that asked hangs up, as an editor does at each key and each deadline.
"""

import asyncio
import time

from engine.checkpoints.download import Progress
from engine.errors import MidfillError, ModelUnavailable
from infill.models.remote.transport import ServerError, Transient, Transport

LOAD_SECONDS = 600.0
STILL_LOADED_SECONDS = 15.0
"""How long after an answer a model is taken to be loaded. Ollama unloads it in a pause, or to make room."""
_NOTICEABLE_SECONDS = 1.0
"""A model that is loaded already answers sooner, and the status does not flicker."""


class OllamaLoader:
    def __init__(self, transport: Transport, progress: Progress) -> None:
        self._transport, self._progress = transport, progress
        self._loading: asyncio.Task[MidfillError | Transient | None] | None = None
        self._loaded_until = 0.0

    async def wait(self, url: str, model: str) -> None:
        """Cancelling this leaves the model loading. If that then fails, the next call raises the failure."""
        if time.monotonic() < self._loaded_until:
            return
        self._loading = self._loading or asyncio.create_task(self._load(url, model))
        if failure := await asyncio.shield(self._loading):
            self._loading = None
            raise failure

    def answered(self) -> None:
        self._loaded_until = time.monotonic() + STILL_LOADED_SECONDS

    async def close(self) -> None:
        if self._loading and self._loading.cancel():
            await asyncio.wait([self._loading])

    async def _load(self, url: str, model: str) -> MidfillError | Transient | None:
        loop = asyncio.get_running_loop()
        notice = loop.call_later(_NOTICEABLE_SECONDS, self._progress, "loading", None)
        try:
            # A request with no prompt loads the model, and is answered at once if it is there.
            await self._transport.post(url, {"model": model}, {}, seconds=LOAD_SECONDS)
        except ServerError as failure:
            return ModelUnavailable(f"{failure.error}, which was to load {model}; Ollama's log says why")
        except (MidfillError, Transient) as failure:
            return failure
        else:
            self._loading = None
            self.answered()
            return None
        finally:
            notice.cancel()
            if loop.time() >= notice.when():
                self._progress("loading", 1.0)
