"""Other people's servers, as stand-ins on loopback. Each keeps the habits that its source or SDK shows.

A stand-in fills a gap with `saw_below` only if its model would have been shown the code below the cursor,
and would have decoded greedily.
"""

import json
import math
import queue
import threading
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from engine.steps import finish
from infill import Completer, MidfillError, ModelUnavailable, Request, Snippet
from infill.models.remote import endpoint, service
from infill.models.remote.model import RemoteModel
from infill.suggesting.pipeline import Pipeline

GAP = Request("a = 1\nx = ", "\nbelow = 2\n", language="python", span="line")
COMMENT = "  # maybe"
FILL = "saw_below" + COMMENT
NOT_FOUND = 404, {"error": "not found"}


def fill(below, temperature):
    return "sampled" if temperature else "saw_below" if "below = 2" in below else "blind"


def probabilities(text):
    """Every stand-in is sure of its fill, but not of the comment that it adds."""
    return [{"token": text, "logprob": math.log(0.8)}, {"token": COMMENT, "logprob": math.log(0.25)}]


def choices(text, tokens=1, logprobs=None):
    choice = {"index": 0, "text": text + COMMENT, "logprobs": None}
    if logprobs is not None:
        pieces, values = zip(*(each.values() for each in probabilities(text)), strict=True)
        choice["logprobs"] = {"tokens": pieces, "token_logprobs": values}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": tokens}}


def listing(owner, *names):
    return 200, {"object": "list", "data": [{"id": name, "owned_by": owner} for name in names]}


