"""What every front end calls: a request in, suggestions out."""

from collections.abc import Callable, Generator

from engine.checkpoints import download
from engine.steps import finish
from infill.models.interface import Trace
from infill.models.loading import DEFAULT_MODEL, load_model
from infill.request import Request, Result
from infill.suggesting.pipeline import Pipeline


class Completer:
    """A loaded model. Use it from one thread at a time."""

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        adapter: str = "auto",
        device: str = "auto",
        threads: int = 0,
        contexts: int = 2,
        progress: download.Progress | None = None,
    ) -> None:
        """Downloads the model on first use, and loads it. Raises `MidfillError` if it cannot."""
        loaded = load_model(
            model,
            adapter=adapter,
            device=device,
            threads=threads,
            contexts=contexts,
            progress=progress,
        )
        self.pipeline = Pipeline(loaded)
        """For Midfill's own front ends. It is no part of the API."""

    @property
    def description(self) -> str:
        """The model, adapter, device, precision and threads, for people to read."""
        return self.pipeline.model.description

    def complete(
        self, request: Request, *, stop: Callable[[], bool] | None = None, trace: Trace | None = None
    ) -> Result:
        """`stop` is asked between passes whether to give up. `trace` sees the span after each pass."""
        return finish(self.pipeline.steps(request, stop or bool, trace))

    def begin(
        self, request: Request, *, stop: Callable[[], bool] | None = None
    ) -> Generator[None, None, Result]:
        """Like `complete`, but pauses before each pass. Requests advanced in turn share their passes,
        and none has any bearing on another's result."""
        return self.pipeline.steps(request, stop or bool, remember=False)

    def prepare(self, request: Request, *, stop: Callable[[], bool] | None = None) -> None:
        """Spends idle time on what the next requests near this cursor will need."""
        finish(self.pipeline.prepare(request, stop or bool))
