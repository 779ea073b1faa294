"""One call to a fill-in-the-middle API: time-outs, retries, and what each failure means.

No message quotes the server, which might echo the key or the user's code.
"""

import asyncio
import json
import re
import time
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2

from engine.errors import MidfillError, ModelUnavailable
from infill.models.remote.endpoint import Endpoint, is_loopback

CONNECT_SECONDS, REPLY_SECONDS = 5.0, 60.0
RETRY_SECONDS = (0.5, 1.0, 2.0, 4.0, 8.0)
_LONGEST_PAUSE = 60.0
_MAX_REPLY_BYTES = 2**20


class _Passing(Exception):
    """A failure that another try may not meet."""

    def __init__(self, error: MidfillError, pause: float = 0.0) -> None:
        self.error, self.pause = error, pause


class Service:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._host = endpoint, endpoint.host
        self._client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=not is_loopback(urlsplit(endpoint.url).hostname or ""),  # no proxy for this machine
        )
        self._refusal: tuple[float, MidfillError] | None = None

    async def close(self) -> None:
        await self._client.aclose()

    async def complete(
        self, fields: Mapping[str, object], hints: Mapping[str, str], *, retry: bool
    ) -> list[str]:
        """Without `retry`, a server that asked for a pause gets it: the call fails without being made."""
        if not retry and self._refusal and time.monotonic() < self._refusal[0]:
            raise self._refusal[1].with_traceback(None)
        pauses = list(RETRY_SECONDS if retry else ())
        while True:
            try:
                return await self._call({"model": self._endpoint.model, **fields}, hints)
            except _Passing as failure:
                self._refusal = time.monotonic() + failure.pause, failure.error
                if not pauses:
                    raise failure.error from None
                await asyncio.sleep(max(pauses.pop(0), failure.pause))

    async def _call(self, fields: Mapping[str, object], hints: Mapping[str, str]) -> list[str]:
        headers = {"Content-Type": "application/json", **hints}
        body = bytearray()
        try:
            async with (
                asyncio.timeout(REPLY_SECONDS),
                self._client.stream(
                    "POST", self._endpoint.url, content=json.dumps(fields), headers=headers
                ) as reply,
            ):
                self._check(reply)
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY_BYTES:
                        raise MidfillError(f"{self._host} sent a reply of over {_MAX_REPLY_BYTES:,} bytes")
        except TimeoutError:
            raise ModelUnavailable(f"{self._host} did not answer in {REPLY_SECONDS:g} s") from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise ModelUnavailable(f"cannot reach {self._host} ({type(error).__name__})") from None
        except httpx2.HTTPError as error:
            raise _Passing(ModelUnavailable(f"{self._host} broke off ({type(error).__name__})")) from None
        try:
            texts = [choice["text"] for choice in json.loads(body)["choices"]]
            return [text.replace("\r\n", "\n") for text in texts if text is not None]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise MidfillError(f"{self._host} sent a reply that is not a completion") from None

    def _check(self, reply: httpx2.Response) -> None:
        status, endpoint = reply.status_code, self._endpoint
        said = f"{self._host} answered {status}"
        if status in (401, 403):
            raise ModelUnavailable(f"{said}: it does not accept the key in {endpoint.key_variable}")
        if status == 402:
            raise ModelUnavailable(f"{said}: the account needs payment or is out of credit")
        if status in (404, 405) or 300 <= status < 400:
            raise ModelUnavailable(f"{said}: it has no model {endpoint.model!r} at {endpoint.url}")
        if status in (429, 502, 503, 504):
            asked = re.fullmatch(r"\d{1,9}", reply.headers.get("Retry-After", ""))
            why = "too many requests" if status == 429 else "it is not ready"
            raise _Passing(
                ModelUnavailable(f"{said}: {why}"), min(float(asked[0]), _LONGEST_PAUSE) if asked else 0
            )
        if status >= 500:
            raise _Passing(MidfillError(f"{said}: it failed on this request"))
        if status != 200:
            raise MidfillError(f"{said}: it refused this request")
