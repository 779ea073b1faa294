"""OpenAI's completions API, and Mercury's and Codestral's variants of it."""

import math
import time
import uuid
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

from infill.request import MAX_CONTEXT_TOKENS, Result
from midfill.http.wire import Stops, before_stop, event, finish_reason


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class OpenAIBody(BaseModel):
    """Whatever `model` says, the server's one model answers."""

    prompt: str | Annotated[list[str], Field(min_length=1, max_length=1)]
    suffix: str | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    stop: str | Stops | None = None
    logprobs: int | None = None
    stream: bool | None = False
    stream_options: StreamOptions | None = None

    @property
    def stops(self) -> list[str]:
        return ["\n\n"] if self.stop is None else [self.stop] if isinstance(self.stop, str) else self.stop


def respond(body: OpenAIBody, result: Result, model: str) -> Response:
    text = before_stop(result, body.stops)
    head = {
        "id": f"cmpl-{uuid.uuid4().hex}",
        "object": "text_completion",
        "created": int(time.time()),
        "model": model,
    }
    usage = {
        "prompt_tokens": result.context_tokens,
        "completion_tokens": result.tokens,
        "total_tokens": result.context_tokens + result.tokens,
    }
    reason, logprobs = finish_reason(result, text, body.max_tokens), _logprobs(body, result, text)
    if not body.stream:
        return JSONResponse({**head, "choices": [_choice(text, "message", reason, logprobs)], "usage": usage})

    def events() -> Iterator[str]:
        # The text comes in one piece, because it is validated as a whole.
        yield event({**head, "choices": [_choice(text, "delta", None, logprobs)]})
        yield event({**head, "choices": [_choice("", "delta", reason, None)]})
        if body.stream_options and body.stream_options.include_usage:
            yield event({**head, "choices": [], "usage": usage})
        yield "data: [DONE]\n\n"

    return Response("".join(events()), media_type="text/event-stream")


def _choice(text: str, chat_field: str, reason: str | None, logprobs: object) -> dict[str, object]:
    """Codestral's clients read the text where a chat has it."""
    chat = {"role": "assistant", "content": text}
    return {"index": 0, "text": text, chat_field: chat, "finish_reason": reason, "logprobs": logprobs}


def _logprobs(body: OpenAIBody, result: Result, text: str) -> dict[str, object] | None:
    """The suggestion counts as one token, whose probability is its confidence."""
    confidence = result.suggestions[0].confidence if result.suggestions else None
    if body.logprobs is None or not confidence:
        return None
    return {"tokens": [text], "token_logprobs": [math.log(confidence)], "text_offset": [0]}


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
