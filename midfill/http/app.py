"""The routes. Each turns its API's body into a `Request`, and the `Result` into its API's reply."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from fastapi import FastAPI
from fastapi import Request as Call
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from engine.errors import MidfillError
from infill.request import Request, Result
from infill.text.surrogates import without_surrogates
from midfill.http import llama, wire
from midfill.http.dispatcher import Dispatcher, Full, Work
from midfill.http.guard import Guard
from midfill.http.metrics import Metrics

_BLANK_SUFFIX = "<|endoftext|>"
"""What Continue sends for none."""
log = logging.getLogger(__name__)


def create_app(dispatcher: Dispatcher, model: str, token: str | None, defaults: Mapping[str, Any]) -> FastAPI:
    """`defaults` are keywords for `Request`."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, token=token)
    metrics, started = Metrics(dispatcher.__len__), int(time.time())

    def description() -> str:
        if dispatcher.description is None:
            raise HTTPException(503, "the model is loading")
        return dispatcher.description

    async def run(call: Call, work: Work) -> Result:
        description()
        began = time.monotonic()
        try:
            result = await _unless_disconnected(call, asyncio.wrap_future(dispatcher.submit(work)))
        except Full:
            metrics.outcomes.labels("refused").inc()
            raise HTTPException(429, "the server's queue is full") from None
        except Exception as error:
            metrics.outcomes.labels("failed").inc()
            # An unexpected error's message may quote the user's code.
            reason = str(error) if isinstance(error, MidfillError) else type(error).__name__
            log.error("a completion failed: %s", reason)
            raise HTTPException(500, f"the completion failed: {reason}") from None
        if result is None:
            metrics.outcomes.labels("abandoned").inc()
            raise HTTPException(499, "the client has gone")
        metrics.answered(result, time.monotonic() - began)
        return result

    @app.post("/v1/fim/completions")
    @app.post("/v1/completions")
    async def completions(body: wire.CompletionBody, call: Call) -> Response:
        stops = ["\n\n"] if body.stop is None else [body.stop] if isinstance(body.stop, str) else body.stop
        suffix = "" if body.suffix in (None, _BLANK_SUFFIX) else str(body.suffix)
        request = _request(
            call, "".join(body.prompt), suffix, stops, {**defaults, "max_tokens": body.max_tokens}
        )
        result = await run(call, lambda completer, stop: completer.begin(request, stop=stop))
        reply = wire.completion_reply(
            result, wire.before_stop(result.completion, stops), model, body.max_tokens
        )
        if not body.stream:
            return JSONResponse(reply)
        usage = bool(body.stream_options and body.stream_options.include_usage)
        return Response("".join(wire.completion_events(reply, usage=usage)), media_type="text/event-stream")

    @app.post("/infill")
    async def infill(body: wire.InfillBody, call: Call) -> Response:
        options = {**defaults, "max_tokens": body.n_predict if body.n_predict > 0 else None}
        request = _request(call, body.input_prefix + body.prompt, body.input_suffix, body.stop, options)
        result = await run(call, partial(llama.infill, body, request))
        reply = wire.infill_reply(
            result, wire.before_stop(result.completion, body.stop), body.response_fields
        )
        # JSONResponse writes no space after a colon, which llama.vim depends on.
        return (
            Response(wire.event(reply), media_type="text/event-stream")
            if body.stream
            else JSONResponse(reply)
        )

    @app.get("/v1/models")
    @app.get("/v1/fim/completions/models")
    async def models() -> Response:
        return JSONResponse(wire.model_list(model, description(), started))

    @app.get("/health")
    async def health() -> Response:
        description()
        return JSONResponse({"status": "ok"})

    @app.get("/metrics")
    async def counted() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(HTTPException)
    async def refused(_: Call, error: HTTPException) -> Response:
        return wire.error_response(error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Call, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        param = next((part for part in first["loc"][1:] if isinstance(part, str)), None)
        subject = param or "the body must be a JSON object, sent as application/json"
        return wire.error_response(400, f"{subject}: {first['msg']}", param)

    return app


def _request(
    call: Call, prefix: str, suffix: str, stops: Sequence[str], options: Mapping[str, Any]
) -> Request:
    span = call.headers.get("midfill-span") or ("line" if "\n" in stops else options["span"])
    try:
        return Request(
            without_surrogates(prefix),
            without_surrogates(suffix),
            language=call.headers.get("midfill-language") or options["language"],
            unfinished=call.headers.get("midfill-unfinished") != "0",
            **{**{name: value for name, value in options.items() if name != "language"}, "span": span},
        )
    except MidfillError as error:
        raise HTTPException(400, str(error)) from None


async def _unless_disconnected(call: Call, answer: "asyncio.Future[Result]") -> Result | None:
    gone = asyncio.ensure_future(call.receive())  # the body has been read, so only a disconnect can come
    try:
        either: list[asyncio.Future[Any]] = [answer, gone]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else None
    finally:
        gone.cancel()
        answer.cancel()
