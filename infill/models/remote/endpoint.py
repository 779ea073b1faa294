"""From a `--model` value to an address, a model's name and a key."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from engine.errors import MidfillError
from infill.models.remote import dialects

SERVER_KEY = "MIDFILL_API_KEY"
HOSTED = {
    "codestral": (
        "codestral-latest",
        {
            "CODESTRAL_API_KEY": "https://codestral.mistral.ai/v1/fim/completions",
            "MISTRAL_API_KEY": "https://api.mistral.ai/v1/fim/completions",
        },
    ),
    "deepseek": ("deepseek-flash", {"DEEPSEEK_API_KEY": "https://api.deepseek.com/beta/completions"}),
}
"""For each service: its default model, and the address that goes with each kind of key."""
_OLLAMA_PORT = 11434
_SERVICES = {
    "ollama": ("Ollama", SERVER_KEY),
    "codestral": ("Codestral", "CODESTRAL_API_KEY"),
    "deepseek": ("DeepSeek", "DEEPSEEK_API_KEY"),
    "mercury": ("Inception", "INCEPTION_API_KEY"),
}
_URL = re.compile(r"(https?)://(?:[^/?#]*@)?([^/?#]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    """Empty if the server is to say."""
    key_variable: str
    key: str = field(repr=False)
    dialect: dialects.Dialect | None = None
    """If it is known, `url` is the very route. Otherwise the server is asked what it is."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def endpoint(model: str) -> Endpoint | None:
    """None for a local model. Each service has its own key, so that none goes to anybody else."""
    if _URL.match(model):
        address, _, name = model.partition("#")
        return Endpoint(_checked(address), name, SERVER_KEY, _key(SERVER_KEY))
    if not (named := _named(model)):
        return None
    service, name = named
    if service == "ollama":
        return _ollama(name)
    if service == "mercury":
        return _mercury(name or "mercury-edit-2")
    default, addresses = HOSTED[service]
    for variable, url in addresses.items():
        if key := _key(variable):
            dialect = dialects.codestral if service == "codestral" else dialects.openai
            return Endpoint(url, name or default, variable, key, dialect)
    raise MidfillError(f"{model} sends your code to a hosted service, and needs {' or '.join(addresses)} set")


def service_of(model: str) -> tuple[str, str] | None:
    """The name under which editors keep a remote model's key, and the key's variable. It never raises."""
    if url := _URL.match(model):
        scheme, host = url[1].lower(), url[2].lower()
        return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}", SERVER_KEY
    named = _named(model)
    return _SERVICES[named[0]] if named else None


def _named(model: str) -> tuple[str, str] | None:
    """The service that `model` names, and which of its models, if it says."""
    named = re.fullmatch(
        r"(codestral|deepseek|ollama|mercury)((?<=mercury)-[\w.-]+)?(?::([\w./:-]+))?", model
    )
    # Where a name could mean either, the code stays on the machine.
    if not named or os.path.exists(Path(model, "config.json")):  # noqa: PTH110 (Path.exists may raise)
        return None
    service, variant, name = named.groups("")
    return service, name or (variant and service + variant)


def _mercury(name: str) -> Endpoint:
    if not (address := os.environ.get("INCEPTION_BASE_URL", "").strip()):
        raise MidfillError(
            f"{name} has no address, since Inception's hosted API has ended: "
            "set INCEPTION_BASE_URL to a server with that API, or choose another model"
        )
    url = _checked(address)
    if not url.endswith("/completions"):
        url = f"{url.removesuffix('/v1')}/v1/fim/completions"
    found = Endpoint(url, name, "INCEPTION_API_KEY", _key("INCEPTION_API_KEY"), dialects.mercury)
    if not found.key:
        raise MidfillError(f"{name} sends your code to {found.host}, and needs {found.key_variable} set")
    return found


def _ollama(name: str) -> Endpoint:
    if not name:
        raise MidfillError("name one of Ollama's models, as in ollama:qwen2.5-coder:1.5b-base")
    # As Ollama reads it: the scheme and the port may be left out.
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    if "://" not in host:
        host = f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:{_OLLAMA_PORT}"
    host = re.sub(r"//(0\.0\.0\.0)?:", "//127.0.0.1:", host)  # where it listens is not where it is reached
    return Endpoint(f"{_checked(host)}/api/generate", name, SERVER_KEY, _key(SERVER_KEY), dialects.ollama)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _checked(address: str) -> str:
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in address:
            raise ValueError
    except ValueError:
        raise MidfillError("the model's URL is not like http://HOST:PORT or https://HOST/PATH") from None
    if "@" in parts.netloc or parts.query:
        # A URL is shown in messages and logs.
        raise MidfillError(f"the model's URL may hold no password or query; put a key in {SERVER_KEY}")
    return address.rstrip("/")


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise MidfillError(f"{variable} holds spaces or other characters that no key has")
    return key
