"""From a `--model` value to an address, a model's name and a key."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from engine.errors import MidfillError

MERCURY = "mercury-edit-2"
INCEPTION = "https://api.inceptionlabs.ai"
INCEPTION_KEY, SERVER_KEY = "INCEPTION_API_KEY", "MIDFILL_API_KEY"


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key_variable: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def endpoint(model: str) -> Endpoint | None:
    """None for a local model. Each kind has its own key, so that Inception's goes to nobody else."""
    if re.match(r"(?i)https?://", model):
        address, _, name = model.partition("#")
        return Endpoint(_completions_url(address), name or "midfill", SERVER_KEY, _key(SERVER_KEY))
    named = re.fullmatch(r"mercury(?::([\w./-]+)|-[\w.-]+)?", model)
    # Where a name could mean either, the code stays on the machine.
    if not named or (Path(model) / "config.json").exists():
        return None
    if not (key := _key(INCEPTION_KEY)):
        raise MidfillError(f"{model} sends your code to Inception's service, and needs {INCEPTION_KEY} set")
    url = _completions_url(os.environ.get("INCEPTION_BASE_URL") or INCEPTION)
    return Endpoint(url, named[1] or (MERCURY if model == "mercury" else model), INCEPTION_KEY, key)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _completions_url(address: str) -> str:
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in address:
            raise ValueError
    except ValueError:
        raise MidfillError("the model's URL is not like http://HOST:PORT or https://HOST/PATH") from None
    if "@" in parts.netloc or parts.query:
        # A URL is shown in messages and logs.
        raise MidfillError(f"the model's URL may hold no password or query; put a key in {SERVER_KEY}")
    address = address.rstrip("/")
    return (
        address if address.endswith("/completions") else f"{address.removesuffix('/v1')}/v1/fim/completions"
    )


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise MidfillError(f"{variable} holds spaces or other characters that no key has")
    return key
