"""What the three APIs' requests and replies have in common. Fields for sampling are accepted and ignored."""

import json
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field
from starlette.responses import JSONResponse

from infill.request import Result

Stops = Annotated[list[str], Field(max_length=256)]

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def error_response(status: int, message: str, param: str | None = None) -> JSONResponse:
    kind = _ERROR_TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
    error = {"message": message, "type": kind, "param": param, "code": str(status)}
    return JSONResponse({"error": error}, status, {"Retry-After": "1"} if status in (429, 503) else None)


def before_stop(result: Result, stops: Sequence[str]) -> str:
    text = result.completion
    return text[: min((text.find(stop) for stop in stops if stop and stop in text), default=len(text))]


def finish_reason(result: Result, text: str, max_tokens: int | None) -> str:
    return "length" if text == result.completion and 0 < (max_tokens or 0) <= result.tokens else "stop"


def compact(data: object) -> str:
    """llama.vim drops a reply with a space after a colon."""
    return json.dumps(data, separators=(",", ":"))


def event(data: object) -> str:
    return f"data: {compact(data)}\n\n"
