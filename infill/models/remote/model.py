"""A remote service behind the text-level interface."""

import asyncio
import threading
import weakref
from concurrent import futures

from engine.checkpoints.download import Progress
from engine.errors import Stopped
from engine.steps import Steps
from infill.models.context import Context
from infill.models.interface import Control, Proposal
from infill.models.remote.endpoint import Endpoint
from infill.models.remote.gap import RemoteGap
from infill.models.remote.service import Service

_POLL_SECONDS = 0.01


class RemoteModel:
    def __init__(self, endpoint: Endpoint, progress: Progress = lambda stage, fraction: None) -> None:
        """`progress` is called from another thread, whenever the server has to load the model."""
        self.description = f"{endpoint.model or 'the model'} at {endpoint.host}, remote"
        self._service = Service(endpoint, progress)
        # Calls run on a loop of their own, because cancelling a task closes its connection at once.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=(self._loop, self._service), daemon=True).start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        yield from ()
        return False  # code is sent only when a suggestion is wanted

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        # For `midfill serve`. Other servers ignore a header, but may refuse an unknown field.
        headers = {
            "Midfill-Span": "block" if context.multiline else "line",
            "Midfill-Unfinished": str(int(context.unfinished)),
            "Midfill-Min-Confidence": str(control.min_confidence),
            **({"Midfill-Language": context.language} if context.language else {}),
        }
        asking = self._service.complete(RemoteGap.of(context, control), headers, typing=context.unfinished)
        call = asyncio.run_coroutine_threadsafe(asking, self._loop)
        try:
            while not futures.wait([call], _POLL_SECONDS).done:
                if control.stop():
                    raise Stopped
                if control.overdue():
                    return Proposal([], 0)
                yield
        finally:
            call.cancel()
        return Proposal(call.result(), 0)


def _serve(loop: asyncio.AbstractEventLoop, service: Service) -> None:
    loop.run_forever()
    loop.run_until_complete(service.close())
    loop.close()
