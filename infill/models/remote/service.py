"""Asking a remote model for a fill: the route is found once, and failures are retried or remembered."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace

from engine.errors import MidfillError, ModelUnavailable
from infill.models.remote import dialects
from infill.models.remote.discovery import Route, discover
from infill.models.remote.endpoint import Endpoint
from infill.models.remote.gap import RemoteGap
from infill.models.remote.transport import CannotFill, Passing, Refused, Transport

RETRY_SECONDS = (0.5, 1.0, 2.0, 4.0, 8.0)
CANNOT_FILL_SECONDS = 30.0
"""How long a server that cannot fill is left alone. Its user may be loading another model."""


class Service:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._transport = endpoint, Transport(endpoint)
        self._route: Route | None = None
        self._finding = asyncio.Lock()
        self._has_answered = False
        self._refusal: tuple[float, MidfillError] | None = None

    async def close(self) -> None:
        await self._transport.close()

    async def complete(self, gap: RemoteGap, hints: Mapping[str, str], *, typing: bool) -> list[str]:
        """While someone is `typing` there is no second try, and a server that asked for a pause gets it."""
        try:
            return await self._insist(gap, hints, typing)
        except MidfillError as error:
            if self._endpoint.notice:
                raise ModelUnavailable(f"{error}. {self._endpoint.notice}") from None
            # An editor shows no failure of a single request, but the very first ones point to the set-up.
            if typing and not self._has_answered:
                raise ModelUnavailable(str(error)) from None
            raise

    async def _insist(self, gap: RemoteGap, hints: Mapping[str, str], typing: bool) -> list[str]:
        if typing and self._refusal and time.monotonic() < self._refusal[0]:
            raise self._refusal[1].with_traceback(None)
        pauses = [] if typing else list(RETRY_SECONDS)
        while True:
            try:
                return await self._call(gap, hints)
            except Passing as failure:
                self._refusal = time.monotonic() + failure.pause, failure.error
                if not pauses:
                    raise failure.error from None
                await asyncio.sleep(max(pauses.pop(0), failure.pause))
            except ModelUnavailable as error:
                self._route = None  # another server may come up at that address
                if isinstance(error, CannotFill):
                    self._refusal = time.monotonic() + CANNOT_FILL_SECONDS, error
                raise

    async def _call(self, gap: RemoteGap, hints: Mapping[str, str]) -> list[str]:
        async with self._finding:
            route = self._route = self._route or await discover(self._endpoint, self._transport)
        try:
            reply = await self._post(route, gap, hints)
        except Refused:
            if self._has_answered or self._endpoint.dialect or route.dialect is not dialects.openai:
                raise
            # An unknown server may have Mercury's API to the letter, which has no temperature.
            route = replace(route, dialect=dialects.mercury)
            reply = await self._post(route, gap, hints)
            self._route = route
        try:
            texts = dialects.fills(reply)
        except (KeyError, TypeError, AttributeError):
            raise MidfillError(f"{self._endpoint.host} sent a reply that is not a completion") from None
        self._has_answered = True
        return texts

    async def _post(self, route: Route, gap: RemoteGap, hints: Mapping[str, str]) -> object:
        return await self._transport.post(route.url, {"model": route.model, **route.dialect(gap)}, hints)
