"""Refill: the likeliest other versions of a selection. It never vouches for the code that is there."""

import re
from dataclasses import replace

from engine.errors import Stopped
from engine.steps import Steps, Stop
from infill.cleanup import style
from infill.cleanup.vetting import Site
from infill.models.context import gather
from infill.models.interface import Refiller
from infill.request import Request, Span
from infill.suggesting.pipeline import Pipeline
from infill.suggesting.rewriting import control_for
from infill.syntax import Parsers
from infill.text.languages import detect
from infill.text.plain import plain, unix_lines

_MENDED, _VERSIONS = 3, 5
_TOKEN = re.compile(r"\w+|\S")
_PLACEHOLDER = re.compile(
    r"(?:pass|\.\.\.|\W*(?:TODO|FIXME|todo!|unimplemented!|raise NotImplementedError).*)"
)


def refill(pipeline: Pipeline, request: Request, old: str, stop: Stop = bool) -> Steps[list[str]]:
    """`request` holds the text around `old`. Small changes come first, then fresh fills, and never `old`."""
    line_end = re.search(r"\r\n?|\n", old + request.suffix + request.prefix)
    old = unix_lines(old)
    span: Span = "auto" if not old else "block" if "\n" in old else "line"
    request = replace(
        request,
        span=span,
        automatic=False,
        may_cover=False,
        min_confidence=0,
        names=(),
        limit=max(request.limit, _VERSIONS),
    )
    versions = (yield from _mended(pipeline, request, old, stop))[:_MENDED]
    result = yield from pipeline.steps(request, stop, remember=False)
    if stop():
        raise Stopped
    versions += [unix_lines(each.text) for each in result.suggestions if _differs(each.text, old)]
    distinct = [*dict.fromkeys(versions)][: request.limit]
    return [each.replace("\n", line_end[0] if line_end else "\n") for each in distinct]


def _mended(pipeline: Pipeline, request: Request, old: str, stop: Stop) -> Steps[list[str]]:
    if not old or _PLACEHOLDER.fullmatch(old) or not isinstance(pipeline.model, Refiller):
        return []
    request = replace(request, prefix=plain(request.prefix), suffix=unix_lines(request.suffix))
    language = detect(request.language, request.path, request.prefix[:200])
    site = Site(Parsers(), request.prefix, request.suffix, language)
    sound = {"valid", "unchecked", site.check(old).status} - {"invalid"}

    def respelled(text: str) -> str:
        return style.match_indent_style(site.near, style.match_accents(site.near, text))

    def fault(text: str) -> int | None:
        return None if _differs(respelled(text), old) and site.check(respelled(text)).status in sound else 0

    control = replace(control_for(request.effort, stop), fault=fault, context_tokens=request.context_tokens)
    return [
        *map(respelled, (yield from pipeline.model.refill(gather(request, site, language), control, old)))
    ]


def _differs(text: str, old: str) -> bool:
    """In more than its spacing."""
    return bool(text.strip()) and _TOKEN.findall(text) != _TOKEN.findall(old)
