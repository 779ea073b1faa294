"""What the APIs' requests and replies look like. Fields for sampling are accepted and ignored."""

import json
import time
import uuid
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse

from infill.request import MAX_CONTEXT_TOKENS, Result

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class CompletionBody(BaseModel):
    """Mercury's and OpenAI's. Whatever `model` says, the server's one model answers."""

    prompt: str | Annotated[list[str], Field(min_length=1, max_length=1)]
    suffix: str | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    stop: str | Annotated[list[str], Field(max_length=256)] | None = None
    stream: bool | None = False
    stream_options: StreamOptions | None = None


class Extra(BaseModel):
    filename: str = ""
    text: str = ""


class InfillBody(BaseModel):
    """llama.cpp's. `prompt` is the cursor's line up to it."""

    input_prefix: str
    input_suffix: str
    prompt: str = ""
    input_extra: list[Extra] = []
    n_predict: int = -1
    t_max_predict_ms: int = 0
    stop: Annotated[list[str], Field(max_length=256)] = []
    stream: bool = False
    response_fields: list[str] = []


def error_response(status: int, message: str, param: str | None = None) -> JSONResponse:
    kind = _ERROR_TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
    error = {"message": message, "type": kind, "param": param, "code": str(status)}
    return JSONResponse({"error": error}, status, {"Retry-After": "1"} if status in (429, 503) else None)


def before_stop(text: str, stops: Sequence[str]) -> str:
    return text[: min((text.find(stop) for stop in stops if stop and stop in text), default=len(text))]


def completion_reply(result: Result, text: str, model: str, max_tokens: int | None) -> dict[str, Any]:
    cut_short = text == result.completion and result.tokens >= (max_tokens or float("inf"))
    return {
        "id": f"cmpl-{uuid.uuid4().hex}",
        "object": "text_completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "text": text, "finish_reason": "length" if cut_short else "stop"}],
        "usage": {
            "prompt_tokens": result.context_tokens,
            "completion_tokens": result.tokens,
            "total_tokens": result.context_tokens + result.tokens,
        },
    }


def completion_events(reply: dict[str, Any], *, usage: bool) -> Iterator[str]:
    """The text comes in one piece, because it is validated as a whole."""
    (choice,), head = reply["choices"], {key: reply[key] for key in ("id", "object", "created", "model")}
    yield event({**head, "choices": [{**choice, "finish_reason": None}]})
    yield event({**head, "choices": [{**choice, "text": ""}]})
    if usage:
        yield event({**head, "choices": [], "usage": reply["usage"]})
    yield "data: [DONE]\n\n"


def event(data: object) -> str:
    return f"data: {json.dumps(data, separators=(',', ':'))}\n\n"


def infill_reply(result: Result, text: str, fields: Sequence[str]) -> dict[str, Any]:
    seconds = max(result.ms, 0.001) / 1000
    timings = {
        "prompt_n": result.context_tokens,
        "prompt_ms": 0.0,  # it is not timed apart
        "predicted_n": result.tokens,
        "predicted_ms": result.ms,
        "predicted_per_second": result.tokens / seconds,
    }
    reply = {
        "content": text,
        "stop": True,
        "stop_type": "eos" if text == result.completion else "word",
        "tokens_cached": result.context_tokens,
        "truncated": False,
        "timings": timings,
    }
    flat = {**reply, **{f"timings/{name}": value for name, value in timings.items()}}
    return {name: flat[name] for name in fields if name in flat} if fields else reply


def model_list(model: str, description: str, created: int) -> dict[str, Any]:
    about = {
        "id": model,
        "object": "model",
        "created": created,
        "owned_by": "midfill",
        "name": model,
        "description": description,
        "context_length": MAX_CONTEXT_TOKENS,
        "max_output_length": 128,
        "input_modalities": ["text"],
        "output_modalities": ["text"],
        "pricing": {"prompt": "0", "completion": "0"},
        "supported_endpoints": ["fim.completions"],
        "supported_features": [],
        "supported_sampling_parameters": ["max_tokens", "stop"],
    }
    return {"object": "list", "data": [about]}
