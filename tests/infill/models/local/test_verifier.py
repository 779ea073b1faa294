"""The default's verifier, on real weights."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from engine.checkpoints import download
from infill import Completer, MidfillError, Request
from infill.models import loading
from infill.models.local import ranking

pytestmark = pytest.mark.model
LONG = (Path(__file__).parents[3] / "engine" / "sample.txt").read_text()[:1500]
TYPING = {"language": "python", "automatic": True, "may_cover": True, "span": "line"}


def marks(completer, request):
    """That the passes left, and the suggestion."""
    found = set()
    result = completer.complete(request, trace=lambda _, pieces: found.update(p.mark for p in pieces if p))
    return found, result.completion


def test_it_checks_a_draft_only_once_it_has_read_its_context_and_only_in_time(completer):
    def at(name):
        return Request(f"{LONG}\n\n\ndef {name}(values):\n    return ", "\n", **TYPING)

    alone, text = marks(completer, at("mean"))
    assert text and not {"kept", "refused"} & alone
    completer.prepare(at("median"))
    assert {"kept", "refused"} & marks(completer, at("median"))[0]
    completer.pipeline.model._pace.seconds = 5
    late, text = marks(completer, replace(at("variance"), deadline_ms=60_000))
    completer.pipeline.model._pace.seconds = 0
    assert text and not {"kept", "refused"} & late


def test_it_mends_logic_that_the_small_model_gets_wrong(completer):
    def right(effort):
        count = 0
        for head, arguments, value in (
            ("def celsius_to_fahrenheit(celsius):", (100,), 212),
            ("def hypotenuse(a, b):", (3, 4), 5),
            ("def clamp(x, low, high):", (9, 2, 4), 4),
        ):
            asked = Request(
                f"{head}\n    return ", "\n", path="a.py", span="line", effort=effort, unfinished=True
            )
            completer.prepare(asked)
            scope = {"math": math}
            with suppress(Exception):
                exec(asked.prefix + completer.complete(asked).completion, scope)
                count += scope[head[4:].partition("(")[0]](*arguments) == value
        return count

    assert right("balanced") >= 2 > right("fast")


def test_at_fast_effort_no_other_model_is_fetched(monkeypatch):
    fetched, fetch = [], download.fetch
    monkeypatch.setattr(download, "fetch", lambda model, *more: fetched.append(model) or fetch(model, *more))
    fast = Completer()
    for options in (TYPING, {}):
        fast.prepare(asked := Request("import ma", "\nprint(math.pi)\n", effort="fast", **options))
        assert fast.complete(asked).completion == "th"
    assert fetched == ["smol"]


def test_the_larger_verifier_sees_only_the_best_fills_and_can_overturn_them(larger, monkeypatch):
    judge, shown = ranking.judge, []

    def prefers_the_last(canvas, gap, texts, *more):
        shown.append(texts)
        found = yield from judge(canvas, gap, texts, *more)
        return [*found[:-1], replace(found[-1], fill=found[-1].fill + 20 * (len(shown) == 2))]

    monkeypatch.setattr(ranking, "judge", prefers_the_last)
    result = larger.complete(Request("def mix(a, b):\n    return ", "\n", language="python", span="line"))
    every, contending = shown
    assert 1 < len(contending) < len(every)
    assert result.completion == contending[-1]


def test_the_larger_verifier_adds_a_beam_within_the_steps(larger):
    asked = Request("def mix(a, b):\n    c = ", "\n    return c\n", language="python", span="line")
    larger.pipeline.model.adjust = lambda config: replace(config, judged=0)
    assert {"kept", "refused"} & marks(larger, asked)[0]
    assert larger.complete(replace(asked, steps=16)).passes <= 16


def test_the_larger_verifier_ranks_fills_and_one_that_does_not_fit_is_refused_by_name(larger, monkeypatch):
    found, text = marks(larger, Request("def add(a, b):\n    return ", "\n", language="python", span="line"))
    assert (text, "kept" in found) == ("a + b", True)
    assert larger.pipeline.model._verifier._loading.result().reader._idle["verifying"]
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 1e8}))
    with pytest.raises(MidfillError, match="needs about"):
        Completer("smol-xl")


def test_without_the_verifier_an_editor_goes_on_and_is_told_why(monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "BETTER", f"smol-large={tmp_path}")
    alone, asked = Completer(), Request("import ma", "\nprint(math.pi)\n", **TYPING)
    alone.prepare(asked)
    assert alone.complete(asked).completion == "th"
    assert "could not be loaded: the model folder" in alone.description
