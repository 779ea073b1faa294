"""One HTTP call to a remote model, and what each failure means.

No message quotes the server, which might echo the key or the user's code.
"""

import asyncio
import json
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2

from engine.errors import MidfillError, ModelUnavailable
from infill.models.remote.endpoint import Endpoint, is_loopback

CONNECT_SECONDS, REPLY_SECONDS = 5.0, 60.0
_LONGEST_PAUSE = 60.0
_MAX_REPLY_BYTES = 2**20
# In the words of vLLM, Ollama and llama.cpp.
_NO_FILLING = re.compile(
    rb"suffix is not (currently )?supported|does not support insert|Infill is not supported"
)


class Transient(Exception):
    """A failure that may pass, so the request can be tried again, after `pause` seconds at least."""

    def __init__(self, error: MidfillError, pause: float = 0.0) -> None:
        self.error, self.pause = error, pause


class ServerError(Transient):
    """The server failed on one request."""


class CannotFill(ModelUnavailable):
    """The server is there, but no request can succeed as it is set up."""


class BadRequest(MidfillError):
    """The server found fault with one request."""


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._host = endpoint, endpoint.host
        self._client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=not is_loopback(urlsplit(endpoint.url).hostname or ""),  # no proxy for this machine
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def post(
        self,
        url: str,
        body: Mapping[str, object],
        headers: Mapping[str, str],
        *,
        seconds: float | None = None,
    ) -> object:
        """The reply's JSON, or None if it is not JSON."""
        reply, data = await self._send(url, body, headers, seconds or REPLY_SECONDS)
        status, said = reply.status_code, f"{self._host} answered {reply.status_code}"
        if status == 200:
            return _parsed(data)
        if status in (400, 422, 501) and _NO_FILLING.search(data):
            raise self.cannot_fill("it refuses the code below the cursor")
        if status in (401, 403):
            raise ModelUnavailable(f"{said}: it does not accept the key in {self._endpoint.key_variable}")
        if status == 402:
            raise ModelUnavailable(f"{said}: the account needs payment or is out of credit")
        if status in (404, 405, 410) or 300 <= status < 400:
            raise ModelUnavailable(f"{said}: it has no model {body.get('model')!r} at {url}")
        if status >= 500:
            raise ServerError(MidfillError(f"{said}: it failed on this request"))
        raise BadRequest(f"{said}: it refused this request")

    async def probe(self, url: str, body: Mapping[str, object] | None = None) -> object:
        """The JSON of a route that the server need not have, or None."""
        reply, data = await self._send(url, body, {}, REPLY_SECONDS)
        return _parsed(data) if reply.status_code == 200 else None

    def cannot_fill(self, why: str) -> CannotFill:
        advice = "use a model that was trained to fill in the middle, on a server that lets it"
        return CannotFill(f"{self._host} cannot fill the middle: {why}; {advice}")

    async def _send(
        self, url: str, body: Mapping[str, object] | None, headers: Mapping[str, str], seconds: float
    ) -> tuple[httpx2.Response, bytes]:
        data = bytearray()
        try:
            async with (
                asyncio.timeout(seconds),
                self._client.stream("POST" if body else "GET", url, json=body, headers=headers) as reply,
            ):
                async for chunk in reply.aiter_bytes():
                    data += chunk
                    if len(data) > _MAX_REPLY_BYTES:
                        if body:
                            raise MidfillError(
                                f"{self._host} sent a reply of over {_MAX_REPLY_BYTES:,} bytes"
                            )
                        break
        except TimeoutError:
            raise ModelUnavailable(f"{self._host} did not answer in {seconds:g} s") from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise ModelUnavailable(f"cannot reach {self._host} ({type(error).__name__})") from None
        except httpx2.HTTPError as error:
            raise Transient(ModelUnavailable(f"{self._host} broke off ({type(error).__name__})")) from None
        if (status := reply.status_code) in (429, 502, 503, 504):
            asked = re.fullmatch(r"\d{1,9}", reply.headers.get("Retry-After", ""))
            why = "too many requests" if status == 429 else "it is not ready"
            pause = min(float(asked[0]), _LONGEST_PAUSE) if asked else 0
            raise Transient(ModelUnavailable(f"{self._host} answered {status}: {why}"), pause)
        return reply, bytes(data)


def _parsed(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
