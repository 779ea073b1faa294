"""llama.cpp's `/infill` and `/completion`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import BaseModel
from starlette.responses import Response

from engine.steps import Steps, Stop
from infill.request import MAX_CONTEXT_TOKENS, Request, Result
from midfill.http.wire import Stops, before_stop, compact, event

if TYPE_CHECKING:
    from infill.completer import Completer


class NativeBody(BaseModel):
    n_predict: int = -1
    t_max_predict_ms: int = 0
    stop: Stops = []
    stream: bool = False
    response_fields: list[str] = []


class CompletionBody(NativeBody):
    prompt: str


class Extra(BaseModel):
    filename: str = ""
    text: str = ""


class InfillBody(NativeBody):
    input_prefix: str
    input_suffix: str
    prompt: str = ""
    """The cursor's line, up to it."""
    input_extra: list[Extra] = []


def complete(body: NativeBody, request: Request, completer: "Completer", stop: Stop) -> Steps[Result]:
    """The time limit starts once the context is read, and never cuts the first line.

    llama.vim gives 250 ms, and caches the reply: an empty one would stand for that cursor for good.
    """
    limit = max(0, body.t_max_predict_ms) if request.span != "line" else 0
    if limit or not body.n_predict:
        yield from completer.pipeline.prepare(request, stop)
    if not body.n_predict:
        return Result(())
    result = yield from completer.begin(replace(request, deadline_ms=limit), stop=stop)
    if limit and result.ms >= limit and "\n" not in result.completion.strip():
        return (yield from completer.begin(replace(request, span="line"), stop=stop))
    return result


def respond(body: NativeBody, result: Result) -> Response:
    text = before_stop(result, body.stop)
    reply: dict[str, object] = {
        "content": text,
        "stop": True,
        "stop_type": "eos" if text == result.completion else "word",
        "tokens_cached": result.context_tokens,
        "truncated": False,
    }
    groups: dict[str, dict[str, float]] = {
        "generation_settings": {"n_ctx": MAX_CONTEXT_TOKENS},
        "timings": {
            "prompt_n": result.context_tokens,
            "prompt_ms": 0.0,  # it is not timed apart
            "prompt_per_second": 0.0,
            "predicted_n": result.tokens,
            "predicted_ms": result.ms,
            "predicted_per_second": 1000 * result.tokens / max(result.ms, 0.001),
        },
    }
    reply |= groups
    if body.response_fields:
        reply |= {f"{group}/{name}": value for group in groups for name, value in groups[group].items()}
        reply = {name: reply[name] for name in body.response_fields if name in reply}
    if body.stream:
        return Response(event(reply), media_type="text/event-stream")
    return Response(compact(reply), media_type="application/json")
