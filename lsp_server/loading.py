"""One attempt to load a model."""

import asyncio
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Literal

from engine.checkpoints.download import Progress
from engine.steps import Steps
from infill.models.loading import load_model
from infill.suggesting.pipeline import Pipeline
from lsp_server.settings import ModelChoice
from lsp_server.worker import Superseded

Stage = Literal["downloading", "loading"]
Load = Callable[[ModelChoice, Progress], Pipeline]

_ONE_AT_A_TIME = threading.Lock()


def load_pipeline(choice: ModelChoice, progress: Progress) -> Pipeline:
    model = load_model(
        choice.model, adapter=choice.adapter, device=choice.device, threads=choice.threads, progress=progress
    )
    return Pipeline(model)


class Loading:
    """`report` and the outcome reach the main loop through `post`."""

    def __init__(
        self, load: Load, choice: ModelChoice, report: Progress, post: Callable[[Callable[[], object]], None]
    ) -> None:
        self.outcome: asyncio.Future[Pipeline] = asyncio.get_running_loop().create_future()
        self._load, self._choice, self._report, self._post = load, choice, report, post
        self._abandoned = threading.Event()

    def abandon(self) -> None:
        """Ends a download that nobody wants any more."""
        self._abandoned.set()

    def hold_the_worker(self, *, aside: bool) -> Steps[None]:
        """Loads on the worker thread, or `aside`. Requests wait until this job is displaced."""
        yield
        if aside:
            threading.Thread(target=self._run, name="midfill-load", daemon=True).start()
        else:
            self._run()
        while True:
            time.sleep(0.01)
            yield

    def _run(self) -> None:
        # The model keeps `progress`, which must not hold `self`: through the outcome, that holds the model.
        abandoned, report, post = self._abandoned, self._report, self._post
        loader = threading.current_thread()

        def progress(stage: Stage, fraction: float | None) -> None:
            if abandoned.is_set() and threading.current_thread() is loader:
                raise Superseded
            post(partial(report, stage, fraction))

        try:
            with _ONE_AT_A_TIME:
                post(partial(self.outcome.set_result, self._load(self._choice, progress)))
        except BaseException as error:  # a Rust library's panic is no Exception
            post(partial(self.outcome.set_exception, error))
