"""The routes. Each turns its API's body into a `Request`, and the `Result` into its API's reply."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fastapi import FastAPI
from fastapi import Request as Call
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from engine.errors import MidfillError
from infill.project.offered import related_among
from infill.request import Request, Result, Snippet
from infill.text.surrogates import without_surrogates
from midfill.http import llama, ollama, openai, wire
from midfill.http.dispatcher import CompletionJob, Dispatcher, Full
from midfill.http.guard import Guard
from midfill.http.metrics import Metrics
from midfill.http.prompts import Prompt, read_prompt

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

    async def run(call: Call, work: CompletionJob) -> Result:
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

    async def complete(call: Call, prompt: Prompt, stops: Sequence[str], tokens: int | None) -> Result:
        request = _request(call, prompt, stops, tokens, defaults)
        return await run(
            call, lambda completer, stop: completer.begin(_with_files(request, prompt), stop=stop)
        )

    @app.post("/v1/fim/completions")
    @app.post("/v1/completions")
    async def completions(body: openai.OpenAIBody, call: Call) -> Response:
        prompt = read_prompt("".join(body.prompt), body.suffix)
        return openai.respond(body, await complete(call, prompt, body.stops, body.max_tokens), model)

    async def as_llama_cpp(call: Call, prompt: Prompt, body: llama.NativeBody) -> Response:
        request = _request(call, prompt, body.stop, body.n_predict, defaults)
        result = await run(call, lambda *how: llama.complete(body, _with_files(request, prompt), *how))
        return llama.respond(body, result)

    @app.post("/infill")
    async def infill(body: llama.InfillBody, call: Call) -> Response:
        files = tuple(Snippet(each.filename, each.text) for each in body.input_extra)
        return await as_llama_cpp(
            call, Prompt(body.input_prefix + body.prompt, body.input_suffix, files), body
        )

    @app.post("/completion")
    @app.post("/completions")
    async def completion(body: llama.CompletionBody, call: Call) -> Response:
        return await as_llama_cpp(call, read_prompt(body.prompt, None), body)

    @app.post("/api/generate")
    async def generate(body: ollama.GenerateBody, call: Call) -> Response:
        if not body.prompt and not body.suffix:  # a call to load the model
            description()
            return ollama.respond(body, Result(()), model)
        prompt = read_prompt(body.prompt, body.suffix)
        return ollama.respond(body, await complete(call, prompt, body.stops, body.max_tokens), model)

    @app.get("/v1/models")
    @app.get("/v1/fim/completions/models")
    async def models() -> Response:
        return JSONResponse(openai.model_list(model, description(), started))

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

    @app.exception_handler(MidfillError)
    async def unusable(_: Call, error: MidfillError) -> Response:
        return wire.error_response(400, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Call, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        param = next((part for part in first["loc"][1:] if isinstance(part, str)), None)
        subject = param or "the body must be a JSON object, sent as application/json"
        return wire.error_response(400, f"{subject}: {first['msg']}", param)

    return app


def _request(
    call: Call, prompt: Prompt, stops: Sequence[str], max_tokens: int | None, defaults: Mapping[str, Any]
) -> Request:
    """Headers say what the APIs cannot. `max_tokens` below 1 is no limit."""
    header = call.headers.get
    try:
        gate = float(header("midfill-min-confidence") or defaults.get("min_confidence", 0))
    except ValueError:
        raise MidfillError("Midfill-Min-Confidence must be a number from 0 to 1") from None
    unfinished = header("midfill-unfinished") != "0"
    options = {
        **defaults,
        "language": header("midfill-language") or defaults["language"],
        "span": header("midfill-span") or ("line" if "\n" in stops else defaults["span"]),
        "max_tokens": max(0, max_tokens or 0) or None,
        "min_confidence": gate,
        "unfinished": unfinished,
        "automatic": unfinished and gate > 0,
    }
    return Request(without_surrogates(prompt.prefix), without_surrogates(prompt.suffix), **options)


def _with_files(request: Request, prompt: Prompt) -> Request:
    """Searches the prompt's other files, which takes too long for the thread that serves connections."""
    newest_first = [replace(each, text=without_surrogates(each.text)) for each in prompt.files[::-1]]
    return replace(request, related=related_among(newest_first, request.prefix, request.suffix))


async def _unless_disconnected(call: Call, answer: "asyncio.Future[Result]") -> Result | None:
    gone = asyncio.ensure_future(call.receive())  # the body has been read, so only a disconnect can come
    try:
        either: list[asyncio.Future[Any]] = [answer, gone]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else None
    finally:
        gone.cancel()
        answer.cancel()
