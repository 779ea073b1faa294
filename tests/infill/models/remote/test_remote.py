"""Remote models, against a stand-in on loopback that follows the types of Inception's SDK."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from inceptionai.types import FimCompletion
from inceptionai.types.fim.completion_create_params import CompletionCreateParams

from infill import Completer, MidfillError, ModelUnavailable, Request, Snippet
from infill.models.remote import service, transport
from infill.models.remote.endpoint import endpoint, service_of
from midfill.cli import main

KEY = "sk-canary"
GAP = Request("x = ", "\ny = 2\n", language="python", span="line")
TYPING = Request("x = ", "\ny = 2\n", language="python", automatic=True, min_confidence=0.9)
HANG = object()


def completion(*texts):
    choices = [{"index": at, "text": text, "finish_reason": "stop"} for at, text in enumerate(texts)]
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    reply = FimCompletion(
        id="a", choices=choices, created=1, model="m", object="text_completion", usage=usage
    )
    return reply.model_dump_json().encode()


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.calls.append((self.path, self.headers.get("Authorization"), body))
        reply = server.replies.pop(0) if server.replies[1:] else server.replies[0]
        if reply is HANG:
            self.rfile.read(1)
            return server.hung_up.set()
        status = reply if isinstance(reply, int) else 200
        error = {"error": {"message": f"{KEY} {body['prompt']}", "type": "t", "param": None, "code": None}}
        self.send_response(status)
        for name, value in server.reply_headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply if status == 200 else json.dumps(error).encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def inception(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.calls, server.replies, server.reply_headers = [], [completion("1")], {}
    server.hung_up, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("INCEPTION_BASE_URL", server.url)
    monkeypatch.setenv("INCEPTION_API_KEY", KEY)
    monkeypatch.delenv("MIDFILL_API_KEY", raising=False)
    monkeypatch.setattr(service, "ATTEMPTS", 3)
    monkeypatch.setattr(service, "BACK_OFF", lambda attempt: 0)
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("model", "name"),
    [("mercury", "mercury-edit-2"), ("mercury-coder", "mercury-coder"), ("mercury:venus", "venus")],
)
def test_the_request_keeps_to_the_contract(inception, model, name):
    result = Completer(model).complete(GAP)
    assert (result.completion, result.suggestions[0].confidence) == ("1", None)
    [(path, key, body)] = inception.calls
    assert (path, key) == ("/v1/fim/completions", f"Bearer {KEY}")
    assert (body["model"], body["prompt"], body["suffix"]) == (name, GAP.prefix, GAP.suffix)
    assert body.keys() <= CompletionCreateParams.__annotations__.keys()


def test_inceptions_key_goes_to_nobody_else(inception, monkeypatch):
    Completer(inception.url).complete(GAP)
    monkeypatch.setenv("MIDFILL_API_KEY", "own")
    Completer(f"{inception.url}/v1/completions#coder").complete(GAP)
    assert [(path, key, body["model"]) for path, key, body in inception.calls] == [
        ("/v1/fim/completions", None, "midfill"),
        ("/v1/completions", "Bearer own", "coder"),
    ]


def test_it_is_opt_in(inception, monkeypatch):
    assert [endpoint(name) for name in ("base", "mercurial/model", "./mercury", "deepseek-ai/x")] == [
        None
    ] * 4
    Completer("mercury").prepare(TYPING)
    assert not inception.calls
    with pytest.raises(MidfillError, match="no password") as refusal:
        Completer(inception.url.replace("//", f"//me:{KEY}@"))
    assert KEY not in str(refusal.value)
    monkeypatch.delenv("INCEPTION_API_KEY")
    with pytest.raises(MidfillError, match="needs INCEPTION_API_KEY"):
        Completer("mercury")


def test_candidates_without_probabilities_are_cleaned_and_validated_but_not_gated(inception):
    inception.replies = [completion("= 1", "2\r\nz = 3")]
    assert Completer("mercury").complete(TYPING).completion == "2"


@pytest.mark.parametrize(
    ("language", "above"),
    [("python", "# N = 3\n"), ("kotlin", "// N = 3\n"), ("lua", "-- N = 3\n"), ("json", ""), (None, "")],
)
def test_project_context_goes_along_as_comments(inception, language, above):
    Completer("mercury").complete(Request("x = ", language=language, related=(Snippet("a", "N = 3"),)))
    assert inception.calls[0][2]["prompt"] == f"{above}x = "


@pytest.mark.parametrize(
    ("reply", "message", "calls", "stops_a_batch"),
    [
        (401, "INCEPTION_API_KEY", 1, True),
        (402, "payment", 1, True),
        (404, "no model", 1, True),
        (307, "no model", 1, True),
        (429, "too many", 3, True),
        (503, "not ready", 3, True),
        (500, "failed on this request", 3, False),
        (400, "refused this request", 1, False),
        (b"", "not a completion", 1, False),
        (b"<html>", "not a completion", 1, False),
        (b'{"choices": [{"text": 7}]}', "not a completion", 1, False),
    ],
)
def test_a_failure_is_named_without_the_key_or_the_code(inception, reply, message, calls, stops_a_batch):
    inception.replies, inception.reply_headers = [reply], {"Location": f"{inception.url}/elsewhere"}
    with pytest.raises(MidfillError, match=message) as failure:
        Completer("mercury").complete(GAP)
    assert (len(inception.calls), isinstance(failure.value, ModelUnavailable)) == (calls, stops_a_batch)
    assert KEY not in str(failure.value) and GAP.prefix not in str(failure.value)


@pytest.mark.parametrize("reply", [completion(), completion("")])
def test_an_empty_reply_is_no_suggestion(inception, reply):
    inception.replies = [reply]
    result = Completer("mercury").complete(GAP)
    assert not result.suggestions and result.reason


def test_a_passing_failure_is_retried_but_not_under_someones_fingers(inception):
    inception.replies = [429, 500, completion("1"), 429]
    completer = Completer("mercury")
    assert completer.complete(GAP).completion == "1"
    inception.reply_headers = {"Retry-After": "30"}
    for _ in range(3):
        with pytest.raises(ModelUnavailable, match="429"):
            completer.complete(TYPING)
    assert len(inception.calls) == 4


def test_cancelling_hangs_up_and_so_do_a_deadline_and_the_time_out(inception, monkeypatch):
    inception.replies, completer = [HANG], Completer("mercury")
    assert completer.complete(GAP, stop=lambda: bool(inception.calls)).reason == "cancelled"
    assert inception.hung_up.wait(30)
    assert completer.complete(Request("x = ", deadline_ms=30)).reason == "the deadline passed"
    monkeypatch.setattr(transport, "REPLY_SECONDS", 0.05)
    with pytest.raises(ModelUnavailable, match="did not answer"):
        completer.complete(GAP)


@pytest.mark.parametrize("model", ["mercury", "mercury-coder", "mercury:venus"])
def test_mercury_has_no_address_of_its_own(monkeypatch, model):
    monkeypatch.delenv("INCEPTION_BASE_URL")
    with pytest.raises(MidfillError, match=r"has no address.*set INCEPTION_BASE_URL"):
        endpoint(model)


@pytest.mark.parametrize(
    ("model", "service"),
    [
        ("smol", None),
        ("deepseek-coder", None),
        ("ollama", ("Ollama", "MIDFILL_API_KEY")),
        ("mercury-coder", ("Inception", "INCEPTION_API_KEY")),
        ("codestral:x", ("Codestral", "CODESTRAL_API_KEY")),
        ("HTTPS://me:pw@Team.test:443/v1#x", ("https://team.test", "MIDFILL_API_KEY")),
        ("http://[::1]:8080", ("http://[::1]:8080", "MIDFILL_API_KEY")),
    ],
)
def test_the_service_that_a_key_is_filed_under(model, service):
    assert service_of(model) == service


def test_an_editor_hears_of_a_server_that_has_never_answered(inception):
    inception.replies, completer = [400, completion("1"), 400], Completer("mercury")
    with pytest.raises(ModelUnavailable):
        completer.complete(TYPING)
    completer.complete(GAP)
    with pytest.raises(MidfillError) as failure:
        completer.complete(Request("z = ", automatic=True))
    assert not isinstance(failure.value, ModelUnavailable)


def test_credentials_are_masked_even_under_the_cursor(inception):
    far = "import os\ndef connect(password='canary-1'):\n" + "    pass\n" * 900
    related = (Snippet("a.py", "DB_PWD = 'canary-2'\n"),)
    request = Request(f"{far}    secret = 'canary-3", "canary-4'\n", language="python", related=related)
    Completer("mercury").complete(request)
    body = inception.calls[0][2]
    assert "canary" not in json.dumps(body)
    assert body["prompt"].startswith("# DB_PWD = '********'\n# import os\n# def connect(password='********'")
    assert body["suffix"] == "********'\n"


def test_a_server_that_is_down(inception):
    inception.shutdown()
    inception.server_close()
    with pytest.raises(ModelUnavailable, match=r"cannot reach 127\.0\.0\.1"):
        Completer(inception.url).complete(GAP)


def test_a_batch_stops_when_the_credit_ends_and_resumes_from_there(inception, tmp_path, capsys):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"prefix": "x = ", "suffix": ""}\n' * 3)
    command = ["batch", str(source), "-o", str(output), "--model", "mercury", "--parallel", "1"]
    inception.replies = [completion("1"), 402, completion("2")]
    assert main(command) == 2
    assert "--resume" in capsys.readouterr().err
    assert main([*command, "--resume"]) == 0
    assert [json.loads(line)["completion"] for line in output.read_text().splitlines()] == ["1", "2", "2"]


def test_a_wrong_key_costs_no_earlier_results_though_the_first_record_is_bad(inception, tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('not JSON\n{"prefix": "x = ", "suffix": ""}\n')
    output.write_text("earlier")
    inception.replies = [401]
    assert main(["batch", str(source), "-o", str(output), "--model", "mercury", "--overwrite"]) == 2
    assert output.read_text() == "earlier"


def test_a_batch_masks_what_the_project_defines_as_a_password(inception, tmp_path):
    (tmp_path / "store.py").write_text("def reach(host, password):\n    pass\n")
    record = {"path": "app.py", "prefix": 'reach("db", "canary99")\nx = ', "suffix": ""}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    assert main(["batch", str(tmp_path / "in.jsonl"), "--model", "mercury", "--project", str(tmp_path)]) == 0
    assert 'reach("db", "********")' in inception.calls[0][2]["prompt"]
