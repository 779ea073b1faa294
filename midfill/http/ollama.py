"""Ollama's `/api/generate`."""

from datetime import UTC, datetime

from pydantic import BaseModel
from starlette.responses import JSONResponse, Response

from infill.request import Result
from midfill.http.wire import Stops, before_stop, compact, finish_reason


class Options(BaseModel):
    num_predict: int | None = None
    stop: Stops | None = None


class GenerateBody(BaseModel):
    prompt: str = ""
    suffix: str | None = None
    stream: bool | None = True
    options: Options | None = None

    @property
    def stops(self) -> list[str]:
        return (self.options and self.options.stop) or []

    @property
    def max_tokens(self) -> int | None:
        return self.options.num_predict if self.options else None


def respond(body: GenerateBody, result: Result, model: str) -> Response:
    text = before_stop(result, body.stops)
    piece = {"model": model, "created_at": datetime.now(UTC).isoformat(), "response": text, "done": False}
    whole = {
        **piece,
        "done": True,
        "done_reason": finish_reason(result, text, body.max_tokens),
        "prompt_eval_count": result.context_tokens,
        "eval_count": result.tokens,
    }
    if body.stream is False:
        return JSONResponse(whole)
    lines = (compact(each) + "\n" for each in (piece, {**whole, "response": ""}))
    return Response("".join(lines), media_type="application/x-ndjson")
