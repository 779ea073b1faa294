"""The one function that every front end calls: a request in, suggestions out."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine import checkpoints
from engine.errors import Stopped
from infill.context import gather
from infill.languages import detect
from infill.model import Control, Model, Trace
from infill.request import Request, Result
from infill.selection import Selector
from infill.syntax import Parsers
from infill.typing_along import Shown
from infill.vetting import Site

_LINE_END = re.compile(r"\r\n?|\n")


class Completer:
    """A loaded model. Use it from one thread at a time."""

    def __init__(
        self,
        model: str = "base",
        *,
        adapter: str = "auto",
        device: str = "auto",
        threads: int = 0,
        seed: int = 0,
        progress: checkpoints.Progress | None = None,
    ) -> None:
        """Downloads the model on first use, and loads it. Raises `MidfillError` if it cannot."""
        progress = progress or (lambda stage, fraction: None)
        checkpoint = checkpoints.fetch(model, progress)
        progress("loading", None)
        from infill.local.model import LocalModel  # imports torch, which takes seconds

        self._pipeline = Pipeline(LocalModel(checkpoint, adapter, device, threads, seed))

    @property
    def description(self) -> str:
        """The model, adapter, device, precision and threads, for people to read."""
        return self._pipeline.model.description

    def complete(
        self, request: Request, *, stop: Callable[[], bool] | None = None, trace: Trace | None = None
    ) -> Result:
        """`stop` is asked between passes whether to give up. `trace` sees the span after each pass."""
        return self._pipeline.complete(request, stop or (lambda: False), trace)


class Pipeline:
    """Everything around a model: context before it, and validation, ranking and gating after it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._parsers = Parsers()
        self._shown = Shown()

    def complete(
        self, request: Request, stop: Callable[[], bool] = lambda: False, trace: Trace | None = None
    ) -> Result:
        began = time.perf_counter()
        deadline = began + request.deadline_ms / 1000 if request.deadline_ms else float("inf")
        plain, line_end = _with_plain_line_ends(request)
        try:
            result = self._complete(plain, stop, lambda: time.perf_counter() > deadline, trace)
        except Stopped:
            result = Result((), reason="cancelled")
        suggestions = tuple(replace(s, text=s.text.replace("\n", line_end)) for s in result.suggestions)
        return replace(result, suggestions=suggestions, ms=(time.perf_counter() - began) * 1000)

    def _complete(
        self, request: Request, stop: Callable[[], bool], overdue: Callable[[], bool], trace: Trace | None
    ) -> Result:
        language = detect(request.language, request.path, request.prefix[:200])
        site = Site(self._parsers, request.prefix, request.suffix, language, may_cover=request.may_cover)
        if request.automatic:
            if site.in_the_way():
                return Result((), reason="a suggestion would be in the way")
            if rest := self._shown.rest(request, site):
                return Result(rest)

        context = gather(request, site, language)
        selector = Selector(request, context, site)
        control = Control(
            effort=request.effort,
            context_tokens=request.context_tokens,
            steps=request.steps,
            wanted=request.limit,
            min_confidence=request.min_confidence,
            fault=selector.fault,
            enough=selector.enough,
            stop=stop,
            overdue=overdue,
            trace=trace,
        )
        proposal = self.model.propose(context, control)
        picks, reason = selector.choose(proposal.candidates)
        if not picks:
            return Result((), passes=proposal.passes, reason="the deadline passed" if overdue() else reason)
        suggestions = tuple(pick.suggestion for pick in picks)
        self._shown.remember(request, suggestions)
        return Result(suggestions, passes=proposal.passes, tokens=picks[0].tokens)


def model_folder(model: str) -> Path | None:
    """Where a model is on disk, if it is. Uses neither the network nor torch."""
    checkpoint = checkpoints.cached(model)
    return checkpoint.folder if checkpoint else None


def _with_plain_line_ends(request: Request) -> tuple[Request, str]:
    """Also returns the line end to answer in: the nearest one, since files do mix them."""
    prefix, suffix = request.prefix.removeprefix("\ufeff"), request.suffix
    if not request.prefix:
        suffix = suffix.removeprefix("\ufeff")
    last = max(prefix.rfind("\n"), prefix.rfind("\r"))
    above = _LINE_END.findall(prefix, max(0, last - 1))
    below = _LINE_END.search(suffix)
    line_end = below[0] if below else above[-1] if above else "\n"
    prefix, suffix = (text.replace("\r\n", "\n").replace("\r", "\n") for text in (prefix, suffix))
    return replace(request, prefix=prefix, suffix=suffix), line_end
