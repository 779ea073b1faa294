"""`midfill serve` with the default model, asked by the real SDKs and by `midfill lsp`."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import inceptionai
import pytest

from infill.models.loading import DEFAULT_MODEL
from midfill.bench.lsp_client import MIDFILL, start

pytestmark = pytest.mark.model

TOKEN = "a-token-for-this-test"
POINT = "class Point:\n    def __init__(self, x, y, z):\n        self.x = x\n        self.y = y\n        "
ASKED = {"model": DEFAULT_MODEL, "prompt": POINT, "suffix": "\n"}


@pytest.fixture(scope="module")
def url():
    environment = {**os.environ, "MIDFILL_SERVE_TOKEN": TOKEN}
    command = [MIDFILL, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            assert any("ready" in line for line in server.stderr)
            yield address
            server.terminate()
            assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_inceptions_sdk(url):
    """Strict validation fails on any field of its types that a reply lacks."""
    client = inceptionai.Inception(api_key=TOKEN, base_url=url, _strict_response_validation=True)
    reply = client.fim.completions.create(**ASKED)
    assert reply.choices[0].text == "self.z = z"
    # The tokens are `self`, `.`, `z`, ` =` and ` z`.
    assert reply.usage.completion_tokens == 5
    assert reply.usage.prompt_tokens >= len(POINT.split())
    chunks = client.fim.completions.create(**ASKED, stream=True, stream_options={"include_usage": True})
    assert "".join(choice.text for chunk in chunks for choice in chunk.choices) == "self.z = z"
    assert [model.id for model in client.models.list_fim().data] == [DEFAULT_MODEL]


def test_openais_sdk(url):
    import openai  # too slow to import whenever tests are collected

    client = openai.OpenAI(api_key=TOKEN, base_url=f"{url}/v1")
    assert client.completions.create(**ASKED, temperature=0.2).choices[0].text == "self.z = z"
    assert (
        "".join(chunk.choices[0].text for chunk in client.completions.create(**ASKED, stream=True))
        == "self.z = z"
    )
    [short] = client.completions.create(**ASKED, max_tokens=3).choices
    assert (short.text, short.finish_reason) == ("self.z", "length")
    assert [model.id for model in client.models.list()] == [DEFAULT_MODEL]
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()


def test_the_language_server_through_it(url):
    """Guards the discovery of our own server, and the key."""
    process, editor = start([MIDFILL, "lsp", "--model", url], env={**os.environ, "MIDFILL_API_KEY": TOKEN})
    with process:
        editor.initialize()
        assert "remote" in editor.settled()["message"]
        editor.open("untitled:1", POINT + "\n")
        assert (
            editor.answer(editor.inline("untitled:1", (4, 8)))["result"]["items"][0]["insertText"]
            == "self.z = z"
        )
        editor.notify("exit")


def test_one_clients_code_has_no_bearing_on_anothers_suggestion(url):
    """A name that one client sent is copied for it, and never for another, beside it or after it."""

    def infill(*extra):
        body = {"input_prefix": "import birds\n\n", "prompt": 'bird = birds.load("can', "input_suffix": "\n"}
        body["stop"] = ["\n"]
        # With no snippet at all, the copy prior is not weighed, and a leak through it would not show.
        body["input_extra"] = [{"filename": "a.py", "text": text} for text in ("import os\n", *extra)]
        reply = httpx2.post(
            f"{url}/infill", json=body, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120
        )
        return reply.json()["content"]

    secret, alone = 'bird = birds.load("can_zuvik")\n' * 3, infill()
    assert infill(secret) == '_zuvik")'
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(infill, *extra) for extra in ([secret], [], [secret], [])]
    assert [*(call.result() for call in calls), infill()] == ['_zuvik")', alone, '_zuvik")', alone, alone]
    assert alone and "zuvik" not in alone
