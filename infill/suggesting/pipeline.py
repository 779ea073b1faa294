"""Everything around a model: context before it, and validation, ranking and gating after it."""

import re
import time
from contextlib import suppress
from dataclasses import replace

from engine.errors import Stopped
from engine.steps import Steps, Stop
from infill.cleanup.vetting import Site
from infill.models.context import gather
from infill.models.interface import Control, Model, Trace
from infill.request import Request, Result, Suggestion
from infill.suggesting.selection import Selector
from infill.suggesting.typing_along import Shown
from infill.syntax import Parsers
from infill.text.languages import detect
from infill.text.plain import unix_lines, without_bom

_LINE_END = re.compile(r"\r\n?|\n")


class Pipeline:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._parsers = Parsers()
        self._shown = Shown()

    def steps(
        self, request: Request, stop: Stop = bool, trace: Trace | None = None, *, remember: bool = True
    ) -> Steps[Result]:
        """Unless it may `remember`, no other request has any bearing on this one, nor this on another."""
        began = time.perf_counter()
        plain, line_end = _with_plain_line_ends(request)
        cursor = _Cursor(self._parsers, plain, stop, trace)
        try:
            if plain.automatic and cursor.site.in_the_way():
                result = Result((), reason="a suggestion would be in the way")
            elif plain.automatic and remember and (rest := self._shown.rest(plain, cursor.site)):
                result = Result(rest)
            else:
                result = yield from cursor.ask(self.model, stale=plain.automatic and remember)
                if remember:
                    self._shown.remember(plain, result.suggestions)
        except Stopped:
            result = Result((), reason="cancelled")
        suggestions = tuple(_with_line_ends(each, line_end) for each in result.suggestions)
        return replace(result, suggestions=suggestions, ms=(time.perf_counter() - began) * 1000)

    def prepare(self, request: Request, stop: Stop = bool) -> Steps[None]:
        request, _ = _with_plain_line_ends(replace(request, deadline_ms=0))
        cursor = _Cursor(self._parsers, request, stop)
        with suppress(Stopped):
            if not (yield from cursor.prepare(self.model)) or not request.automatic:
                return
            for shown in self._shown.rest(request, cursor.site)[:1]:
                prefix, suffix = f"{request.prefix}{shown.text}\n", request.suffix[shown.covers :]
                following = replace(request, prefix=prefix, suffix=suffix)
                whole_line = shown.syntax != "incomplete" or shown.text.endswith((":", "{"))
                if whole_line and not shown.stops and suffix[:1] in "\n" and not self._shown.knows(following):
                    result = yield from _Cursor(self._parsers, following, stop).ask(self.model, stale=True)
                    self._shown.foresee(following, result.suggestions)


class _Cursor:
    """One request, whose lines end in line feeds."""

    def __init__(self, parsers: Parsers, request: Request, stop: Stop, trace: Trace | None = None) -> None:
        self._request, self._stop, self._trace = request, stop, trace
        self._deadline = time.perf_counter() + (request.deadline_ms or float("inf")) / 1000
        self._language = detect(request.language, request.path, request.prefix[:200])
        self.site = Site(parsers, request.prefix, request.suffix, self._language, may_cover=request.may_cover)

    def prepare(self, model: Model) -> Steps[bool]:
        selector = self._selector()
        return model.prepare(selector.context, self._control(selector, stale=False))

    def ask(self, model: Model, *, stale: bool) -> Steps[Result]:
        selector = self._selector()
        control = self._control(selector, stale=stale)
        proposal = yield from model.propose(selector.context, control)
        picks, reason = selector.choose(proposal.candidates)
        return Result(
            tuple(pick.suggestion for pick in picks),
            passes=proposal.passes,
            tokens=picks[0].tokens if picks else 0,
            context_tokens=proposal.context_tokens,
            reason="the deadline passed" if not picks and control.overdue() else proposal.reason or reason,
        )

    def _selector(self) -> Selector:
        return Selector(self._request, gather(self._request, self.site, self._language), self.site)

    def _control(self, selector: Selector, *, stale: bool) -> Control:
        request = self._request
        return Control(
            effort=request.effort,
            context_tokens=request.context_tokens,
            steps=request.steps,
            min_confidence=request.min_confidence,
            fault=selector.fault,
            enough=selector.enough,
            stop=self._stop,
            overdue=lambda: time.perf_counter() > self._deadline,
            trace=self._trace,
            max_tokens=request.max_tokens,
            stale=stale,
            seconds_left=lambda: self._deadline - time.perf_counter(),
        )


def _with_line_ends(suggestion: Suggestion, line_end: str) -> Suggestion:
    def moved(at: int) -> int:
        return len(suggestion.text[:at].replace("\n", line_end))

    stops = tuple(tuple(map(moved, stop)) for stop in suggestion.stops)
    return replace(suggestion, text=suggestion.text.replace("\n", line_end), stops=stops)


def _with_plain_line_ends(request: Request) -> tuple[Request, str]:
    """Also returns the line end to answer in: the nearest one, since files do mix them."""
    prefix, suffix = without_bom(request.prefix), request.suffix
    if not request.prefix:
        suffix = without_bom(suffix)
    last = max(prefix.rfind("\n"), prefix.rfind("\r"))
    above = _LINE_END.findall(prefix, max(0, last - 1))
    below = _LINE_END.search(suffix)
    line_end = below[0] if below else above[-1] if above else "\n"
    prefix, suffix = unix_lines(prefix), unix_lines(suffix)
    return replace(request, prefix=prefix, suffix=suffix), line_end
