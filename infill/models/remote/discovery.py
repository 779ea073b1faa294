"""Finding out what kind of server is at an address. None of the user's code is sent for that."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from infill.models.remote import dialects
from infill.models.remote.dialects import Dialect
from infill.models.remote.endpoint import Endpoint
from infill.models.remote.fim_formats import FIM_FORMATS, FimFormat
from infill.models.remote.gap import RemoteGap
from infill.models.remote.transport import CannotFill, Transport

_ROUTE = re.compile(r"(/v1|/beta)?(/fim)?(/completions|/infill|/api/generate)?$")
_PROBE = RemoteGap("a " * 100, " b" * 400)


@dataclass(frozen=True)
class Route:
    url: str
    model: str
    dialect: Dialect


async def discover(endpoint: Endpoint, transport: Transport) -> Route:
    if endpoint.dialect:
        return Route(endpoint.url, endpoint.model, endpoint.dialect)
    base = _ROUTE.sub("", endpoint.url)
    listing = await transport.probe(f"{base}/v1/models")
    cards = [card for card in _field(listing, "data", list) or () if _field(card, "id", str)]
    owners = [card.get("owned_by") for card in cards]
    names = [card["id"] for card in cards]

    if "llamacpp" in owners or endpoint.url.endswith("/infill"):
        name = _choose(endpoint, names) if names else endpoint.model
        return Route(f"{base}/infill", name, dialects.llama_cpp)
    if "vllm" in owners:
        name = _choose(endpoint, names)
        # `root` is where the weights came from, whatever name they are served under.
        source = next((_field(card, "root", str) for card in cards if card["id"] == name), None)
        fim = await _fim_format(base, name, f"{name} {source}".lower(), transport)
        return Route(f"{base}/v1/completions", name, partial(dialects.vllm, fim))
    if "midfill" not in owners and _field(await transport.probe(f"{base}/api/version"), "version", str):
        return Route(f"{base}/api/generate", _choose(endpoint, names), dialects.ollama)

    if endpoint.url.endswith("/completions"):
        url = endpoint.url
    else:
        url = f"{base}/beta/completions" if endpoint.url.endswith("/beta") else f"{base}/v1/fim/completions"
    route = Route(url, endpoint.model or "midfill", dialects.openai)
    if cards and "midfill" not in owners and not url.endswith("/fim/completions"):
        await _check_suffix_is_read(route, transport)
    return route


def _choose(endpoint: Endpoint, names: list[str]) -> str:
    if endpoint.model or len(names) == 1:
        return endpoint.model or names[0]
    raise CannotFill(f"{endpoint.host} has {len(names)} models: name one, as in {endpoint.url}#NAME")


async def _fim_format(base: str, model: str, known_as: str, transport: Transport) -> FimFormat:
    """A model knows a marker if its tokenizer takes that as one token."""
    for fim in (each for each in FIM_FORMATS if each.model in known_as):
        body = {"model": model, "prompt": fim.between, "add_special_tokens": False}
        if _field(await transport.probe(f"{base}/tokenize", body), "count", int) in (
            1,
            2,
        ):  # 2: after a space
            return fim
    raise transport.cannot_fill("its model has no tokens for that which Midfill knows")


async def _check_suffix_is_read(route: Route, transport: Transport) -> None:
    """Many servers with OpenAI's API take a suffix and ignore it. Their count of tokens gives them away."""
    reply = await transport.probe(route.url, {"model": route.model, **dialects.mercury(_PROBE)})
    read = _field(_field(reply, "usage", dict), "prompt_tokens", int) or 0
    if 0.9 * _PROBE.before.count("a") < read < _PROBE.after.count("b"):
        raise transport.cannot_fill("it ignores the code below the cursor")


def _field(value: object, name: str, kind: type) -> Any:
    found = value.get(name) if isinstance(value, dict) else None
    return found if isinstance(found, kind) else None
