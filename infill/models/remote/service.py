"""Asking a remote model for a fill: the route is found once, and failures are retried or remembered."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)

from engine.checkpoints.download import Progress
from engine.errors import MidfillError, ModelUnavailable
from infill.models.interface import Candidate
from infill.models.remote import dialects, replies
from infill.models.remote.discovery import Route, discover
from infill.models.remote.endpoint import Endpoint
from infill.models.remote.gap import RemoteGap
from infill.models.remote.ollama import OllamaLoader
from infill.models.remote.transport import BadRequest, CannotFill, ServerError, Transient, Transport

ATTEMPTS = 6
BACK_OFF = wait_exponential(multiplier=0.5)
CANNOT_FILL_SECONDS = 30.0
"""How long a server that cannot fill is left alone. Its user may be loading another model."""


class Service:
    def __init__(self, endpoint: Endpoint, progress: Progress) -> None:
        self._endpoint, self._transport = endpoint, Transport(endpoint)
        self._ollama = OllamaLoader(self._transport, progress)
        self._route: Route | None = None
        self._discovering = asyncio.Lock()
        self._has_answered = False
        self._cooldown: tuple[float, MidfillError] | None = None
        """Until when the server is to be left alone, and why."""

    async def close(self) -> None:
        await self._ollama.close()
        await self._transport.close()

    async def complete(self, gap: RemoteGap, headers: Mapping[str, str], *, typing: bool) -> list[Candidate]:
        """While someone is `typing` there is no second try, and a server that asked for a pause gets it."""
        try:
            return await self._with_retries(gap, headers, typing)
        except MidfillError as error:
            # An editor shows no failure of a single request, but the very first ones point to the set-up.
            if typing and not self._has_answered:
                raise ModelUnavailable(str(error)) from None
            raise

    async def _with_retries(
        self, gap: RemoteGap, headers: Mapping[str, str], typing: bool
    ) -> list[Candidate]:
        if typing and self._cooldown and time.monotonic() < self._cooldown[0]:
            raise self._cooldown[1].with_traceback(None)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Transient),
            stop=stop_after_attempt(1 if typing else ATTEMPTS),
            wait=_pause,
            reraise=True,
        )
        try:
            return await retrying(self._ask, gap, headers)
        except Transient as failure:
            self._cooldown = time.monotonic() + failure.pause, failure.error
            raise failure.error from None
        except ModelUnavailable as error:
            self._route = None  # another server may come up at that address
            if isinstance(error, CannotFill):
                self._cooldown = time.monotonic() + CANNOT_FILL_SECONDS, error
            raise

    async def _ask(self, gap: RemoteGap, headers: Mapping[str, str]) -> list[Candidate]:
        async with self._discovering:
            route = self._route = self._route or await discover(self._endpoint, self._transport)
        if route.dialect is dialects.ollama:
            await self._ollama.wait(route.url, route.model)
        reply = await self._post(route, gap, headers)
        try:
            found = replies.candidates(reply, one_line=gap.stop == "\n")
        except (KeyError, TypeError, AttributeError):
            raise MidfillError(f"{self._endpoint.host} sent a reply that is not a completion") from None
        self._has_answered = True
        self._ollama.answered()
        return found

    async def _post(self, route: Route, gap: RemoteGap, headers: Mapping[str, str]) -> object:
        """A server that has never answered may be objecting to a field, so it is asked again with fewer."""
        try:
            reply = await self._transport.post(
                route.url, {"model": route.model, **route.dialect(gap)}, headers
            )
        except (BadRequest, ServerError) as failure:
            # Some crash on `logprobs`. None is known to crash on a temperature.
            field_at_fault = isinstance(failure, BadRequest) or route.dialect is dialects.openai
            if self._has_answered or not field_at_fault or route.dialect not in dialects.FALLBACK:
                raise
            return await self._post(replace(route, dialect=dialects.FALLBACK[route.dialect]), gap, headers)
        self._route = route
        return reply


def _pause(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    return max(BACK_OFF(state), failure.pause if isinstance(failure, Transient) else 0)