def llama_cpp(path, body, *, has_fim=True):
    """After tools/server in llama.cpp."""
    if path == "/v1/models":
        return listing("llamacpp", "coder.gguf")
    if path == "/v1/completions":
        return choices(fill("", body.get("temperature", 0.8)))
    if path != "/infill":
        return NOT_FOUND
    if not has_fim:
        message = "Infill is not supported by this model: prefix token is missing. "
        return 501, {"error": {"code": 501, "message": message, "type": "not_supported_error"}}
    room = max(0, 2048 // 4 - 2 - len(body["prompt"].split()))
    text = fill(body["input_suffix"][:room], body.get("temperature", 0.8))
    reply = {"content": text + COMMENT}
    if body.get("n_probs") and "completion_probabilities" in body["response_fields"]:
        reply["completion_probabilities"] = probabilities(text)
    return 200, reply


def ollama(path, body):
    """After server/routes.go in Ollama."""
    if path == "/api/version":
        return 200, {"version": "0.12.0"}
    if path == "/v1/models":
        return listing("library", "coder:1.5b", "chat:8b")
    if path != "/api/generate" or body["model"] not in ("coder:1.5b", "chat:8b"):
        return NOT_FOUND
    if body.get("suffix") and body["model"] == "chat:8b":
        return 400, {"error": "library/chat:8b does not support insert"}
    if not body.get("prompt"):
        return 200, {"response": "", "done": True, "done_reason": "load"}
    assert body["stream"] is False
    text = fill(body.get("suffix", ""), body["options"].get("temperature", 0.8))
    return 200, {"response": text + COMMENT, "logprobs": probabilities(text) if body["logprobs"] else None}


def vllm(path, body, *, markers=("<fim_prefix>", "<fim_suffix>", "<fim_middle>"), root="org/coder"):
    """After vllm/entrypoints. `markers` are in the order in which its model was taught them."""
    if path == "/v1/models":
        return 200, {"data": [{"id": "org/coder", "owned_by": "vllm", "root": root}]}
    if path not in ("/tokenize", "/v1/completions") or body["model"] != "org/coder":
        return NOT_FOUND
    if path == "/tokenize":
        return 200, {
            "count": (1 if body["prompt"] in markers else 6) + 2 * body.get("add_special_tokens", True)
        }
    if body.get("suffix") is not None:
        return 400, {"error": {"message": "suffix is not currently supported", "type": "BadRequestError"}}
    first, _, second = body["prompt"].partition(markers[1])
    taught = first.startswith(markers[0]) and second.endswith(markers[2])
    below = first if "suffix" in markers[0].lower() else second
    return choices(fill(below * taught, body.get("temperature", 1)), logprobs=body.get("logprobs"))


mellum = partial(
    vllm, markers=("<fim_suffix>", "<fim_prefix>", "<fim_middle>"), root="JetBrains/Mellum-4b-base"
)


def codestral(path, body):
    """After FIMCompletionRequest and FIMCompletionResponse in the SDK `mistralai` 3."""
    known = {"model", "prompt", "suffix", "temperature", "top_p", "max_tokens", "stream", "stop"}
    if path != "/v1/fim/completions":
        return NOT_FOUND
    if body.keys() - known or body["model"] != "codestral-latest":
        return 422, {"detail": []}
    message = {"role": "assistant", "content": fill(body["suffix"], body.get("temperature", 0.3)) + COMMENT}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def deepseek(path, body):
    """After its API reference. Its SDK is OpenAI's."""
    if path == "/v1/models":
        return listing("deepseek", "deepseek-flash")
    if path != "/beta/completions" or body["model"] != "deepseek-flash":
        return 400, {"error": {"message": "completions api is only available when using beta api"}}
    tokens = len(f"{body['prompt']} {body['suffix']}".split())
    return choices(fill(body["suffix"], body.get("temperature", 1)), tokens, body.get("logprobs"))


def deaf_to_the_suffix(path, body):
    return (
        listing("someone", "m")
        if path == "/v1/models"
        else NOT_FOUND
        if not body
        else (choices("blind", len(body["prompt"].split())))
    )


def strict_mercury(path, body):
    if path != "/v1/fim/completions":
        return NOT_FOUND
    return (400, {}) if "temperature" in body else choices(fill(body["suffix"], 0))


def crashes_on_logprobs(path, body):
    if path != "/v1/fim/completions":
        return NOT_FOUND
    return (500, {}) if "logprobs" in body else choices(fill(body["suffix"], body.get("temperature", 1)))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.calls.append((self.path, self.headers.get("Authorization"), body))
        status, reply = self.server.answer(self.path, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Every named service is pointed here, so that no test can reach a real one."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.calls, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for _, addresses in endpoint.HOSTED.values():
        for variable, url in addresses.items():
            monkeypatch.setitem(addresses, variable, f"{server.url}/{url.split('/', 3)[3]}")
            monkeypatch.setenv(variable, variable.lower())
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    monkeypatch.delenv("MIDFILL_API_KEY", raising=False)
    monkeypatch.setattr(service, "ATTEMPTS", 3)
    monkeypatch.setattr(service, "BACK_OFF", lambda attempt: 0)
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("answer", "model", "key"),
    [
        *((llama_cpp, f"URL{path}", None) for path in ("", "/v1", "/infill", "/v1/completions")),
        *((ollama, name, None) for name in ("ollama:coder:1.5b", "URL#coder:1.5b", "URL/v1/#coder:1.5b")),
        (vllm, "URL", None),
        (vllm, "URL/v1/completions#org/coder", None),
        (mellum, "URL", None),
        (partial(vllm, markers=("[SUFFIX]", "[PREFIX]", "")), "URL", None),
        (codestral, "codestral", "Bearer codestral_api_key"),
        (codestral, "URL/v1/fim/completions#codestral-latest", None),
        (deepseek, "deepseek", "Bearer deepseek_api_key"),
        (deepseek, "URL/beta#deepseek-flash", None),
        (strict_mercury, "URL", None),
        (crashes_on_logprobs, "URL", None),
    ],
)
def test_each_server_sees_the_code_below_and_decodes_greedily(server, answer, model, key):
    server.answer, completer = answer, Completer(model.replace("URL", server.url))
    assert completer.complete(GAP).completion == FILL
    assert {sent for _, sent, _ in server.calls} == {key}
    server.calls.clear()
    for prefix in ("", "x = " + "a + " * 400):
        assert completer.complete(Request(prefix, GAP.suffix, language="python")).completion == FILL
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    ("answer", "model"),
    [(llama_cpp, "URL"), (ollama, "ollama:coder:1.5b"), (vllm, "URL"), (deepseek, "deepseek")],
)
def test_log_probabilities_cut_and_gate_a_suggestion(server, answer, model):
    server.answer, completer = answer, Completer(model.replace("URL", server.url))

    def offered(gate):
        result = completer.complete(replace(GAP, automatic=True, min_confidence=gate))
        return [(each.text, round(each.confidence, 6)) for each in result.suggestions]

    assert [offered(gate) for gate in (0.1, 0.5, 0.9)] == [[(FILL, 0.2)], [("saw_below", 0.8)], []]


