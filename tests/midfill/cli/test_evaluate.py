import json
from types import SimpleNamespace

import pytest

from midfill.cli import main, options
from tests.midfill.evaluation.samples import MULTI, SINGLE, result, write_tasks


@pytest.fixture
def requests(monkeypatch):
    """What a completer that knows one line was asked. It is interrupted at its seventh request."""
    asked = []

    def complete(request):
        asked.append(request)
        if len(asked) == 7:
            raise KeyboardInterrupt
        return result("    result = 0", passes=2, tokens=4)

    completer = SimpleNamespace(complete=complete, description="one line")
    monkeypatch.setattr(options, "load_completer", lambda _: completer)
    return asked


@pytest.fixture
def tasks(tmp_path):
    return str(write_tasks(tmp_path / "single.jsonl.gz", SINGLE))


def test_json_report_and_results_file(tasks, tmp_path, requests, capsys):
    assert main(["eval", tasks, "--execute", "--json", "-o", str(tmp_path / "out.jsonl")]) == 0
    (row,) = json.loads(capsys.readouterr().out)["rows"]
    assert (row["kind"], row["tasks"], row["pass_at_1"]["value"]) == ("single-line", 4, 0.25)
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert sorted(record["verdict"] for record in records) == ["failed", "failed", "failed", "passed"]
    assert {request.span for request in requests} == {"line"}


def test_without_execute_it_says_what_is_missing(tasks, requests, capsys):
    assert main(["eval", tasks, "--sample", "2", "--span", "auto", "--effort", "fast"]) == 0
    output = capsys.readouterr()
    assert "exact" in output.out and "pass@1" not in output.out
    assert "--execute" in output.err
    assert [(request.span, request.effort) for request in requests] == [("auto", "fast")] * 2


def test_an_interrupted_run_reports_what_it_has(tmp_path, requests, capsys):
    assert main(["eval", str(write_tasks(tmp_path / "multi.jsonl", MULTI)), "--json"]) == 130
    output = capsys.readouterr()
    document = json.loads(output.out)
    assert (document["finished"], document["rows"][0]["tasks"]) == (False, 6)
    assert "after 6 of 10" in output.err


def test_a_folder(tmp_path, requests, capsys):
    (tmp_path / "a.py").write_text("def f():\n    result = 0\n")
    assert main(["eval", str(tmp_path), "--holes", "line,automatic", "--min-confidence", "0.7"]) == 0
    assert [request.min_confidence for request in requests] == [0, 0, 0.7, 0.7]
    output = capsys.readouterr().out
    assert "50.0% (9-91)" in output and "right if shown" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl"], "missing.jsonl: No such file"),
        (["."], "no source code"),
        ([".", "--execute"], "never run"),
        (["single.jsonl.gz", "--lines", "2-5"], "no task's answer has 2 to 5 lines"),
        (["single.jsonl.gz", "-o", "single.jsonl.gz", "--overwrite"], "is also an input"),
        (["single.jsonl.gz", "-o", "old.jsonl"], "--overwrite"),
        (["single.jsonl.gz", "-o", "nowhere/out.jsonl"], "no such folder"),
    ],
)
def test_refusals_come_before_any_work(tasks, tmp_path, requests, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.jsonl").write_text("earlier")
    assert main(["eval", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not requests
    assert (tmp_path / "old.jsonl").read_text() == "earlier"


@pytest.mark.model
def test_the_real_model_passes_every_line_of_an_easy_function(tasks, completer, monkeypatch, capsys):
    monkeypatch.setattr(options, "load_completer", lambda _: completer)
    assert main(["eval", tasks, "--execute", "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["rows"]
    assert (row["tasks"], row["pass_at_1"]["value"]) == (4, 1)
    assert row["mean_passes"] >= 1
