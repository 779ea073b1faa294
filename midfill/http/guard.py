"""Who may call, and with how much. It runs before any route, and before a body is parsed."""

import asyncio
import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from infill.models.remote.endpoint import is_loopback
from midfill.http.wire import error_response

MAX_BODY_BYTES = 4 * 2**20


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope), scope["path"]):
            return await error_response(*refusal)(scope, receive, send)
        # Starlette's RequestBodyLimitMiddleware answers in plain text, and does not name the limit.
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
            return message

        try:
            await self._app(scope, limited, send)
        except asyncio.CancelledError:
            # uvicorn cancels the requests that outlast its grace period, and would log a traceback for each.
            await error_response(503, "the server is stopping")(scope, receive, send)

    def _refusal(self, headers: Headers, path: str) -> tuple[int, str] | None:
        # Browsers add these, and a page cannot take them off.
        if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
            return 403, "web pages may not call this server"
        if not self._token:
            # A page whose own name has been pointed at this machine would come with that name.
            return None if _is_local(headers.get("host", "")) else (403, "without a token, ask for localhost")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        known = scheme.lower() == "bearer" and hmac.compare_digest(
            given.strip().encode(), self._token.encode()
        )
        return None if known or path == "/health" else (401, "send the server's token as a bearer key")


def _is_local(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
