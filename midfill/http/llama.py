"""What llama.cpp's `/infill` means beyond its fields' names."""

from dataclasses import replace
from typing import TYPE_CHECKING

from engine.steps import Steps, Stop
from infill.project.offered import related_among
from infill.request import Request, Result, Snippet
from infill.text.surrogates import without_surrogates
from midfill.http.wire import InfillBody

if TYPE_CHECKING:
    from infill.completer import Completer


def infill(body: InfillBody, request: Request, completer: "Completer", stop: Stop) -> Steps[Result]:
    """The time limit starts once the context is read, and never cuts the first line.

    llama.vim gives 250 ms, and caches the reply: an empty one would stand for that cursor for good.
    """
    newest_first = [Snippet(each.filename, without_surrogates(each.text)) for each in body.input_extra[::-1]]
    request = replace(request, related=related_among(newest_first, request.prefix, request.suffix))
    limit = max(0, body.t_max_predict_ms) if request.span != "line" else 0
    if limit or not body.n_predict:
        yield from completer.pipeline.prepare(request, stop)
    if not body.n_predict:
        return Result(())
    result = yield from completer.begin(replace(request, deadline_ms=limit), stop=stop)
    if limit and result.ms >= limit and "\n" not in result.completion.strip():
        return (yield from completer.begin(replace(request, span="line"), stop=stop))
    return result
