"""The HTTP server on loopback, over a model that costs nothing."""

import json
import math
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest
import uvicorn

from infill import Completer, Request, Result, Snippet, Suggestion
from midfill.cli import main
from midfill.http.app import create_app
from midfill.http.dispatcher import Dispatcher
from midfill.http.guard import MAX_BODY_BYTES
from tests.lsp_server.fakes import until

FIM = "/v1/fim/completions"
BODY = {"model": "any", "prompt": "x = ", "suffix": "\n"}
TOKEN = "a-token-for-this-test"


class Fake:
    description = "a fake"

    def __init__(self):
        self.requests, self.running, self.prepared = [], 0, []
        self.pipeline = self
        self.may_answer = threading.Event()
        self.may_answer.set()

    def prepare(self, request, stop):
        self.prepared.append(request)
        yield

    def begin(self, request, *, stop):
        self.requests.append(request)
        self.running += 1
        try:
            while not self.may_answer.wait(0.002):
                yield
        finally:
            self.running -= 1
        if "fail" in request.prefix:
            raise ValueError(request.prefix)
        if 0 < request.deadline_ms < 5:
            return Result((), ms=5, reason="the deadline passed")
        return Result((Suggestion("one\n\ntwo", 0.5, "valid"),), ms=5, passes=2, tokens=3, context_tokens=7)


@pytest.fixture
def model():
    return Fake()