@pytest.mark.parametrize("outcome", ["loads", "fails"])
def test_a_cold_ollama_model_goes_on_loading_when_requests_hang_up(server, monkeypatch, outcome):
    monkeypatch.setattr("infill.models.remote.ollama._NOTICEABLE_SECONDS", 0)
    loaded, reports = threading.Event(), queue.Queue()

    def cold(path, body):
        assert loaded.is_set() or "prompt" not in body
        assert loaded.wait(60)
        return ollama(path, body) if outcome == "loads" else (500, {"error": "out of memory"})

    server.answer = cold
    model = RemoteModel(endpoint.endpoint("ollama:coder:1.5b"), lambda *report: reports.put(report))

    def ask(deadline_ms):
        return finish(Pipeline(model).steps(replace(GAP, automatic=True, deadline_ms=deadline_ms)))

    assert {ask(100).reason for _ in range(3)} == {"the deadline passed"}
    assert reports.get(timeout=60) == ("loading", None)
    loaded.set()
    assert reports.get(timeout=60) == ("loading", 1)
    assert [body for _, _, body in server.calls] == [{"model": "coder:1.5b"}]
    if outcome == "loads":
        monkeypatch.setattr("infill.models.remote.ollama.STILL_LOADED_SECONDS", 0)
        assert ask(0).completion == ask(0).completion == FILL
        assert ["prompt" in body for _, _, body in server.calls[-2:]] == [
            False,
            True,
        ]  # loaded again after a pause
    else:
        with pytest.raises(ModelUnavailable, match="was to load coder"):
            ask(0)
        assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("answer", "model", "message"),
    [
        (lambda *call: llama_cpp(*call, has_fim=False), "URL", "cannot fill the middle"),
        (ollama, "ollama:chat:8b", "cannot fill the middle"),
        (lambda *call: vllm(*call, markers=()), "URL", "cannot fill the middle"),
        (
            lambda path, body: vllm(path, body) if body else NOT_FOUND,
            "URL/v1/completions#org/coder",
            "cannot fill",
        ),
        (deaf_to_the_suffix, "URL/v1/completions#m", "ignores the code below"),
        (ollama, "URL", "has 2 models: name one"),
    ],
)
def test_a_server_that_cannot_fill_says_so_and_is_then_left_alone(server, answer, model, message):
    server.answer, completer = answer, Completer(model.replace("URL", server.url))
    seen = set()
    for _ in range(3):
        with pytest.raises(ModelUnavailable, match=message) as failure:
            completer.complete(Request("x = ", "\ny\n", automatic=True))
        seen.add((str(failure.value), len(server.calls)))
    assert len(seen) == 1


def test_a_server_that_is_still_loading_is_not_taken_for_another_kind(server):
    server.answer = lambda *call: llama_cpp(*call) if server.calls[2:] else (503, {})
    assert Completer(f"{server.url}/v1/completions").complete(GAP).completion == FILL


def test_llama_cpp_gets_the_snippets_that_last_as_files(server):
    server.answer = llama_cpp
    related = (Snippet("a.py", "RATE = 3\n"), Snippet("b.py", "x = 4\n", "typed"))
    Completer(server.url).complete(Request("a = 1\nx = ", language="python", related=related))
    body = server.calls[-1][2]
    assert (body["input_prefix"], body["prompt"]) == ("a = 1\n", "x = ")
    assert body["input_extra"] == [{"filename": "a.py", "text": "RATE = 3\n"}]


def test_a_hosted_service_needs_a_key_of_its_own(server, monkeypatch):
    monkeypatch.setenv("MIDFILL_API_KEY", "another")
    monkeypatch.delenv("CODESTRAL_API_KEY")
    assert endpoint.endpoint("codestral").key == "mistral_api_key"
    monkeypatch.delenv("MISTRAL_API_KEY")
    with pytest.raises(MidfillError, match="needs CODESTRAL_API_KEY or MISTRAL_API_KEY"):
        Completer("codestral")
