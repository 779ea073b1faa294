"""Refill: the likeliest other versions of a selection. It never vouches for the code that is there."""

import re
from collections.abc import Iterable
from dataclasses import replace

from engine.errors import Stopped
from engine.steps import Steps, Stop
from infill.cleanup import style
from infill.cleanup.vetting import Site
from infill.models.context import Context, gather
from infill.models.interface import Control, Refiller
from infill.names import NameCheck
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
    """`request` holds the text around `old`. Small changes come first, then fresh fills, and never `old`.

    A version with an undefined name comes last: a small change may well keep the name that was the fault.
    """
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
    prefix, suffix = plain(request.prefix), unix_lines(request.suffix)
    language = detect(request.language, request.path, prefix[:200])
    site = Site(Parsers(), prefix, suffix, language)
    names = NameCheck(site.checker, request.related)

    def ranked(texts: Iterable[str]) -> list[str]:
        return sorted(texts, key=lambda text: bool(names.undefined(text)))

    versions = []
    if old and not _PLACEHOLDER.fullmatch(old) and isinstance(pipeline.model, Refiller):
        context = gather(replace(request, prefix=prefix, suffix=suffix), site, language)
        control = replace(control_for(request.effort, stop), context_tokens=request.context_tokens)
        versions = ranked((yield from _mended(pipeline.model, context, control, site, old)))[:_MENDED]
    result = yield from pipeline.steps(request, stop, remember=False)
    if stop():
        raise Stopped
    versions += [unix_lines(each.text) for each in result.suggestions if _differs(each.text, old)]
    distinct = ranked(dict.fromkeys(versions))[: request.limit]
    return [each.replace("\n", line_end[0] if line_end else "\n") for each in distinct]


def _mended(model: Refiller, context: Context, control: Control, site: Site, old: str) -> Steps[list[str]]:
    sound = {"valid", "unchecked", site.check(old).status} - {"invalid"}

    def respelled(text: str) -> str:
        return style.match_indent_style(site.near, style.match_accents(site.near, text))

    def fault(text: str) -> int | None:
        return None if _differs(respelled(text), old) and site.check(respelled(text)).status in sound else 0

    return [*map(respelled, (yield from model.refill(context, replace(control, fault=fault), old)))]


def _differs(text: str, old: str) -> bool:
    """In more than its spacing."""
    return bool(text.strip()) and _TOKEN.findall(text) != _TOKEN.findall(old)
