import json

import pytest

from midfill.bench import figures, lengths
from midfill.bench.replay import FRESH, Sample
from midfill.cli import options
from tests.test_stored import STORED, fields


def test_only_requests_that_return_a_suggestion_count():
    samples = [
        Sample(FRESH, ms, 2, 3, text, "", "") for ms, text in [(10, "a"), (30, "b"), (20, "c"), (1, "")]
    ]
    [row] = figures.latencies(samples)
    assert [*row.values()] == [FRESH, 4, 3, 20, 30, 2, 1.5, 1]


@pytest.mark.model
def test_it_replays_typing_through_the_server(midfill, completer, tmp_path, monkeypatch):
    monkeypatch.setattr(options, "load_completer", lambda *_, **__: completer)
    monkeypatch.setattr(lengths, "LENGTHS", (4, 64))
    (tmp_path / "a.py").write_text("".join(f"total = total + price(item, {n})\n" for n in range(12)))
    code, out, _ = midfill("bench", tmp_path, "--sample", "3", "--json")
    report = json.loads(out)
    cases = {row["case"]: row for row in report["typing"]}
    assert (code, cases["fresh cursor"]["requests"], cases["typing along"]["passes"]) == (0, 3, 0)
    # Passes and tokens come from the server's trace. The file repeats itself, so copies give several a pass.
    assert cases["fresh cursor"]["tokens_a_pass"] > 1
    assert (
        report["one_request"][0]["output_tokens"] == report["batch"][0]["output_tokens"] >= 8
    )  # whole lines
    assert fields(report) >= fields(json.loads((STORED / "bench-1.json").read_text()))
    # These are counted, so a span that was allowed to end would come out shorter.
    assert [row["output_tokens"] for row in report["by_length"]] == [4, 64]