@pytest.fixture
def start(model):
    def start(token=None, *, loaded=True):
        dispatcher, listener = Dispatcher(parallel=2, queue=1), socket.create_server(("127.0.0.1", 0))
        app = create_app(dispatcher, "base", token, {"span": "auto", "language": None})
        server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=0)
        )
        model.server = server
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        if loaded:
            threading.Thread(target=dispatcher.serve, args=(model,), daemon=True).start()
            until(lambda: dispatcher.description)
        stack.callback(dispatcher.close)
        stack.callback(setattr, server, "should_exit", True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        return stack.enter_context(httpx2.Client(base_url=address, trust_env=False, timeout=60))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def client(start):
    return start()


def test_stops_limits_and_hints_reach_the_request(client, model):
    assert client.post(FIM, json=BODY).json()["choices"][0]["text"] == "one"
    body = {
        "prompt": ["x \ud83d"],
        "suffix": "<|endoftext|>",
        "stop": "\n",
        "max_tokens": 9,
        "temperature": 0.1,
    }
    headers = {"Midfill-Language": "go", "Content-Type": "application/json"}
    assert client.post("/v1/completions", content=json.dumps(body), headers=headers).status_code == 200
    request = model.requests[-1]
    assert (request.prefix, request.suffix, request.span) == ("x \ufffd", "", "line")
    assert (request.max_tokens, request.language, request.unfinished) == (9, "go", True)


def test_infill_as_llama_vim_asks(client, model):
    body = {
        "input_prefix": "a\n",
        "prompt": "x = ",
        "input_suffix": "\n",
        "top_k": 40,
        "t_max_predict_ms": 900,
    }
    body |= {"input_extra": [{"filename": "b.py", "text": "b = 1"}]}
    reply = client.post("/infill", json={**body, "response_fields": ["content", "timings/prompt_n"]})
    assert reply.text == '{"content":"one\\n\\ntwo","timings/prompt_n":7}'
    [request] = model.requests
    assert (request.prefix, request.deadline_ms, len(model.prepared)) == ("a\nx = ", 900, 1)
    assert request.related == (Snippet("b.py", "b = 1", "similar"),)
    assert client.post("/infill", json={**body, "n_predict": 0}).json()["content"] == ""
    assert (len(model.requests), len(model.prepared)) == (1, 2)


def test_infill_has_all_that_llama_vscodes_status_bar_reads(client):
    body = {
        "id_slot": 0,
        "input_prefix": "",
        "input_suffix": "",
        "prompt": "x",
        "n_cmpl": 3,
        "n_predict": 128,
    }
    reply = client.post("/infill", json=body).json()
    assert reply["generation_settings"]["n_ctx"] >= reply["tokens_cached"] == 7
    parts = ("n", "ms", "per_second")
    assert reply["timings"].keys() == {f"{kind}_{part}" for kind in ("prompt", "predicted") for part in parts}


@pytest.mark.parametrize(
    "prompt",
    [
        "<|fim_prefix|>x = <|fim_suffix|>\ny<|fim_middle|>",
        "<fim_prefix>x = <fim_suffix>\ny<fim_middle>",
        "<｜fim▁begin｜>x = <｜fim▁hole｜>\ny<｜fim▁end｜>",
        "<|code_prefix|>x = <|code_suffix|>\ny<|code_middle|>",
        "<PRE> x =  <SUF>\ny <MID>",
        "[SUFFIX]\ny[PREFIX]x = ",
        "<filename>a.py\n<fim_suffix>\ny<fim_prefix>x = <fim_middle>",
    ],
)
def test_zeds_prompt_formats_on_each_route(client, model, prompt):
    stop = ["<|endoftext|>", "<|fim_prefix|>"]
    asked = {"model": "m", "prompt": prompt}
    openai = client.post("/v1/completions", json={**asked, "max_tokens": 64, "stop": stop}).json()
    options = {"num_predict": 64, "temperature": 0.2, "stop": stop}
    ollama = client.post("/api/generate", json={**asked, "raw": True, "stream": False, "options": options})
    llama = client.post("/completion", json={**asked, "n_predict": 64, "stop": stop}).json()
    assert openai["choices"][0]["text"] == ollama.json()["response"] == llama["content"] == "one\n\ntwo"
    assert ollama.json()["created_at"] and openai["id"]
    assert [(each.prefix, each.suffix, each.max_tokens) for each in model.requests] == [
        ("x = ", "\ny", 64)
    ] * 3


def test_files_above_a_laid_out_prompt_are_context(client, model):
    above = "<|repo_name|>r\n<|file_sep|>b.py\nb = 1\n<|file_sep|>a.py\n"
    client.post(FIM, json={"prompt": f"{above}<|fim_prefix|>x = <|fim_suffix|><|fim_middle|>"})
    assert (model.requests[0].prefix, model.requests[0].related[0].text) == ("x = ", "b = 1\n")


@pytest.mark.parametrize(
    "body",
    [
        {"prompt": "t = '<fim_prefix>a<fim_suffix>b<fim_middle>"},
        {"prompt": "<fim_prefix>a<fim_suffix>b<fim_middle>", "suffix": "\n"},
        {"prompt": "<fim_prefix>a<fim_suffix>b"},
    ],
)
def test_markers_in_the_users_code_stay_text(client, model, body):
    client.post(FIM, json=body)
    assert model.requests[0].prefix == body["prompt"]


def test_a_prompt_for_zeds_own_model_is_refused(client, model):
    reply = client.post(
        FIM, json={"prompt": "<[fim-suffix]>\n<[fim-prefix]>x<|user_cursor|>\n<[fim-middle]>"}
    )
    assert (reply.status_code, model.requests) == (400, [])
    assert "prompt_format" in reply.text


def test_codestrals_clients_find_the_text_where_a_chat_has_it(client):
    [choice] = client.post(FIM, json={**BODY, "stream": False, "top_p": 1.0}).json()["choices"]
    assert (choice["message"], choice["finish_reason"]) == ({"role": "assistant", "content": "one"}, "stop")
    events = client.post(FIM, json={**BODY, "stream": True}).text.split("data: ")[1:-1]
    assert [json.loads(each)["choices"][0]["delta"]["content"] for each in events] == ["one", ""]


def test_ollamas_route_streams_by_default_and_loads_without_a_prompt(client, model):
    lines = client.post("/api/generate", json={**BODY, "options": {"num_predict": -1}}).text.splitlines()
    pieces = [(each["response"], each["done"]) for each in map(json.loads, lines)]
    assert pieces == [("one\n\ntwo", False), ("", True)]
    assert client.post("/api/generate", json={"model": "m", "stream": False}).json()["done"]
    assert [(each.suffix, each.max_tokens) for each in model.requests] == [("\n", None)]


def test_midfills_own_client_passes_its_gate_and_gets_the_confidence(client, model):
    completer = Completer(str(client.base_url))
    [suggestion] = completer.complete(Request("x = ", automatic=True, min_confidence=0.4)).suggestions
    assert math.isclose(suggestion.confidence, 0.5)
    assert (model.requests[0].min_confidence, model.requests[0].automatic) == (0.4, True)
    for gate in ("high", "2"):
        assert client.post(FIM, json=BODY, headers={"Midfill-Min-Confidence": gate}).status_code == 400


def test_a_request_that_outlasts_the_server_gets_503_and_no_traceback(client, model, caplog):
    model.may_answer.clear()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(client.post, FIM, json=BODY)
        until(lambda: model.running)
        model.server.should_exit = True
        assert call.result().status_code == 503
    assert not any(record.exc_info for record in caplog.records)


def test_infills_time_limit_never_cuts_the_first_line(client, model):
    body = {"input_prefix": "def f():\n", "input_suffix": "\n", "t_max_predict_ms": 1}
    assert client.post("/infill", json=body).json()["content"].startswith("one")
    assert [(each.span, each.deadline_ms) for each in model.requests] == [("auto", 1), ("line", 0)]


def test_infills_extra_code_is_searched_and_its_secrets_are_left_out(client, model):
    code = "session = open_session(order)\nsession.{}()\n"
    chunks = {"a.py": code.format("commit") + "token = 'canary-1234'\n", ".env": code.format("canary")}
    chunks |= {f"{number}.py": f"import m{number}\n" for number in range(9)}
    extra = [{"filename": name, "text": text} for name, text in chunks.items()]
    body = {"input_prefix": "session = open_session(order)\n", "input_suffix": "", "input_extra": extra}
    client.post("/infill", json=body)
    related = model.requests[0].related
    assert related[0] == Snippet("a.py", code.format("commit"), "similar")
    assert "canary" not in repr(related)


@pytest.mark.parametrize(
    ("body", "named"), [("{", "JSON"), ("[]", "JSON object"), ("{}", "prompt"), ('{"prompt": 1}', "prompt")]
)
def test_a_bad_body_gets_400_with_the_cause(client, body, named):
    reply = client.post(FIM, content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 400
    assert named in reply.json()["error"]["message"]


def test_a_body_over_the_limit_gets_413(client):
    pieces = (b" " * 2**20 for _ in range(MAX_BODY_BYTES // 2**20 + 1))
    reply = client.post(FIM, content=pieces, headers={"Content-Type": "application/json"})
    assert reply.status_code == 413
    assert f"{MAX_BODY_BYTES:,} bytes" in reply.json()["error"]["message"]


def test_a_failure_quotes_no_code_and_the_next_request_works(client, caplog):
    reply = client.post(FIM, json={"prompt": "fail canary"})
    assert reply.status_code == 500
    assert "canary" not in reply.text + caplog.text
    assert client.post(FIM, json=BODY).status_code == 200


def test_requests_run_together_and_a_full_queue_gets_429(client, model):
    model.may_answer.clear()
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(client.post, FIM, json=BODY) for _ in range(3)]
        until(lambda: "midfill_open_requests 3.0" in client.get("/metrics").text)
        until(lambda: model.running == 2)
        refused = client.post(FIM, json=BODY)
        model.may_answer.set()
        assert [call.result().status_code for call in calls] == [200] * 3
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert 'midfill_requests_total{outcome="refused"} 1.0' in client.get("/metrics").text


def test_a_disconnect_stops_the_work(client, model):
    model.may_answer.clear()
    with pytest.raises(httpx2.ReadTimeout):
        client.post(FIM, json=BODY, timeout=httpx2.Timeout(60, read=0.3))
    until(lambda: 'outcome="abandoned"' in client.get("/metrics").text and not model.running)
    assert "midfill_open_requests 0.0" in client.get("/metrics").text


def test_while_the_model_loads_everything_is_503(start):
    client = start(loaded=False)
    assert [client.get("/health").status_code, client.post(FIM, json=BODY).status_code] == [503, 503]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://page.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "page.test"},
    ],
)
def test_a_web_page_cannot_call(client, model, headers):
    assert client.post(FIM, json=BODY, headers=headers).status_code == 403
    assert client.options(FIM, headers=headers).status_code == 403
    assert not model.requests


def test_a_token_is_needed_for_all_but_health(start):
    client, known = start(TOKEN), {"Authorization": f"Bearer {TOKEN}", "Host": "team.test"}
    assert [client.get(path).status_code for path in ("/health", "/metrics", "/v1/models")] == [200, 401, 401]
    assert client.post(FIM, json=BODY, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.post(FIM, json=BODY, headers=known).status_code == 200


def test_another_address_is_refused_without_a_token(capsys, monkeypatch):
    monkeypatch.delenv("MIDFILL_SERVE_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", pytest.fail)
    assert main(["serve", "--host", "0.0.0.0"]) == 2
    assert "needs a token" in capsys.readouterr().err


def test_a_port_in_use(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot listen" in capsys.readouterr().err
